// The WYSIWYG editor: Milkdown, with the splice layer between it and the Markdown.
import { Editor as Milkdown, editorViewCtx, editorViewOptionsCtx, parserCtx, remarkCtx, rootCtx, serializerCtx } from "@milkdown/kit/core";
import { clipboard } from "@milkdown/kit/plugin/clipboard";
import { history } from "@milkdown/kit/plugin/history";
import { commonmark, imageSchema, remarkPreserveEmptyLinePlugin, syncHeadingIdPlugin } from "@milkdown/kit/preset/commonmark";
import { gfm } from "@milkdown/kit/preset/gfm";
import type { Attrs, Node } from "@milkdown/kit/prose/model";
import { Plugin } from "@milkdown/kit/prose/state";
import type { EditorProps } from "@milkdown/kit/prose/view";
import { $node, $prose } from "@milkdown/kit/utils";

import { sharedEnds } from "./difference";
import type { Editor, EditorOptions } from "./editor";
import { type Dialect, Splicer } from "./splice";

const SETTLE_MS = 120;
const SAFE_LINK = /^(https?|mailto):/i;

/** HTML, front matter and link definitions, shown and edited as the text that they are. */
const raw = $node("raw", () => ({
  group: "block",
  content: "text*",
  marks: "",
  code: true,
  defining: true,
  parseDOM: [{ tag: "pre.raw", preserveWhitespace: "full", priority: 60 }],
  toDOM: () => ["pre", { class: "raw" }, 0],
  parseMarkdown: { match: () => false, runner() {} },
  toMarkdown: {
    match: (node) => node.type.name === "raw",
    runner: (state, node) => void state.addNode("html", undefined, node.textContent),
  },
}));

/** Milkdown's own rule gives a pasted image its alt text as a title. */
const readImage = (dom: HTMLElement): Attrs => Object.fromEntries(["src", "alt", "title"].map((name) => [name, dom.getAttribute(name) ?? ""]));

/** Stored text may name any URL, so no image is loaded and only web links can be followed. */
const inertViews: EditorProps = {
  nodeViews: {
    image({ attrs }) {
      const dom = Object.assign(document.createElement("span"), { className: "image", title: String(attrs.src) });
      dom.textContent = `Image: ${String(attrs.alt || attrs.src)}`;
      return { dom };
    },
  },
  markViews: {
    link({ attrs }) {
      const href = String(attrs.href);
      const dom = Object.assign(document.createElement("a"), { title: href });
      return { dom: SAFE_LINK.test(href) ? Object.assign(dom, { href, target: "_blank", rel: "noreferrer" }) : dom };
    },
  },
  handleClickOn(view, _, node, position, event) {
    const { target } = event;
    if (target instanceof HTMLAnchorElement && target.href && (event.ctrlKey || event.metaKey)) return Boolean(open(target.href, "_blank", "noreferrer")) || true;
    const isCheckbox = target instanceof HTMLLIElement && typeof node.attrs.checked === "boolean" && view.editable;
    if (isCheckbox) view.dispatch(view.state.tr.setNodeAttribute(position, "checked", !node.attrs.checked));
    return isCheckbox;
  },
};

/** Refuses the key that would pull a block into the code above it, where its markup is lost. */
const handleKeyDown: EditorProps["handleKeyDown"] = ({ state: { doc, selection } }, { key }) => {
  const { $from, empty } = selection;
  const isAtEdge = key === "Delete" ? $from.parentOffset === $from.parent.content.size : key === "Backspace" && $from.parentOffset === 0;
  if (!empty || !isAtEdge || $from.depth === 0) return false;
  const { nodeBefore, nodeAfter } = doc.resolve(key === "Delete" ? $from.after() : $from.before());
  return Boolean(nodeBefore?.type.spec.code && nodeBefore.childCount > 0 && nodeAfter?.childCount && !nodeAfter.type.spec.code);
};

export async function richEditor({ parent, text, editable, onTouch, onEdit, onFailure }: EditorOptions): Promise<Editor> {
  let splicer: Splicer;
  let isShowing = false;
  let timer: number | undefined;
  const watch = $prose(
    () =>
      new Plugin({
        view: () => ({
          update({ state }, before) {
            if (isShowing || state.doc === before.doc) return;
            onTouch();
            timer ??= setTimeout(flush, SETTLE_MS);
          },
        }),
      }),
  );
  const unwanted = new Set<unknown>([syncHeadingIdPlugin, ...remarkPreserveEmptyLinePlugin]);
  const milkdown = await Milkdown.make()
    .config((ctx) => {
      ctx.set(rootCtx, parent);
      ctx.update(imageSchema.key, (schemaOf) => (inner) => ({ ...schemaOf(inner), parseDOM: [{ tag: "img[src]", getAttrs: readImage }] }));
      ctx.set(editorViewOptionsCtx, { ...inertViews, handleKeyDown, editable: () => editable, attributes: { role: "textbox", "aria-label": "Pad", class: "prose" } });
    })
    .use([...commonmark.filter((plugin) => !unwanted.has(plugin)), ...gfm, ...history, clipboard, raw, watch])
    .create();
  const { ctx } = milkdown;
  const view = ctx.get(editorViewCtx);
  const { schema } = view.state;
  const dialect: Dialect = {
    tree: (markdown) => ctx.get(remarkCtx).parse(markdown),
    parse(markdown) {
      try {
        const { children } = ctx.get(parserCtx)(markdown);
        return children.length === 1 ? children[0] : undefined;
      } catch {
        return undefined;
      }
    },
    serialize: (node) => ctx.get(serializerCtx)(schema.topNodeType.create(null, node)).replace(/\n+$/, ""),
    raw: (markdown) => schema.node("raw", null, schema.text(markdown)),
  };

  function flush(): void {
    if (timer === undefined) return;
    clearTimeout(timer);
    timer = undefined;
    try {
      const { text: edited, faithful } = splicer.update(view.state.doc);
      onEdit(edited, faithful);
    } catch {
      onFailure();
    }
  }

  function show(markdown: string): void {
    splicer = new Splicer(dialect, markdown);
    const [shown, next] = [view.state.doc.children, splicer.nodes];
    // Only the blocks that differ are replaced, so that the cursor and the scroll stay.
    const [start, end] = sharedEnds(shown, next, (one, other) => one.eq(other));
    const size = (nodes: readonly Node[]): number => nodes.reduce((sum, node) => sum + node.nodeSize, 0);
    const change = view.state.tr.replaceWith(size(shown.slice(0, start)), size(shown.slice(0, shown.length - end)), next.slice(start, next.length - end));
    isShowing = true;
    view.dispatch(change.setMeta("addToHistory", false));
    isShowing = false;
    splicer.adopt(view.state.doc);
  }

  show(text);
  return { show, flush, destroy: () => void milkdown.destroy() };
}
