// Code fences: one that is left open turns all that follows into code, an agent's text included.
import {
  EditorSelection,
  EditorState,
  type Extension,
  Prec,
  type StateCommand,
} from "@codemirror/state";
import { keymap } from "@codemirror/view";

import { openFence } from "./open-fence";
import { enclosing, selectedLines } from "./syntax";

const FENCE = /^\s*(`{3,}|~{3,})\s*$/;

/** Enter after a new fence closes it. */
const closeNewFence: StateCommand = ({ state, dispatch }) => {
  const { head, empty } = state.selection.main;
  const line = state.doc.lineAt(head);
  const [opening] = /^\s*(`{3,}(?=[^`]*$)|~{3,})/.exec(line.text) ?? [];
  if (!opening || !empty || head !== line.to || state.readOnly) return false;
  if (enclosing(state, head, "FencedCode")?.from !== line.to - line.text.trimStart().length)
    return false;
  if (!openFence(state.doc.toString())) return false;
  const indent = opening.slice(0, -opening.trimStart().length);
  const changes = { from: head, insert: `\n${indent}\n${opening}` };
  dispatch(
    state.update({
      changes,
      selection: { anchor: head + 1 + indent.length },
      scrollIntoView: true,
      userEvent: "input",
    }),
  );
  return true;
};

/** Someone who types the closing fence themselves gets that one, not two. */
const preferTypedFence = EditorState.transactionFilter.of((transaction) => {
  const state = transaction.startState;
  const { head, empty } = state.selection.main;
  const block =
    transaction.isUserEvent("input.type") && empty && enclosing(state, head, "FencedCode");
  const [opening, closing] = block ? block.getChildren("CodeMark") : [];
  if (!opening || !closing || head <= state.doc.lineAt(opening.to).to || head >= closing.from)
    return transaction;
  const typed = transaction.newDoc.lineAt(head);
  const isSame = FENCE.exec(typed.text)?.[1] === state.sliceDoc(closing.from, closing.to);
  const lineEnd = state.doc.lineAt(head).to;
  if (!isSame || state.sliceDoc(lineEnd, closing.from).trim() !== "") return transaction;
  return [transaction, { changes: { from: lineEnd, to: closing.to } }];
});

export const toggleCodeBlock: StateCommand = ({ state, dispatch }) => {
  const { from, to } = state.selection.main;
  const marks = enclosing(state, from, "FencedCode")?.getChildren("CodeMark");
  if (marks) {
    const [opening, closing] = marks.map((mark) => state.doc.lineAt(mark.from));
    const changes = [
      opening ? { from: opening.from, to: Math.min(opening.to + 1, state.doc.length) } : [],
      closing ? { from: closing.from - 1, to: closing.to } : [],
    ];
    dispatch(state.update({ changes, userEvent: "input" }));
    return true;
  }
  const lines = selectedLines(state);
  const [first, last] = [lines[0], lines.at(-1)];
  if (!first || !last || lines.some((line) => enclosing(state, line.to, "Table", "FencedCode")))
    return true;
  const changes = [
    { from: first.from, insert: "```\n" },
    { from: last.to, insert: "\n```" },
  ];
  const inside = (position: number): number =>
    Math.min(Math.max(position, first.from), last.to) + 4;
  dispatch(
    state.update({
      changes,
      selection: EditorSelection.range(inside(from), inside(to)),
      userEvent: "input",
    }),
  );
  return true;
};

export const fences: Extension = [
  preferTypedFence,
  Prec.high(keymap.of([{ key: "Enter", run: closeNewFence }])),
];
