// Keeps the cursor among the words, and off the list markers and pipes that Rich mode hides.
import { EditorSelection, EditorState, type Line, Prec } from "@codemirror/state";
import { type EditorView, keymap } from "@codemirror/view";

import { markerEnd } from "./lists";
import { enclosing, type Span } from "./syntax";
import { cellsInside } from "./tables";

/** Where in `line` the cursor may be, in order. */
function spansOf(state: EditorState, line: Line): Span[] {
  return cellsInside(state, line) ?? [{ from: markerEnd(state, line) ?? line.from, to: line.to }];
}

/** After a step of one character, the next place in that direction. After a jump, the nearest. */
function allowed(state: EditorState, wanted: number, step: number): number {
  const line = state.doc.lineAt(wanted);
  const places = spansOf(state, line).map(({ from, to }) => Math.min(Math.max(wanted, from), to));
  if (Math.abs(step) === 1) {
    const next =
      step > 0
        ? places.find((place) => place >= wanted)
        : places.findLast((place) => place <= wanted);
    const beyond = step > 0 ? line.to + 1 : line.from - 1;
    if (next !== undefined) return next;
    if (beyond >= 0 && beyond <= state.doc.length) return allowed(state, beyond, step);
  }
  return (
    places.toSorted((one, other) => Math.abs(one - wanted) - Math.abs(other - wanted))[0] ?? wanted
  );
}

const stayInWords = EditorState.transactionFilter.of((transaction) => {
  const { startState: state, newSelection } = transaction;
  const { anchor, head, empty, goalColumn } = newSelection.main;
  if (!transaction.isUserEvent("select") || transaction.docChanged) return transaction;
  // A selection of several lines takes their markers along, and so does one of everything.
  const isWithinLine = state.doc.lineAt(anchor).number === state.doc.lineAt(head).number;
  if (!isWithinLine || (!empty && Math.abs(head - anchor) === state.doc.length)) return transaction;
  const isByKey = empty && !transaction.isUserEvent("select.pointer");
  const moved = allowed(state, head, isByKey ? head - state.selection.main.head : 0);
  const start = empty ? moved : allowed(state, anchor, 0);
  if (moved === head && start === anchor) return transaction;
  return [
    transaction,
    { selection: EditorSelection.create([EditorSelection.range(start, moved, goalColumn)]) },
  ];
});

/** At the end of bold words or of a link's, Enter means "after them". Other commands then make the new line. */
function stepOverClosingMarks(view: EditorView): false {
  const { head, empty } = view.state.selection.main;
  const node = enclosing(
    view.state,
    head,
    "StrongEmphasis",
    "Emphasis",
    "Strikethrough",
    "InlineCode",
    "Link",
  );
  const closing = node?.name === "Link" ? node.getChildren("LinkMark")[1] : node?.lastChild;
  if (empty && node && closing?.from === head) view.dispatch({ selection: { anchor: node.to } });
  return false;
}

export const cursor = [
  stayInWords,
  Prec.highest(keymap.of([{ key: "Enter", run: stepOverClosingMarks }])),
];
