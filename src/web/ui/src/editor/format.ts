// The toolbar's commands and their shortcuts. Each adds or removes marks, and nothing else.
import { EditorSelection, Prec } from "@codemirror/state";
import { type Command, keymap } from "@codemirror/view";

import { toggleCodeBlock } from "./fences";
import { toggleInline, toggleLink } from "./inline";
import { enclosing, isInCodeBlock, selectedLines } from "./syntax";
import { addRow } from "./tables";

const LINE_MARK = /^(\s*)(#{1,6} |> |(?:[-*+]|\d+[.)]) (?:\[[ xX]\] )?)?/;

/** Starts each selected line with `mark` in place of any other, or takes it off if all have it. */
function toggleLines(mark: string, isSame: RegExp): Command {
  return ({ state, dispatch }) => {
    const lines = selectedLines(state).filter(
      ({ to }) => !enclosing(state, to, "Table", "FencedCode", "CodeBlock"),
    );
    const present = lines.map((line) => {
      const [, indent = "", old = ""] = LINE_MARK.exec(line.text) ?? [];
      return { from: line.from + indent.length, old };
    });
    const insert = present.every(({ old }) => isSame.test(old)) ? "" : mark;
    const changes = state.changes(
      present.map(({ from, old }, place) => ({
        from,
        to: from + old.length,
        insert: insert.replace("1", String(place + 1)),
      })),
    );
    dispatch({ changes, selection: state.selection.map(changes, 1), userEvent: "input" });
    return true;
  };
}

const table: Command = ({ state, dispatch }) => {
  const line = state.doc.lineAt(state.selection.main.head);
  if (isInCodeBlock(state, line.to)) return true;
  const insert = `${line.length > 0 ? "\n\n" : "\n"}| Column | Column |\n| --- | --- |\n|  |  |\n`;
  const title = line.to + insert.indexOf("Column");
  dispatch({
    changes: { from: line.to, insert },
    selection: EditorSelection.range(title, title + "Column".length),
    scrollIntoView: true,
    userEvent: "input",
  });
  return true;
};

export interface Format {
  name: string;
  symbol: string;
  key?: string;
  run: Command;
}

export const FORMATS: Format[] = [
  { name: "Heading", symbol: "H", key: "Mod-Alt-2", run: toggleLines("## ", /^#/) },
  { name: "Bold", symbol: "B", key: "Mod-b", run: toggleInline("StrongEmphasis", "**") },
  { name: "Italic", symbol: "I", key: "Mod-i", run: toggleInline("Emphasis", "*") },
  { name: "Code", symbol: "<>", key: "Mod-e", run: toggleInline("InlineCode", "`") },
  { name: "Link", symbol: "Link", run: toggleLink },
  { name: "Bullets", symbol: "•", key: "Mod-Shift-8", run: toggleLines("- ", /^[-*+] $/) },
  { name: "Numbers", symbol: "1.", key: "Mod-Shift-7", run: toggleLines("1. ", /^\d+[.)] $/) },
  { name: "Tasks", symbol: "✓", key: "Mod-Shift-9", run: toggleLines("- [ ] ", /\] $/) },
  { name: "Quote", symbol: "❝", run: toggleLines("> ", /^>/) },
  { name: "Code block", symbol: "{ }", run: toggleCodeBlock },
  { name: "Table, or a new row", symbol: "Table", run: (view) => addRow(view) || table(view) },
];

/** With nothing selected, Mod-k is left to the search. */
export const formatKeys = Prec.high(
  keymap.of([
    ...FORMATS,
    { key: "Mod-k", run: (view) => !view.state.selection.main.empty && toggleLink(view) },
  ]),
);
