// Each item's state, at the end of its line.
import { type Extension, RangeSetBuilder } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView, WidgetType } from "@codemirror/view";

import type { PlanItem } from "../types";

const TASK = /^\s*(?:[-*+]|\d+[.)])\s+\[.\]\*?\s+(.*)/;
/** What `next` and `done` write after an item's own text. */
const MARK = / \((?:taken|done) by [^()]*\)\s*$/;

export function stateOf({ state, stalled }: PlanItem): string {
  return stalled ? "stalled" : state;
}

class State extends WidgetType {
  constructor(private readonly item: PlanItem) {
    super();
  }

  override eq({ item }: State): boolean {
    return JSON.stringify(item) === JSON.stringify(this.item);
  }

  override ignoreEvent(): boolean {
    return false;
  }

  toDOM(): HTMLElement {
    const badge = Object.assign(document.createElement("span"), {
      className: "badge state",
      textContent: stateOf(this.item),
      title: this.item.reason ?? "",
    });
    badge.dataset.tone = stateOf(this.item);
    return badge;
  }
}

/** Items are found by their text, as the draft's lines need not be where the stored ones are. */
export function itemStates(items: PlanItem[]): Extension {
  const draw = ({ state: { doc }, viewport }: EditorView): DecorationSet => {
    const shown = new RangeSetBuilder<Decoration>();
    const unplaced = [...items];
    for (let number = 1; number <= doc.lineAt(viewport.to).number; number++) {
      const line = doc.line(number);
      const words = TASK.exec(line.text)?.[1]?.replace(MARK, "").trim().replaceAll(/\s+/g, " ");
      const place = words
        ? unplaced.findIndex(({ text }) => text === words || text.startsWith(`${words} `))
        : -1;
      const [item] = place < 0 ? [] : unplaced.splice(place, 1);
      if (!item) continue;
      const mark = MARK.exec(line.text);
      if (mark) shown.add(line.from + mark.index, line.to, Decoration.mark({ class: "item-mark" }));
      shown.add(line.to, line.to, Decoration.widget({ widget: new State(item), side: 1 }));
    }
    return shown.finish();
  };
  return items.length > 0 ? EditorView.decorations.of(draw) : [];
}
