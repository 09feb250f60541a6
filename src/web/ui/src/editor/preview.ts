// Rich mode: decorations over the Markdown that is in view. Nothing here changes the text.
import { syntaxTree } from "@codemirror/language";
import type { Line, Range, Text } from "@codemirror/state";
import {
  Decoration,
  type DecorationSet,
  type EditorView,
  ViewPlugin,
  type ViewUpdate,
} from "@codemirror/view";
import type { SyntaxNode } from "@lezer/common";

import type { Span } from "./syntax";
import { cellsOf } from "./tables";
import { Checkbox, Marker } from "./widgets";

const INLINE_TAGS: Record<string, string> = {
  StrongEmphasis: "strong",
  Emphasis: "em",
  Strikethrough: "s",
  InlineCode: "code",
};
const INLINE_MARKS = new Set(["EmphasisMark", "StrikethroughMark", "CodeMark"]);
const RAW_BLOCKS = new Set([
  "HTMLBlock",
  "CommentBlock",
  "LinkReference",
  "ProcessingInstructionBlock",
]);
const LONGEST_FRONT_MATTER = 4_000;

/** Markdown itself would read front matter as a rule and a heading. */
function frontMatterEnd(doc: Text): number {
  return (
    /^---\n[\w-]+:[^]*?\n---(?=\n|$)/.exec(doc.sliceString(0, LONGEST_FRONT_MATTER))?.[0].length ??
    0
  );
}

class Painter {
  readonly shown: Range<Decoration>[] = [];
  /** For each numbered list, by where it starts, the last number shown. */
  private readonly numbers = new Map<number, number>();
  private readonly doc: Text;

  constructor(private readonly view: EditorView) {
    this.doc = view.state.doc;
    const body = frontMatterEnd(this.doc);
    if (body > 0) this.styleLines({ from: 0, to: body }, "raw");
    const { from, to } = view.viewport;
    syntaxTree(view.state).iterate({
      from,
      to,
      enter: ({ node }) => (node.from >= body ? this.paint(node) : undefined),
    });
  }

  /** Returns false if what lies inside `node` is to be left as it is. */
  private paint(node: SyntaxNode): false | void {
    const { name } = node;
    const tagName = INLINE_TAGS[name];
    if (tagName) return this.inline(node, tagName);
    if (RAW_BLOCKS.has(name)) return this.styleLines(node, "raw");
    if (name.startsWith("ATXHeading")) return this.hashHeading(node);
    if (name.startsWith("SetextHeading")) return this.underlinedHeading(node);
    switch (name) {
      case "FencedCode":
      case "CodeBlock":
        return this.code(node);
      case "Blockquote":
        return this.styleLines(node, "quote");
      case "QuoteMark":
        return this.conceal(node.from, this.afterSpace(node.to), this.doc.lineAt(node.from));
      case "HorizontalRule":
        if (!this.hasCursor(node)) this.styleLines(node, "rule");
        return;
      case "ListMark":
        return this.listMark(node, this.depthOf(node));
      case "Paragraph":
      case "Task":
        return this.continuedLines(node);
      case "Link":
        return this.link(node);
      case "URL":
        if (node.parent?.name !== "Link") this.mark(node.from, node.to, "link");
        return;
      case "Image":
        this.mark(node.from, node.to, "raw");
        return false;
      case "Escape":
        return this.conceal(node.from, node.from + 1, node);
      case "Table":
        return this.table(node);
    }
  }

  private inline(node: SyntaxNode, tagName: string): void {
    this.shown.push(Decoration.mark({ tagName }).range(node.from, node.to));
    for (const mark of [node.firstChild, node.lastChild]) {
      if (mark && INLINE_MARKS.has(mark.name)) this.conceal(mark.from, mark.to, node);
    }
  }

  private hashHeading(node: SyntaxNode): void {
    this.heading(this.doc.lineAt(node.from), node);
    for (const mark of node.getChildren("HeaderMark"))
      this.conceal(mark.from, this.afterSpace(mark.to), node);
  }

  private underlinedHeading(node: SyntaxNode): void {
    const underline = node.lastChild;
    if (!underline) return;
    // A lone dash is a nested bullet whose words are yet to be typed.
    if (underline.to - underline.from === 1 && node.name.endsWith("2"))
      return this.listMark(underline, this.depthOf(node) + 1);
    this.linesOf({ from: node.from, to: this.doc.lineAt(underline.from).from - 1 }).forEach(
      (line) => this.heading(line, node),
    );
    if (!this.hasCursor(node)) this.styleLines(underline, "folded");
  }

  private heading(line: Line, node: SyntaxNode): void {
    const attributes = { role: "heading", "aria-level": node.name.slice(-1) };
    this.shown.push(Decoration.line({ attributes }).range(line.from));
  }

  private code(node: SyntaxNode): false {
    this.styleLines(node, "code");
    for (const mark of node.getChildren("CodeMark")) {
      this.styleLines(mark, "fence");
      this.conceal(mark.from, mark.to, node);
    }
    return false;
  }

  private listMark(mark: SyntaxNode, depth: number): void {
    const line = this.doc.lineAt(mark.from);
    if (this.afterSpace(mark.to) === mark.to) return;
    const task = mark.nextSibling?.getChild("TaskMarker");
    const isTicked = Boolean(task && this.doc.sliceString(task.from, task.to) !== "[ ]");
    const text = this.doc.sliceString(mark.from, mark.to);
    const widget = task
      ? new Checkbox(isTicked)
      : new Marker(
          /\d/.test(text) ? this.numberOf(mark) + text.slice(-1) : depth % 2 === 1 ? "•" : "◦",
        );
    const startsLine = this.doc.sliceString(line.from, mark.from).trim() === "";
    const marker = Decoration.replace({ widget }).range(
      startsLine ? line.from : mark.from,
      this.afterSpace((task ?? mark).to),
    );
    this.shown.push(marker);
    if (startsLine)
      this.shown.push(
        Decoration.line({
          class: isTicked ? "item ticked" : "item",
          attributes: { style: `--depth: ${depth}` },
        }).range(line.from),
      );
  }

  /** Markdown counts on from a list's first number, whatever the others say. */
  private numberOf({ parent: item }: SyntaxNode): number {
    const start = item?.parent?.from ?? 0;
    const itemsAbove = (): number =>
      item?.parent?.getChildren("ListItem").findIndex(({ from }) => from === item.from) ?? 0;
    const last =
      this.numbers.get(start) ??
      Number.parseInt(this.doc.sliceString(start, start + 20)) + itemsAbove() - 1;
    this.numbers.set(start, last + 1);
    return last + 1;
  }

  /** The further lines of a list item stand below its words. */
  private continuedLines(node: SyntaxNode): void {
    if (node.parent?.name !== "ListItem") return;
    const marked = this.doc.lineAt(node.parent.from);
    for (const line of this.linesOf(node).filter(
      ({ from, text }) => from > marked.from && text.startsWith(" "),
    )) {
      this.shown.push(
        Decoration.line({
          class: "continued",
          attributes: { style: `--depth: ${this.depthOf(node)}` },
        }).range(line.from),
      );
      this.mark(line.from, line.to - line.text.trimStart().length, "indentation");
    }
  }

  private link(node: SyntaxNode): void {
    const [open, close] = node.getChildren("LinkMark");
    // Brackets alone, as in `items[0]`, are no link.
    if (!open || !close || close.to === node.to || open.to === close.from) return;
    this.mark(open.to, close.from, "link");
    this.conceal(open.from, open.to, node);
    this.conceal(close.from, node.to, node);
  }

  private table(node: SyntaxNode): void {
    const first = this.doc.lineAt(node.from).number;
    const rules = cellsOf(this.doc.line(first + 1)).map(({ from, to }) =>
      this.doc.sliceString(from, to).trim(),
    );
    const styleOf = (rule = ""): string =>
      `--columns: ${rules.length}; text-align: ${rule.endsWith(":") ? (rule.startsWith(":") ? "center" : "right") : "left"}`;
    for (const line of this.linesOf(node)) {
      if (line.number === first + 1) {
        this.styleLines(line, this.hasCursor(line) ? "raw" : "folded");
        continue;
      }
      this.styleLines(line, line.number === first ? "table-row table-head" : "table-row");
      const cells = cellsOf(line);
      cells.forEach((cell, place) => {
        const [from, to] = [
          place === 0 ? line.from : cell.from - 1,
          place === cells.length - 1 ? line.to : cell.to,
        ];
        // Inclusive, so that it stays outside the marks of what it holds.
        if (from < to)
          this.shown.push(
            Decoration.mark({
              class: "cell",
              attributes: { style: styleOf(rules[place]) },
              inclusiveStart: true,
            }).range(from, to),
          );
        this.mark(from, cell.from, "pipe");
        this.mark(cell.to, to, "pipe");
      });
    }
  }

  /** Hides a mark, unless the cursor is in `owner`. A line break cannot be hidden. */
  private conceal(from: number, to: number, owner: Span): void {
    if (this.hasCursor(owner) || to > this.doc.lineAt(from).to) this.mark(from, to, "quiet");
    else this.shown.push(Decoration.replace({}).range(from, to));
  }

  private mark(from: number, to: number, name: string): void {
    if (from < to) this.shown.push(Decoration.mark({ class: name }).range(from, to));
  }

  private styleLines(span: Span, name: string): void {
    for (const line of this.linesOf(span))
      this.shown.push(Decoration.line({ class: name }).range(line.from));
  }

  /** Only those in view, as one code block may be the whole pad. */
  private linesOf({ from, to }: Span): Line[] {
    const { viewport } = this.view;
    const [first, last] = [
      this.doc.lineAt(Math.max(from, viewport.from)),
      this.doc.lineAt(Math.min(to, viewport.to)),
    ];
    return Array.from({ length: last.number - first.number + 1 }, (_, offset) =>
      this.doc.line(first.number + offset),
    );
  }

  private hasCursor({ from, to }: Span): boolean {
    return (
      this.view.hasFocus &&
      this.view.state.selection.ranges.some((range) => range.from <= to && range.to >= from)
    );
  }

  private afterSpace(position: number): number {
    return this.doc.sliceString(position, position + 1) === " " ? position + 1 : position;
  }

  private depthOf(node: SyntaxNode): number {
    return node.parent ? this.depthOf(node.parent) + Number(node.parent.name === "ListItem") : 0;
  }
}

class Preview {
  shown: DecorationSet = Decoration.none;

  constructor(view: EditorView) {
    this.paint(view);
  }

  update({
    view,
    startState,
    docChanged,
    viewportChanged,
    selectionSet,
    focusChanged,
  }: ViewUpdate): void {
    const isParsedFurther = syntaxTree(startState) !== syntaxTree(view.state);
    if (docChanged || viewportChanged || selectionSet || focusChanged || isParsedFurther)
      this.paint(view);
  }

  private paint(view: EditorView): void {
    this.shown = Decoration.set(new Painter(view).shown, true);
  }
}

export const preview = ViewPlugin.fromClass(Preview, { decorations: ({ shown }) => shown });
