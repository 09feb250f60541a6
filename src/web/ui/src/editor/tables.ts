// Moving about in a table, and adding to it. No other row is ever padded anew.
import {
  EditorSelection,
  EditorState,
  type Extension,
  type Line,
  Prec,
  type SelectionRange,
} from "@codemirror/state";
import { EditorView, keymap } from "@codemirror/view";
import type { SyntaxNode } from "@lezer/common";

import { enclosing, type Span } from "./syntax";

const EMPTY_ROW = /^[\s|]+$/;

/** What lies between each two pipes. */
export function cellsOf({ text, from, to }: Line): Span[] {
  const pipes = [...text.matchAll(/(?<!\\)\|/g)].map(({ index }) => from + index);
  const cells = [from - 1, ...pipes].map((pipe, place) => ({
    from: pipe + 1,
    to: pipes[place] ?? to,
  }));
  return cells.slice(/^[\s>]*\|/.test(text) ? 1 : 0, /(?<!\\)\|\s*$/.test(text) ? -1 : undefined);
}

/** The cell without its padding. In an empty one, that is the place after the first space. */
function wordsIn(state: EditorState, { from, to }: Span): SelectionRange {
  const text = state.sliceDoc(from, to);
  if (text.trim() === "") return EditorSelection.cursor(Math.min(from + 1, to));
  return EditorSelection.range(to - text.trimStart().length, from + text.trimEnd().length);
}

/** The words of each cell, if `line` is a table's row. */
export function cellsInside(state: EditorState, line: Line): Span[] | undefined {
  const table = enclosing(state, line.to, "Table");
  const isRow =
    table && line.number !== state.doc.lineAt(table.from).number + 1 && line.text.includes("|");
  return isRow ? cellsOf(line).map((cell) => wordsIn(state, cell)) : undefined;
}

function cellAtCursor(state: EditorState): Span | undefined {
  const { from, to } = state.selection.main;
  const line = state.doc.lineAt(from);
  return (
    cellsInside(state, line) && cellsOf(line).find((cell) => cell.from <= from && to <= cell.to)
  );
}

function tableAtCursor(state: EditorState): SyntaxNode | undefined {
  return state.readOnly ? undefined : enclosing(state, state.selection.main.head, "Table");
}

export function isInTable(state: EditorState): boolean {
  return tableAtCursor(state) !== undefined;
}

/** Below the cursor's row. */
export function addRow(view: EditorView): boolean {
  const { doc, selection } = view.state;
  const table = tableAtCursor(view.state);
  if (!table) return false;
  const head = doc.lineAt(table.from);
  const above = doc.line(Math.max(doc.lineAt(selection.main.head).number, head.number + 1));
  const indent = /^[\s>]*/.exec(above.text)?.[0] ?? "";
  const insert = `\n${indent}|${"  |".repeat(cellsOf(head).length)}`;
  view.dispatch({
    changes: { from: above.to, insert },
    selection: { anchor: above.to + indent.length + 3 },
    scrollIntoView: true,
    userEvent: "input",
  });
  return true;
}

/** Enter adds a row, and on an empty row leaves the table. A table that is being typed out is left alone. */
function enter(view: EditorView): boolean {
  const { doc, selection } = view.state;
  const line = doc.lineAt(selection.main.head);
  const isAtEdge = selection.main.empty && [line.from, line.to].includes(selection.main.head);
  if (!cellAtCursor(view.state) || view.state.readOnly || isAtEdge) return false;
  if (!EMPTY_ROW.test(line.text)) return addRow(view);
  view.dispatch({
    changes: { from: line.from, to: line.to, insert: "\n" },
    selection: { anchor: line.from + 1 },
    userEvent: "input",
  });
  return true;
}

function breakLineInCell({ state, dispatch }: EditorView): boolean {
  if (!cellAtCursor(state) || state.readOnly) return false;
  dispatch(state.replaceSelection("<br>"), { userEvent: "input" });
  return true;
}

function deleteEmptyRow(view: EditorView): boolean {
  const { doc, selection } = view.state;
  const line = doc.lineAt(selection.main.head);
  if (
    !isInTable(view.state) ||
    !selection.main.empty ||
    line.from === 0 ||
    !EMPTY_ROW.test(line.text)
  )
    return false;
  view.dispatch({ changes: { from: line.from - 1, to: line.to } });
  view.dispatch({ selection: { anchor: line.from - 1 }, userEvent: "select.pointer" });
  return true;
}

/** Backspace and Delete stop at the cell's padding, so that no hidden pipe goes. */
const deleteWithinCell = EditorState.transactionFilter.of((transaction) => {
  const state = transaction.startState;
  const { head, empty } = state.selection.main;
  const cell = transaction.isUserEvent("delete") && empty && cellAtCursor(state);
  if (!cell) return transaction;
  const words = wordsIn(state, cell);
  const changes: Span[] = [];
  transaction.changes.iterChangedRanges((from, to) => {
    changes.push({
      from: Math.min(Math.max(from, words.from), head),
      to: Math.max(Math.min(to, words.to), head),
    });
  });
  return { changes, userEvent: "delete" };
});

/** A row keeps its cells: a pipe that is typed into one is text, and those in a selection stay. */
const keepPipes = EditorState.transactionFilter.of((transaction) => {
  const state = transaction.startState;
  const { from, to } = state.selection.main;
  const line = state.doc.lineAt(from);
  const isEdit = ["input.type", "input.paste", "delete"].some((kind) =>
    transaction.isUserEvent(kind),
  );
  if (!isEdit || to > line.to || !cellsInside(state, line)) return transaction;
  const end = transaction.changes.mapPos(to, 1);
  const cells = cellsOf(line);
  const crossed = cells.slice(1).filter((cell) => from < cell.from && cell.from <= to).length;
  if (crossed > 0 && from > line.from && transaction.docChanged)
    return [
      transaction,
      {
        changes: { from: end, insert: " | ".repeat(crossed) },
        selection: { anchor: end },
        sequential: true,
      },
    ];
  // At the end of the line, a row is being typed out.
  const isPipe =
    transaction.newDoc.sliceString(from, end) === "|" && state.sliceDoc(from - 1, from) !== "\\";
  return isPipe && to < line.to && cellAtCursor(state)
    ? [transaction, { changes: { from, insert: "\\" }, sequential: true }]
    : transaction;
});

function moveToCell(view: EditorView, step: 1 | -1): boolean {
  const { doc, selection } = view.state;
  const table = tableAtCursor(view.state);
  if (!table) return false;
  const [first, here, last] = [
    doc.lineAt(table.from).number,
    doc.lineAt(selection.main.head).number,
    doc.lineAt(table.to).number,
  ];
  const nearRows = [-2, -1, 0, 1, 2]
    .map((offset) => here + offset)
    .filter((row) => row >= first && row <= last && row !== first + 1);
  const cells = nearRows.flatMap((row) => cellsOf(doc.line(row)));
  const next =
    step === 1
      ? cells.find(({ from }) => from > selection.main.head)
      : cells.findLast(({ to }) => to < selection.main.head);
  if (next) view.dispatch({ selection: wordsIn(view.state, next), scrollIntoView: true });
  return next !== undefined || step === -1 || addRow(view);
}

/** A click beside a cell's words would land on a hidden pipe. */
function keepClickInCell({ target }: MouseEvent, view: EditorView): void {
  const element = target instanceof Element ? target.closest(".cell") : null;
  const { head, empty } = view.state.selection.main;
  if (!element || !empty) return;
  const start = view.posAtDOM(element);
  const cell = cellsOf(view.state.doc.lineAt(start)).find(({ to }) => to > start);
  if (!cell) return;
  const words = wordsIn(view.state, cell);
  view.dispatch({ selection: { anchor: Math.min(Math.max(head, words.from), words.to) } });
}

/** What is pasted into a cell stays in it. */
function fitToCell(text: string, state: EditorState): string {
  if (!cellAtCursor(state)) return text;
  return text
    .replace(/\r?\n$/, "")
    .replaceAll(/(?<!\\)\|/g, "\\|")
    .replaceAll(/\r?\n/g, "<br>");
}

export const tables: Extension = [
  Prec.highest(
    keymap.of([
      { key: "Tab", run: (view) => moveToCell(view, 1), shift: (view) => moveToCell(view, -1) },
      { key: "Enter", run: enter, shift: breakLineInCell },
      { key: "Backspace", run: deleteEmptyRow },
    ]),
  ),
  deleteWithinCell,
  keepPipes,
  EditorView.domEventHandlers({ mouseup: keepClickInCell }),
  EditorView.clipboardInputFilter.of(fitToCell),
];
