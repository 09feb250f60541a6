// The source editor.
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { defineLanguageFacet, HighlightStyle, Language, syntaxHighlighting } from "@codemirror/language";
import { EditorState, Transaction } from "@codemirror/state";
import { EditorView, keymap, lineNumbers } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import { GFM, parser } from "@lezer/markdown";

import { sharedEnds } from "./difference";
import type { Editor, EditorOptions } from "./editor";

const markdown = new Language(defineLanguageFacet(), parser.configure(GFM));
const colours = HighlightStyle.define([
  { tag: [tags.heading, tags.strong], fontWeight: "700" },
  { tag: tags.emphasis, fontStyle: "italic" },
  { tag: [tags.link, tags.url, tags.monospace], color: "var(--accent)" },
  { tag: [tags.processingInstruction, tags.comment], color: "var(--quiet)" },
]);

export function sourceEditor({ parent, text, editable, onEdit }: EditorOptions): Editor {
  const view = new EditorView({
    parent,
    doc: text,
    extensions: [
      markdown,
      syntaxHighlighting(colours),
      history(),
      lineNumbers(),
      keymap.of([...defaultKeymap, ...historyKeymap]),
      EditorView.lineWrapping,
      EditorState.readOnly.of(!editable),
      EditorView.contentAttributes.of({ "aria-label": "Markdown source" }),
      EditorView.cspNonce.of(document.querySelector<HTMLElement>("link[nonce]")?.nonce ?? ""),
      EditorView.updateListener.of(({ docChanged, transactions, state }) => {
        if (docChanged && !transactions.some((change) => change.annotation(Transaction.remote))) onEdit(state.doc.toString(), true);
      }),
    ],
  });
  return {
    show(next) {
      // Only the part that differs is replaced, so that the cursor and the scroll stay.
      const shown = view.state.doc.toString();
      const [from, same] = sharedEnds(shown, next);
      const changes = { from, to: shown.length - same, insert: next.slice(from, next.length - same) };
      view.dispatch({ changes, annotations: [Transaction.remote.of(true), Transaction.addToHistory.of(false)] });
    },
    flush() {},
    destroy: () => view.destroy(),
  };
}
