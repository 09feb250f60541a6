// Typing becomes a change to the text before the browser can act. Left to itself, the browser would
// edit the decorated page, and what was read back from that would lack the hidden marks.
import { deleteCharBackward, deleteCharForward } from "@codemirror/commands";
import { type Extension, Prec } from "@codemirror/state";
import { EditorView, runScopeHandlers } from "@codemirror/view";

function type(view: EditorView, text: string): void {
  view.dispatch(view.state.replaceSelection(text), {
    userEvent: "input.type",
    scrollIntoView: true,
  });
}

/** A spelling correction names the word that it replaces. */
function selectTarget(view: EditorView, event: InputEvent): void {
  const [range] = event.getTargetRanges();
  if (!range) return;
  const anchor = view.posAtDOM(range.startContainer, range.startOffset);
  view.dispatch({
    selection: { anchor, head: view.posAtDOM(range.endContainer, range.endOffset) },
  });
}

function beforeinput(event: InputEvent, view: EditorView): boolean {
  const kind = event.inputType;
  // The browser has one undo history for the whole page, and may send another field's undo here.
  if (kind.startsWith("history")) return !view.hasFocus;
  if (!event.cancelable) return false;
  if (view.state.readOnly) return true;
  if (kind === "insertReplacementText") selectTarget(view, event);
  const text = event.data ?? event.dataTransfer?.getData("text/plain");
  if (kind === "insertParagraph" || kind === "insertLineBreak")
    runScopeHandlers(view, new KeyboardEvent("keydown", { key: "Enter" }), "editor");
  else if (kind.startsWith("insert") && text) type(view, text);
  else if (kind.startsWith("delete"))
    (kind.endsWith("Forward") ? deleteCharForward : deleteCharBackward)(view);
  return true;
}

/** A composition cannot be cancelled, so it is given nothing to replace. */
function compositionstart(_: CompositionEvent, view: EditorView): void {
  if (!view.state.selection.main.empty && !view.state.readOnly) type(view, "");
}

export const input: Extension = Prec.highest(
  EditorView.domEventHandlers({ beforeinput, compositionstart }),
);
