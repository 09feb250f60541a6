// One line of work, in short.
import type { JSX } from "preact";

import { stateOf } from "../editor/item-states";
import { Ago, Badge, counted, Wording } from "../parts";
import { amend, type Route } from "../route";
import type { BoardRow, MemberState, Tests } from "../types";
import { lineName } from "./needs";

const MOST_RIVALS = 2;

const DOING: Record<MemberState, string> = {
  waiting: "is waiting",
  working: "is at work",
  stalled: "has left it",
  resting: "is at its prompt",
  done: "has signed off",
  gone: "is gone",
};

export function Paths({ paths, total }: { paths: string[]; total: number }): JSX.Element {
  const shown = paths.slice(0, 3);
  return (
    <>
      <code>{shown.join(", ")}</code>
      {total > shown.length && ` and ${total - shown.length} more`}
    </>
  );
}

function TestBadge({
  tests: { result, current, command, summary },
}: {
  tests: Tests;
}): JSX.Element {
  const words = result === "unknown" ? "tests ran, result unknown" : `tests ${result}`;
  const tone =
    result === "failed" ? "missing" : result === "passed" && current ? "pass" : undefined;
  return (
    <span class="row" title={[command, summary].filter(Boolean).join(": ")}>
      <Badge tone={tone}>
        {words}
        {!current && ", not on these files"}
      </Badge>
    </span>
  );
}

function standing({ merged, ahead, uncommitted, pushed, sessions }: BoardRow): string {
  const parts = [
    ...sessions.map(({ name, state }) => `${name} ${DOING[state]}`),
    merged && `${merged.certain ? "" : "probably "}merged by ${merged.commit.slice(0, 10)}`,
    !merged && ahead > 0 && `${counted(ahead, "commit")} ahead`,
    uncommitted && counted(uncommitted, "uncommitted file"),
    !merged && ahead > 0 && pushed !== null && (pushed ? "pushed" : "not pushed"),
  ];
  return parts.filter(Boolean).join(" · ");
}

export function StateBadge({ row: { state, dismissed } }: { row: BoardRow }): JSX.Element {
  return (
    <Badge tone={dismissed ? undefined : `line-${state}`}>{dismissed ? "dismissed" : state}</Badge>
  );
}

/** What both the row and its drawer say. */
export function Facts({ row }: { row: BoardRow }): JSX.Element {
  const items = row.items.length > 0 ? row.items : row.item ? [row.item] : [];
  return (
    <>
      <div class="row wrap">
        {items.map((item) => (
          <Badge key={item.name} tone={stateOf(item)}>
            {item.name} {stateOf(item)}
          </Badge>
        ))}
        {row.tests && <TestBadge tests={row.tests} />}
        <span class="quiet small">{standing(row)}</span>
      </div>
      {row.unknown.map((reason) => (
        <p key={reason} class="small caution">
          Not known: {reason}
        </p>
      ))}
    </>
  );
}

export function Row({ row, route }: { row: BoardRow; route: Route }): JSX.Element {
  const { task, last_words, conflicts } = row;
  return (
    <div class="line">
      <StateBadge row={row} />
      <div>
        <div class="row">
          <a class="name opener" href={amend(route, { line: lineName(row) })}>
            {row.branch ?? `detached in ${row.worktree?.split("/").at(-1)}`}
          </a>
          <span class="grow clipped">
            <Wording text={task} />
          </span>
          <Ago time={row.updated_at} />
        </div>
        {last_words && (
          <p class="said">
            <Wording text={last_words} />
          </p>
        )}
        <Facts row={row} />
        {conflicts.slice(0, MOST_RIVALS).map((rival) => (
          <p key={lineName(rival)} class="small alarm">
            Conflicts with {lineName(rival)} in{" "}
            <Paths paths={rival.paths} total={rival.paths_total} />
          </p>
        ))}
        {conflicts.length > MOST_RIVALS && (
          <p class="small alarm">and with {conflicts.length - MOST_RIVALS} more</p>
        )}
      </div>
    </div>
  );
}
