// Enter, Backspace and Tab in lists. It reads lines, as an empty nested item is no item to the parser yet.
import { indentLess, insertTab } from "@codemirror/commands";
import {
  deleteMarkupBackward,
  insertNewlineContinueMarkupCommand,
} from "@codemirror/lang-markdown";
import { type ChangeSpec, EditorState, type Line, Prec, type Text } from "@codemirror/state";
import { type EditorView, keymap } from "@codemirror/view";

import { enclosing, isInCode } from "./syntax";
import { toggleTask } from "./widgets";

const ITEM = /^(\s*)([-*+]|\d+[.)]) +/;

const MARKER = /^\s*(?:[-*+]|\d+[.)]) (?:\[[ xX]\] )?/;
/** The marker that Enter made, and one that was typed or pasted after it. */
const DOUBLED = /^(\s*)(?:(?:[-*+]|\d+[.)]) (?:\[ \] )?(?=(\s*)(?:[-*+]|\d\d?[.)]) )|> (?=> ))/;

/** Where the words start, if `line` is shown as a list item. */
export function markerEnd(state: EditorState, line: Line): number | undefined {
  const length = MARKER.exec(line.text)?.[0].length;
  const isItem =
    length &&
    enclosing(state, line.from + length - 1, "ListItem") &&
    !enclosing(state, line.to, "FencedCode", "CodeBlock");
  return isItem ? line.from + length : undefined;
}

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
  if (state.readOnly) return false;
  if (enclosing(state, item.to, "FencedCode", "CodeBlock"))
    return (direction === "in" ? insertTab : indentLess)(view);
  // Tab must not take the focus away from someone who is writing a list.
  if (!ITEM.test(item.text)) return enclosing(state, item.to, "ListItem") !== undefined;
  const indent = indentOf(item).length;
  const anchor = lineAbove(doc, item, direction === "in" ? indent : indent - 1);
  const [lead, anchorIndent] = ITEM.exec(anchor?.text ?? "") ?? [];
  if (
    lead === undefined ||
    anchorIndent === undefined ||
    (direction === "in" && anchorIndent.length < indent)
  )
    return true;

  const wanted = direction === "in" ? anchorIndent.padEnd(lead.length) : anchorIndent;
  const moved = linesToMove(doc, item, doc.lineAt(selection.main.to));
  const changes: ChangeSpec[] = moved.map((line) => ({
    from: line.from,
    to: line.from + Math.min(indent, indentOf(line).length),
    insert: wanted,
  }));
  // A nested list is only a list if it starts at 1.
  const digits = /^\d+/.exec(item.text.trimStart())?.[0];
  const isFirstChild =
    direction === "in" && lineAbove(doc, item, Infinity)?.number === anchor?.number;
  if (digits && isFirstChild)
    changes.push({ from: item.from + indent, to: item.from + indent + digits.length, insert: "1" });
  view.dispatch({ changes, userEvent: "input.indent" });
  return true;
}

/** Enter in an item that is still empty moves it out a level, or ends the list or quote. */
function leaveEmptyItem(view: EditorView): boolean {
  const { state } = view;
  const { head, empty } = state.selection.main;
  const line = state.doc.lineAt(head);
  const isEmptyItem =
    empty && head === line.to && /^(\s*([-*+]|\d+[.)]) (\[ \] )?|> )$/.test(line.text);
  if (!isEmptyItem || state.readOnly || isInCode(state, head)) return false;
  if (indentOf(line) !== "") return moveItem(view, "out");
  // Without a blank line, what is typed next would still belong to the last item.
  const insert = line.from > 0 && state.doc.lineAt(line.from - 1).length > 0 ? "\n" : "";
  view.dispatch({
    changes: { from: line.from, to: line.to, insert },
    selection: { anchor: line.from + insert.length },
    userEvent: "input",
  });
  return true;
}

/** Backspace after a marker takes all of it, and an empty item's line too. */
function deleteMarker({ state, dispatch }: EditorView): boolean {
  const { head, empty } = state.selection.main;
  const line = state.doc.lineAt(head);
  if (state.readOnly || !empty || head !== markerEnd(state, line)) return false;
  dispatch({
    changes: { from: head === line.to ? Math.max(line.from - 1, 0) : line.from, to: head },
    userEvent: "delete",
  });
  return true;
}

function joinNextItem({ state, dispatch }: EditorView): boolean {
  const { head, empty } = state.selection.main;
  const line = state.doc.lineAt(head);
  if (
    state.readOnly ||
    !empty ||
    head !== line.to ||
    line.length === 0 ||
    head === state.doc.length
  )
    return false;
  const to = markerEnd(state, state.doc.lineAt(head + 1));
  if (to !== undefined) dispatch({ changes: { from: head, to }, userEvent: "delete" });
  return to !== undefined;
}

/** Someone who types each line's marker themselves gets that one, not two. */
const preferTypedMarker = EditorState.transactionFilter.of((transaction) => {
  const state = transaction.startState;
  const { head, empty } = state.selection.main;
  const line = state.doc.lineAt(head);
  const isAtEndOfItem =
    empty && head === line.to && (MARKER.test(line.text) || line.text.startsWith("> "));
  const isEntered = transaction.isUserEvent("input.type") || transaction.isUserEvent("input.paste");
  if (!isEntered || !isAtEndOfItem || DOUBLED.test(line.text) || isInCode(state, head))
    return transaction;
  const [made, indent = "", ownIndent] =
    DOUBLED.exec(transaction.newDoc.lineAt(line.from).text) ?? [];
  if (made === undefined) return transaction;
  return [
    transaction,
    {
      changes: { from: line.from + (ownIndent ? 0 : indent.length), to: line.from + made.length },
      sequential: true,
    },
  ];
});

export const continueMarkup = insertNewlineContinueMarkupCommand({ nonTightLists: false });

const listKeys = Prec.high(
  keymap.of([
    { key: "Tab", run: (view) => moveItem(view, "in"), shift: (view) => moveItem(view, "out") },
    { key: "Enter", run: leaveEmptyItem },
    { key: "Enter", run: continueMarkup },
    { key: "Backspace", run: (view) => deleteMarker(view) || deleteMarkupBackward(view) },
    { key: "Delete", run: joinNextItem },
    { key: "Mod-Enter", run: (view) => toggleTask(view, view.state.selection.main.head) },
  ]),
);

export const lists = [listKeys, preferTypedMarker];
