// Enter, Backspace and Tab in lists. It reads lines, as an empty nested item is no item to the parser yet.
import { deleteMarkupBackward, insertNewlineContinueMarkupCommand } from "@codemirror/lang-markdown";
import { type ChangeSpec, type Line, Prec, type Text } from "@codemirror/state";
import { type EditorView, keymap } from "@codemirror/view";

import { isInCode } from "./syntax";
import { toggleTask } from "./widgets";

const ITEM = /^(\s*)([-*+]|\d+[.)]) +/;

function indentOf(line: Line): string {
  return /^\s*/.exec(line.text)?.[0] ?? "";
}

/** The nearest line above `line` that is not blank and is indented by at most `most`. */
function lineAbove(doc: Text, line: Line, most: number): Line | undefined {
  for (let number = line.number - 1; number > 0; number--) {
    const above = doc.line(number);
    if (above.text.trim() !== "" && indentOf(above).length <= most) return above;
  }
  return undefined;
}

/** The lines from `first` to `lastSelected`, and those nested below them. */
function linesToMove(doc: Text, first: Line, lastSelected: Line): Line[] {
  const lines = [first];
  for (let number = first.number + 1; number <= doc.lines; number++) {
    const line = doc.line(number);
    if (line.text.trim() === "") continue;
    if (number > lastSelected.number && indentOf(line).length <= indentOf(first).length) break;
    lines.push(line);
  }
  return lines;
}

/** Nests the item below the one above it, or moves it out to the level of its parent. */
function moveItem(view: EditorView, direction: "in" | "out"): boolean {
  const { state } = view;
  const { doc, selection } = state;
  const item = doc.lineAt(selection.main.from);
  if (state.readOnly || !ITEM.test(item.text) || isInCode(state, item.to)) return false;
  const indent = indentOf(item).length;
  const anchor = lineAbove(doc, item, direction === "in" ? indent : indent - 1);
  const [lead, anchorIndent] = ITEM.exec(anchor?.text ?? "") ?? [];
  if (lead === undefined || anchorIndent === undefined || (direction === "in" && anchorIndent.length < indent)) return true;

  const wanted = direction === "in" ? anchorIndent.padEnd(lead.length) : anchorIndent;
  const moved = linesToMove(doc, item, doc.lineAt(selection.main.to));
  const changes: ChangeSpec[] = moved.map((line) => ({ from: line.from, to: line.from + Math.min(indent, indentOf(line).length), insert: wanted }));
  // A nested list is only a list if it starts at 1.
  const digits = /^\d+/.exec(item.text.trimStart())?.[0];
  const isFirstChild = direction === "in" && lineAbove(doc, item, Infinity)?.number === anchor?.number;
  if (digits && isFirstChild) changes.push({ from: item.from + indent, to: item.from + indent + digits.length, insert: "1" });
  view.dispatch({ changes, userEvent: "input.indent" });
  return true;
}

/** Enter in an item that is still empty moves it out a level, or ends the list. */
function leaveEmptyItem(view: EditorView): boolean {
  const { state } = view;
  const { head, empty } = state.selection.main;
  const line = state.doc.lineAt(head);
  const isEmptyItem = empty && head === line.to && /^\s*([-*+]|\d+[.)]) (\[ \] )?$/.test(line.text);
  if (!isEmptyItem || state.readOnly || isInCode(state, head)) return false;
  if (indentOf(line) !== "") return moveItem(view, "out");
  // Without a blank line, what is typed next would still belong to the last item.
  const insert = line.from > 0 && state.doc.lineAt(line.from - 1).length > 0 ? "\n" : "";
  view.dispatch({ changes: { from: line.from, to: line.to, insert }, selection: { anchor: line.from + insert.length }, userEvent: "input" });
  return true;
}

export const listKeys = Prec.high(
  keymap.of([
    { key: "Tab", run: (view) => moveItem(view, "in"), shift: (view) => moveItem(view, "out") },
    { key: "Enter", run: leaveEmptyItem },
    { key: "Enter", run: insertNewlineContinueMarkupCommand({ nonTightLists: false }) },
    { key: "Backspace", run: deleteMarkupBackward },
    { key: "Mod-Enter", run: (view) => toggleTask(view, view.state.selection.main.head) },
  ]),
);
