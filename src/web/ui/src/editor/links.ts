// Making links by pasting, and following them.
import type { EditorState, Extension } from "@codemirror/state";
import { EditorView } from "@codemirror/view";

import { enclosing, isInCode, safeTarget } from "./syntax";

/** A plain click places the cursor, and one with Ctrl or Cmd opens the link. */
function follow(event: MouseEvent, view: EditorView): boolean {
  const words = event.target instanceof Element ? event.target.closest(".link") : null;
  if (!words || !(event.ctrlKey || event.metaKey)) return false;
  const node = enclosing(view.state, view.posAtDOM(words) + 1, "Link", "URL");
  const url = node?.name === "URL" ? node : node?.getChild("URL");
  const target = url && safeTarget(view.state.sliceDoc(url.from, url.to));
  if (target) open(target, "_blank", "noopener,noreferrer");
  return Boolean(target);
}

function linkSelection(pasted: string, state: EditorState): string {
  const { from, to } = state.selection.main;
  const [words, url] = [state.sliceDoc(from, to), pasted.trim()];
  const isOverWords =
    /^[^\n[\]]+$/.test(words) &&
    !isInCode(state, from) &&
    !enclosing(state, from + 1, "Link", "URL");
  return isOverWords && safeTarget(url) && !/\s/.test(url) ? `[${words}](${url})` : pasted;
}

export const links: Extension = [
  EditorView.clipboardInputFilter.of(linkSelection),
  EditorView.domEventHandlers({ mousedown: follow }),
];
