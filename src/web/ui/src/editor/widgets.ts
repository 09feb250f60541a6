// What Rich mode shows in place of a list's marks.
import { type EditorView, WidgetType } from "@codemirror/view";

export class Marker extends WidgetType {
  constructor(private readonly text: string) {
    super();
  }

  override eq(other: Marker): boolean {
    return other.text === this.text;
  }

  override ignoreEvent(): boolean {
    return false;
  }

  toDOM(): HTMLElement {
    return Object.assign(document.createElement("span"), {
      className: "marker",
      textContent: this.text,
    });
  }
}

export class Checkbox extends WidgetType {
  constructor(private readonly isTicked: boolean) {
    super();
  }

  override eq(other: Checkbox): boolean {
    return other.isTicked === this.isTicked;
  }

  toDOM(view: EditorView): HTMLElement {
    const marker = Object.assign(document.createElement("span"), { className: "marker" });
    const box = Object.assign(document.createElement("input"), {
      type: "checkbox",
      checked: this.isTicked,
      ariaLabel: "Done",
      tabIndex: -1,
    });
    box.addEventListener("mousedown", (event) => event.preventDefault());
    box.addEventListener("click", (event) => {
      event.preventDefault();
      toggleTask(view, view.posAtDOM(marker));
    });
    marker.append(box);
    return marker;
  }
}

/** Ticks or unticks the task on the line of `position`, by changing one character. */
export function toggleTask(view: EditorView, position: number): boolean {
  const line = view.state.doc.lineAt(position);
  const [, lead, mark] = /^([\s>]*(?:(?:[-*+]|\d+[.)])\s+)+\[)([ xX])\]/.exec(line.text) ?? [];
  if (lead === undefined || view.state.readOnly) return false;
  const from = line.from + lead.length;
  view.dispatch({
    changes: { from, to: from + 1, insert: mark === " " ? "x" : " " },
    userEvent: "input",
  });
  return true;
}
