// The one editor. Its text is the pad's Markdown in both modes; Rich only decorates it.
import { defaultKeymap, history, historyKeymap, insertNewline } from "@codemirror/commands";
import { markdownLanguage } from "@codemirror/lang-markdown";
import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { search, searchKeymap } from "@codemirror/search";
import { EditorState, type Extension } from "@codemirror/state";
import { EditorView, keymap, lineNumbers, placeholder } from "@codemirror/view";
import { tags } from "@lezer/highlight";

import { blockEnds } from "./block-ends";
import { cursor, sourceCursor } from "./cursor";
import { fences } from "./fences";
import { formatKeys } from "./format";
import { halves } from "./halves";
import { input } from "./input";
import { links } from "./links";
import { lists } from "./lists";
import { preview } from "./preview";
import { tables } from "./tables";

export type Mode = "rich" | "source";

const colours = HighlightStyle.define([
  { tag: [tags.heading, tags.strong], fontWeight: "700" },
  { tag: tags.emphasis, fontStyle: "italic" },
  { tag: [tags.link, tags.url, tags.monospace], color: "var(--accent)" },
  { tag: [tags.processingInstruction, tags.comment], color: "var(--quiet)" },
]);

export const basics: Extension = [
  markdownLanguage,
  input,
  history(),
  // The browser's own find sees only the lines that are drawn.
  search({ top: true }),
  // The default Enter adds indentation that nobody typed.
  keymap.of([
    { key: "Enter", run: insertNewline, shift: insertNewline },
    ...defaultKeymap,
    ...historyKeymap,
    ...searchKeymap,
  ]),
  EditorView.lineWrapping,
  // Positions in the editor are then positions in the stored text, whatever that holds.
  EditorState.lineSeparator.of("\n"),
  EditorView.clipboardInputFilter.of((text) => text.replaceAll("\r\n", "\n")),
  EditorView.cspNonce.of(document.querySelector<HTMLElement>("link[nonce]")?.nonce ?? ""),
];

const MODES: Record<Mode, Extension> = {
  rich: [
    preview,
    cursor,
    tables,
    fences,
    halves,
    blockEnds,
    lists,
    links,
    EditorView.contentAttributes.of({ class: "prose", "aria-label": "Pad" }),
  ],
  source: [
    syntaxHighlighting(colours),
    sourceCursor,
    lineNumbers(),
    EditorView.contentAttributes.of({ "aria-label": "Markdown source" }),
  ],
};

export function appearance(mode: Mode, isEditable: boolean): Extension {
  const editing = [
    formatKeys,
    placeholder("Write a plan, notes or a task list. Agents read it as Markdown."),
  ];
  return [MODES[mode], isEditable ? editing : EditorState.readOnly.of(true)];
}
