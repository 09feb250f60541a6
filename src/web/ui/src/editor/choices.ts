// The buttons above each clash in the resolver.
import { isolateHistory } from "@codemirror/commands";
import { type EditorState, type Extension, StateField } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView, WidgetType } from "@codemirror/view";

import { type Clash, clashes } from "./clashes";
import type { Edit } from "./rebase";

class Choice extends WidgetType {
  constructor(private readonly clash: Clash) {
    super();
  }

  toDOM(view: EditorView): HTMLElement {
    const button = (textContent: string, changes: Edit[]): HTMLElement => {
      const element = Object.assign(document.createElement("button"), { textContent });
      element.addEventListener("mousedown", (event) => event.preventDefault());
      element.addEventListener("click", () => {
        view.dispatch({
          changes,
          selection: { anchor: changes[0]?.from ?? 0 },
          annotations: isolateHistory.of("full"),
        });
        view.focus();
      });
      return element;
    };
    const row = Object.assign(document.createElement("div"), { className: "choice" });
    row.append(
      button("→ Take theirs", this.clash.takeTheirs),
      button("Keep both", this.clash.keepBoth),
    );
    return row;
  }
}

export function choices(ancestor: string, theirs: string): Extension {
  const draw = ({ doc }: EditorState): DecorationSet => {
    const widget = (clash: Clash) =>
      Decoration.widget({ widget: new Choice(clash), block: true, side: -1 }).range(
        doc.lineAt(clash.at).from,
      );
    return Decoration.set(clashes(ancestor, doc.toString(), theirs).map(widget), true);
  };
  return StateField.define({
    create: draw,
    update: (shown, { docChanged, state }) => (docChanged ? draw(state) : shown),
    provide: (field) => EditorView.decorations.from(field),
  });
}
