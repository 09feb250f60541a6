// Writing on below a table or a code block, where Markdown needs a line between.
import { EditorState, type Extension, StateField } from "@codemirror/state";
import { EditorView } from "@codemirror/view";

import { enclosing } from "./syntax";

const BELOW = "below";

/** Whether the cursor is where a click has put it. */
const wasClicked = StateField.define({
  create: () => false,
  update: (was, transaction) =>
    transaction.selection
      ? transaction.isUserEvent("select.pointer") || transaction.isUserEvent(BELOW)
      : was,
});

/** The nearest place to a click below the text may be in a cell, or before the closing fence. */
function clickBelow(event: MouseEvent, view: EditorView): boolean {
  const end = view.state.doc.length;
  const isBelow = event.clientY > view.documentTop + view.lineBlockAt(end).bottom;
  if (
    !isBelow ||
    event.button !== 0 ||
    event.shiftKey ||
    !enclosing(view.state, end, "Table", "FencedCode")
  )
    return false;
  view.focus();
  view.dispatch({ selection: { anchor: end }, userEvent: BELOW });
  return true;
}

function gapBefore(state: EditorState, typed: string): string {
  const { head } = state.selection.main;
  const line = state.doc.lineAt(head);
  const closing = enclosing(state, head, "FencedCode")?.getChildren("CodeMark")[1];
  if (closing?.to === head) return /^[`~\n]/.test(typed) ? "" : "\n";
  if (typed.startsWith("|") || typed.startsWith("\n")) return "";
  if (head === line.to && /(?<!\\)\|\s*$/.test(line.text) && enclosing(state, head, "Table"))
    return state.field(wasClicked) ? "\n\n" : "";
  if (line.length > 0 || head === 0 || !enclosing(state, head - 1, "Table")) return "";
  // A table without outer pipes may be being typed out.
  return state.field(wasClicked) || state.doc.lineAt(head - 1).text.startsWith("|") ? "\n" : "";
}

const leaveGap = EditorState.transactionFilter.of((transaction) => {
  const state = transaction.startState;
  const { head, empty } = state.selection.main;
  const isEntered = transaction.isUserEvent("input.type") || transaction.isUserEvent("input.paste");
  if (!isEntered || !empty || transaction.isUserEvent("input.type.compose")) return transaction;
  const insert = gapBefore(state, transaction.newDoc.sliceString(head, head + 1));
  return insert
    ? [transaction, { changes: { from: head, insert }, sequential: true }]
    : transaction;
});

export const blockEnds: Extension = [
  wasClicked,
  leaveGap,
  EditorView.domEventHandlers({ mousedown: clickBelow }),
];
