// Four panels with two dividers, which move by pointer or by arrow keys.
import type { JSX } from "preact";
import { useRef, useState } from "preact/hooks";

const STORAGE_KEY = "audit-grid";
const STEPS: Record<string, number> = { ArrowLeft: -3, ArrowUp: -3, ArrowRight: 3, ArrowDown: 3 };

export function Grid({ panels }: { panels: Record<string, JSX.Element> }): JSX.Element {
  const grid = useRef<HTMLDivElement>(null);
  const [split, setSplit] = useState(
    () =>
      JSON.parse(localStorage.getItem(STORAGE_KEY) ?? '{"x":34,"y":64}') as Record<
        "x" | "y",
        number
      >,
  );
  const divider = (axis: "x" | "y", label: string): JSX.Element => {
    const moveTo = (percent: number): void => {
      const moved = { ...split, [axis]: Math.round(Math.min(85, Math.max(15, percent))) };
      localStorage.setItem(STORAGE_KEY, JSON.stringify(moved));
      setSplit(moved);
    };
    const drag = (event: PointerEvent): void => {
      const box = grid.current?.getBoundingClientRect();
      if (box && event.buttons === 1)
        moveTo((100 * (event[axis] - box[axis])) / (axis === "x" ? box.width : box.height));
    };
    return (
      <div
        class={`divider ${axis}`}
        role="separator"
        tabIndex={0}
        aria-label={label}
        aria-orientation={axis === "x" ? "vertical" : "horizontal"}
        aria-valuenow={split[axis]}
        onPointerDown={(event) => event.currentTarget.setPointerCapture(event.pointerId)}
        onPointerMove={drag}
        onKeyDown={(event) => moveTo(split[axis] + (STEPS[event.key] ?? 0))}
      />
    );
  };
  return (
    <div class="grid" ref={grid} style={{ "--x": `${split.x}%`, "--y": `${split.y}%` }}>
      {Object.entries(panels).map(([name, panel]) => (
        <section key={name} aria-label={name} tabIndex={0}>
          <h2>{name}</h2>
          {panel}
        </section>
      ))}
      {divider("x", "Resize the columns")}
      {divider("y", "Resize the rows")}
    </div>
  );
}
