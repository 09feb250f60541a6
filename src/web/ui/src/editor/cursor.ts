// Keeps the cursor among the words, and off the list markers and pipes that Rich mode hides.
import { insertNewline } from "@codemirror/commands";
import {
  EditorSelection,
  EditorState,
  type Extension,
  type Line,
  Prec,
  type StateCommand,
} from "@codemirror/state";
import { EditorView, keymap } from "@codemirror/view";

import { innermost, outsideMarks } from "./inline";
import { continueMarkup, markerEnd } from "./lists";
import { isInCodeBlock, type Span, wordsOfLine } from "./syntax";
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

/** A triple-click selects what `wordsAt` gives, and never the line break. Dragging on adds to that. */
function tripleClick(wordsAt: (state: EditorState, position: number) => Span): Extension {
  return EditorView.mouseSelectionStyle.of((view, start) => {
    if (start.detail < 3 || start.button !== 0) return null;
    const under = ({ clientX: x, clientY: y }: MouseEvent): Span =>
      wordsAt(view.state, view.posAtCoords({ x, y }, false));
    let first = under(start);
    return {
      update({ changes }) {
        first = { from: changes.mapPos(first.from), to: changes.mapPos(first.to) };
      },
      get(event) {
        // The marks that a selection brings into view move the words below a mouse that is still.
        const last = event.clientY === start.clientY ? first : under(event);
        return EditorSelection.single(Math.min(first.from, last.from), Math.max(first.to, last.to));
      },
    };
  });
}

function wordsAt(state: EditorState, position: number): Span {
  const line = state.doc.lineAt(position);
  if (isInCodeBlock(state, line.to)) return line;
  const distance = ({ from, to }: Span): number => Math.max(from - position, position - to, 0);
  const cell = cellsInside(state, line)?.toSorted(
    (one, other) => distance(one) - distance(other),
  )[0];
  return innermost(state, cell ?? wordsOfLine(line));
}

const newItem: StateCommand = (target) => continueMarkup(target) || insertNewline(target);

export const cursor = [
  stayInWords,
  tripleClick(wordsAt),
  Prec.highest(
    keymap.of([{ key: "Enter", run: outsideMarks(newItem), shift: outsideMarks(insertNewline) }]),
  ),
];

export const sourceCursor = tripleClick((state, position) => state.doc.lineAt(position));
