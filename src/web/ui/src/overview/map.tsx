// The worktrees in a row, with an arc between each two that changed the same files.
import type { JSX } from "preact";

import type { Collision, SessionView, Side, WorktreeView } from "../types";

const BOX = { width: 176, height: 52, gap: 20 };
const LONGEST_LABEL = 22;

type Place = Pick<Side, "branch" | "worktree">;

/** The side that a collision was seen from, which is left out when it is the server's own. */
export function ownSide(collision: Collision, worktrees: WorktreeView[]): Place {
  const current = worktrees.find((worktree) => worktree.current);
  return (
    collision.seen_from ?? { branch: current?.branch ?? null, worktree: current?.path ?? null }
  );
}

function keyOf({ branch, worktree }: Place): string {
  return worktree ?? branch ?? "";
}

function shortened(text: string): string {
  return text.length > LONGEST_LABEL ? `${text.slice(0, LONGEST_LABEL - 1)}…` : text;
}

function centreOf(place: number): number {
  return place * (BOX.width + BOX.gap) + BOX.width / 2 + 1;
}

export function WorktreeMap({
  worktrees,
  collisions,
  sessions,
}: {
  worktrees: WorktreeView[];
  collisions: Collision[];
  sessions: SessionView[];
}): JSX.Element {
  // A base that is not checked out is a place too.
  const known: Place[] = [
    ...worktrees.map(({ branch, path }) => ({ branch, worktree: path })),
    ...collisions,
  ];
  const places = [...new Map(known.map((place) => [keyOf(place), place])).values()];
  const arcs = new Map<
    string,
    { left: number; right: number; conflicts: number; shared: number }
  >();
  for (const collision of collisions) {
    const ends = [ownSide(collision, worktrees), collision].map((side) =>
      places.findIndex((place) => keyOf(place) === keyOf(side)),
    );
    const [left, right] = [Math.min(...ends), Math.max(...ends)];
    const arc = arcs.get(`${left} ${right}`) ?? { left, right, conflicts: 0, shared: 0 };
    arc[collision.kind === "conflict" ? "conflicts" : "shared"]++;
    arcs.set(`${left} ${right}`, arc);
  }
  const depthOf = ({ left, right }: { left: number; right: number }): number =>
    6 + 24 * (right - left);
  const height =
    BOX.height + 2 + Math.max(0, ...[...arcs.values()].map((arc) => depthOf(arc) + 12));
  return (
    <div class="map">
      <svg
        role="img"
        aria-label="Worktrees and their collisions"
        width={places.length * (BOX.width + BOX.gap)}
        height={height}
      >
        {[...arcs].map(([key, arc]) => {
          const inset = 60 / (arc.right - arc.left) - 20;
          const [start, end, low] = [
            centreOf(arc.left) + inset,
            centreOf(arc.right) - inset,
            BOX.height + depthOf(arc),
          ];
          const label =
            arc.conflicts > 0 ? `${arc.conflicts} in conflict` : `${arc.shared} shared, merges`;
          return (
            <g key={key} class={arc.conflicts > 0 ? "arc conflict" : "arc"}>
              <path
                d={`M${start} ${BOX.height} V${low - 12} q0 12 12 12 H${end - 12} q12 0 12 -12 V${BOX.height}`}
              />
              <text x={(start + end) / 2} y={low + 4}>
                {label}
              </text>
            </g>
          );
        })}
        {places.map((place, index) => {
          const names = sessions
            .filter(({ worktree }) => worktree === place.worktree)
            .map(({ name }) => name)
            .join(", ");
          return (
            <g key={keyOf(place)} class="place">
              <title>{keyOf(place)}</title>
              <rect
                x={centreOf(index) - BOX.width / 2}
                y={1}
                width={BOX.width}
                height={BOX.height - 1}
                rx={8}
              />
              <text class="name" x={centreOf(index)} y={23}>
                {shortened(place.branch ?? "detached")}
              </text>
              <text class="who" x={centreOf(index)} y={41}>
                {shortened(names || "nobody live")}
              </text>
            </g>
          );
        })}
      </svg>
    </div>
  );
}
