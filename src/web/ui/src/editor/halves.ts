// An edit that takes one half of a pair, a fence or a table would spoil the text beyond it.
import { EditorState, type Extension, type Line, type Transaction } from "@codemirror/state";

import { contentOf, isPaired } from "./inline";
import { around, enclosing, type Span } from "./syntax";
import { cellsInside } from "./tables";

/** What must stand before and after the text that replaces a selection. */
type Kept = [before: string, after: string];

/** The selected marks of each pair that reaches out of the selection. */
function keptMarks(state: EditorState, { from, to }: Span): Kept {
  const selected = (start: number, end: number): string =>
    start < to && from < end ? state.sliceDoc(Math.max(start, from), Math.min(end, to)) : "";
  let [before, after] = ["", ""];
  for (const node of around(state, from).filter((one) => isPaired(one) && one.to <= to)) {
    const end = contentOf(node).to;
    if (from >= end) before += selected(end, node.to);
    else after += selected(end, node.to);
  }
  for (const node of around(state, to)
    .filter((one) => isPaired(one) && one.from >= from)
    .toReversed()) {
    const content = contentOf(node);
    if (to < content.to) after += selected(node.from, content.from);
    else {
      before += selected(node.from, content.from);
      after += selected(content.to, node.to);
    }
  }
  return [before, after];
}

function fencesAround(state: EditorState, position: number): Line[] {
  const marks = enclosing(state, position, "FencedCode")?.getChildren("CodeMark") ?? [];
  return marks.map((mark) => state.doc.lineAt(mark.from));
}

function keptFences(state: EditorState, { from, to }: Span): string {
  const isSelected = (line?: Line): boolean => !!line && from < line.from && line.to < to;
  const [[opening, closed], [opened, closing]] = [
    fencesAround(state, from),
    fencesAround(state, to),
  ];
  const kept = [opening && opening.to < from && closed, closing && to < closing.from && opened];
  const lines = kept.flatMap((line) => (line && isSelected(line) ? [`\n${line.text}`] : []));
  return lines.length > 0 ? `${lines.join("")}\n` : "";
}

/** The pipes and the line break between a cell of one row and a cell of another. */
function keptRows(state: EditorState, { from, to }: Span): string {
  const [first, last] = [state.doc.lineAt(from), state.doc.lineAt(to)];
  const table = enclosing(state, from, "Table");
  const isAcross = first.number < last.number && first.from < from && to < last.to;
  if (!table || table.to < to || !isAcross || !cellsInside(state, last)) return "";
  const pipes = (start: number, end: number): number =>
    state.sliceDoc(start, end).match(/(?<!\\)\|/g)?.length ?? 0;
  const rule = first.from <= table.from ? `${state.doc.line(first.number + 1).text}\n` : "";
  return `${" |".repeat(pipes(from, first.to))}\n${rule}${"| ".repeat(pipes(last.from, to))}`;
}

function isEdit(transaction: Transaction): boolean {
  const kinds = ["input.type", "input.paste", "delete"];
  return transaction.docChanged && kinds.some((kind) => transaction.isUserEvent(kind));
}

const keepOtherHalves = EditorState.transactionFilter.of((transaction) => {
  const state = transaction.startState;
  const selection = state.selection.main;
  if (selection.empty || !isEdit(transaction)) return transaction;
  const [before, marks] = keptMarks(state, selection);
  const after = marks + keptFences(state, selection) + keptRows(state, selection);
  if (!before && !after) return transaction;
  const end = transaction.changes.mapPos(selection.to, 1);
  const changes = [
    { from: selection.from, insert: before },
    { from: end, insert: after },
  ];
  return [transaction, { changes, selection: { anchor: end + before.length }, sequential: true }];
});

/** Whether `lower` would run into a fence or a table, were the line break above it deleted. */
function isApart(state: EditorState, lower: Line): boolean {
  const { doc } = state;
  const upper = doc.line(lower.number - 1);
  const isRow = (line: Line): boolean => line.length > 0 && !!enclosing(state, line.to, "Table");
  const isFence = (line: Line): boolean =>
    fencesAround(state, line.to).some(({ number }) => number === line.number);
  if (upper.length > 0 && lower.length > 0)
    return [upper, lower].some((line) => isRow(line) || isFence(line));
  // Text right below a table becomes a row of it.
  const blank = upper.length === 0 ? upper.number : lower.number;
  if (blank === 1 || blank === doc.lines) return false;
  return isRow(doc.line(blank - 1)) && doc.line(blank + 1).length > 0;
}

/** There, Backspace and Delete only move the cursor. */
const keepBlocksApart = EditorState.transactionFilter.of((transaction) => {
  const state = transaction.startState;
  const { head, empty } = state.selection.main;
  if (!empty || !transaction.isUserEvent("delete")) return transaction;
  const isBackward = transaction.isUserEvent("delete.backward");
  const anchor = isBackward ? head - 1 : head + 1;
  const below = Math.max(head, anchor);
  const isAtBreak = below > 0 && state.sliceDoc(below - 1, below) === "\n";
  return isAtBreak && isApart(state, state.doc.lineAt(below))
    ? { selection: { anchor } }
    : transaction;
});

export const halves: Extension = [keepOtherHalves, keepBlocksApart];
