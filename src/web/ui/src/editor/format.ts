// The toolbar's commands and their shortcuts. Each adds or removes marks, and nothing else.
import { EditorSelection, type EditorState, type Line, Prec } from "@codemirror/state";
import { type Command, keymap } from "@codemirror/view";

import { enclosing } from "./syntax";
import { addRow, isInTable } from "./tables";

const LINE_MARK = /^(\s*)(#{1,6} |> |(?:[-*+]|\d+[.)]) (?:\[[ xX]\] )?)?/;

function selectedLines({ doc, selection }: EditorState): Line[] {
  const [first, last] = [
    doc.lineAt(selection.main.from).number,
    doc.lineAt(selection.main.to).number,
  ];
  const lines = Array.from({ length: last - first + 1 }, (_, offset) => doc.line(first + offset));
  return lines.filter((line) => line.length > 0 || first === last);
}

/** Ends a pair that is no Markdown yet, because it is empty or its words end in a space. */
function closePair(mark: string): Command {
  return ({ state, dispatch }) => {
    const { head, empty } = state.selection.main;
    const before = state.sliceDoc(state.doc.lineAt(head).from, head);
    const spaces = before.slice(before.trimEnd().length);
    const lastRun = /[*`]+(?=[^*`]*$)/.exec(before)?.[0];
    if (!empty || lastRun !== mark || state.sliceDoc(head, head + mark.length) !== mark)
      return false;
    const end = head + mark.length;
    if (before.endsWith(mark))
      dispatch({ changes: { from: head - mark.length, to: end }, userEvent: "input" });
    else if (spaces)
      dispatch({
        changes: { from: head - spaces.length, to: end, insert: mark + spaces },
        selection: { anchor: end },
        userEvent: "input",
      });
    else return false;
    return true;
  };
}

function toggleInline(nodeName: string, mark: string): Command {
  return (view) => {
    if (closePair(mark)(view)) return true;
    const { state, dispatch } = view;
    const { from, to, empty } = state.selection.main;
    const { firstChild, lastChild } = enclosing(state, from, nodeName) ?? {};
    if (firstChild && lastChild && to <= lastChild.to) {
      // At the end of its words, the shortcut means "type on without it".
      const isAtEnd = empty && to === lastChild.from;
      const marks = [firstChild, lastChild].map((node) => ({ from: node.from, to: node.to }));
      dispatch(
        isAtEnd ? { selection: { anchor: lastChild.to } } : { changes: marks, userEvent: "input" },
      );
      return true;
    }
    // A mark beside a space is no mark, and none reaches from one line's block into the next.
    const places = selectedLines(state).flatMap((line) => {
      const [first, last] = [
        Math.max(from, line.from + (LINE_MARK.exec(line.text)?.[0].length ?? 0)),
        Math.min(to, line.to),
      ];
      const words = state.sliceDoc(first, last);
      const start = last - words.trimStart().length;
      return empty || words.trim() ? [start, start + words.trim().length] : [];
    });
    const selection = EditorSelection.range(
      (places[0] ?? from) + mark.length,
      (places.at(-1) ?? to) + (places.length - 1) * mark.length,
    );
    if (places.length > 0)
      dispatch({
        changes: places.map((place) => ({ from: place, insert: mark })),
        selection,
        userEvent: "input",
      });
    return true;
  };
}

/** Starts each selected line with `mark` in place of any other, or takes it off if all have it. */
function toggleLines(mark: string, isSame: RegExp): Command {
  return ({ state, dispatch }) => {
    if (isInTable(state)) return true;
    const present = selectedLines(state).map((line) => {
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

const link: Command = ({ state, dispatch }) => {
  const { from, to, empty } = state.selection.main;
  dispatch({
    changes: [
      { from, insert: "[" },
      { from: to, insert: "]()" },
    ],
    selection: { anchor: empty ? from + 1 : to + 3 },
    userEvent: "input",
  });
  return true;
};

const codeBlock: Command = ({ state, dispatch }) => {
  const { from, to } = state.selection.main;
  const changes = [
    { from: state.doc.lineAt(from).from, insert: "```\n" },
    { from: state.doc.lineAt(to).to, insert: "\n```" },
  ];
  dispatch({ changes, selection: EditorSelection.range(from + 4, to + 4), userEvent: "input" });
  return true;
};

const table: Command = ({ state, dispatch }) => {
  const line = state.doc.lineAt(state.selection.main.head);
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
  { name: "Link", symbol: "Link", run: link },
  { name: "Bullets", symbol: "•", key: "Mod-Shift-8", run: toggleLines("- ", /^[-*+] $/) },
  { name: "Numbers", symbol: "1.", key: "Mod-Shift-7", run: toggleLines("1. ", /^\d+[.)] $/) },
  { name: "Tasks", symbol: "✓", key: "Mod-Shift-9", run: toggleLines("- [ ] ", /\] $/) },
  { name: "Quote", symbol: "❝", run: toggleLines("> ", /^>/) },
  { name: "Code block", symbol: "{ }", run: codeBlock },
  { name: "Table, or a new row", symbol: "Table", run: (view) => addRow(view) || table(view) },
];

/** With nothing selected, Mod-k is left to the search. */
export const formatKeys = Prec.high(
  keymap.of([
    ...FORMATS,
    { key: "Mod-k", run: (view) => !view.state.selection.main.empty && link(view) },
  ]),
);
