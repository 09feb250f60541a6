// What waits for what in a plan. Each item stands to the right of all that it waits for.
import type { JSX } from "preact";

import { Wording } from "../parts";
import { stateOf } from "../editor/item-states";
import type { PlanItem } from "../types";

const [WIDTH, HEIGHT, GAP_X, GAP_Y] = [184, 44, 36, 8];
const MOST_DRAWN = 150;

interface Box {
  item: PlanItem;
  x: number;
  y: number;
}

function layOut(items: PlanItem[]): Map<string, Box> {
  const named = new Map(items.map((item) => [item.name, item]));
  const boxes = new Map<string, Box>();
  const entered = new Set<string>();
  /** For each column, where its next box goes. */
  const bottoms = new Map<number, number>();
  const place = (item: PlanItem | undefined): void => {
    // In a cycle, an item is met again before it has a place.
    if (!item || entered.has(item.name)) return;
    entered.add(item.name);
    item.after.forEach((name) => place(named.get(name)));
    const before = item.after.flatMap((name) => boxes.get(name) ?? []);
    const x = Math.max(0, ...before.map((box) => box.x + WIDTH + GAP_X));
    const y = Math.max(
      bottoms.get(x) ?? 0,
      before.length > 0 ? Math.min(...before.map((box) => box.y)) : 0,
    );
    bottoms.set(x, y + HEIGHT + GAP_Y);
    boxes.set(item.name, { item, x, y });
  };
  items.forEach(place);
  return boxes;
}

function arrow(from: Box, to: Box): string {
  const [start, end] = [from.y + HEIGHT / 2, to.y + HEIGHT / 2];
  const bend = to.x - GAP_X / 2;
  return `M${from.x + WIDTH},${start} H${to.x - GAP_X} C${bend},${start} ${bend},${end} ${to.x},${end} m-5,-4 l5,4 l-5,4`;
}

export function PlanPicture({ items }: { items: PlanItem[] }): JSX.Element | null {
  const awaited = new Set(items.flatMap(({ after }) => after));
  const linked = items.filter(({ name, after }) => after.length > 0 || awaited.has(name));
  if (linked.length === 0) return null;
  const boxes = layOut(linked.slice(0, MOST_DRAWN));
  const all = [...boxes.values()];
  const width = Math.max(...all.map(({ x }) => x)) + WIDTH;
  const height = Math.max(...all.map(({ y }) => y)) + HEIGHT;
  return (
    <details class="plan" open>
      <summary>
        What waits for what{" "}
        {linked.length > MOST_DRAWN && (
          <span class="quiet">
            (the first {MOST_DRAWN} of {linked.length})
          </span>
        )}
      </summary>
      <div class="scroller" role="group" aria-label="What waits for what" tabIndex={0}>
        <div style={{ width: `${width}px`, height: `${height}px` }}>
          <svg width={width} height={height} aria-hidden>
            {all.flatMap((box) =>
              box.item.after
                .flatMap((name) => boxes.get(name) ?? [])
                .map((from) => (
                  <path key={`${from.item.name} ${box.item.name}`} d={arrow(from, box)} />
                )),
            )}
          </svg>
          {all.map(({ item, x, y }) => (
            <div
              key={item.name}
              class="node"
              data-tone={stateOf(item)}
              title={item.reason ?? item.text}
              style={{ left: `${x}px`, top: `${y}px`, width: `${WIDTH}px`, height: `${HEIGHT}px` }}
            >
              <div>
                <Wording text={item.text} />
              </div>
              <small>
                {stateOf(item)}
                {item.by && ` · ${item.by}`}
              </small>
            </div>
          ))}
        </div>
      </div>
    </details>
  );
}
