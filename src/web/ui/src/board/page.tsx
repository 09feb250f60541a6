// What needs a person, every line of work, and the order to merge in.
import type { JSX } from "preact";

import { address, useLive } from "../api";
import { FactList } from "../facts/list";
import { Activities, Ago, Claims, counted, List, Problem, usePages, Warnings } from "../parts";
import { amend, link, replace, type Route } from "../route";
import type { Board, PlanSummary, Status, SyncState } from "../types";
import { Line } from "./line";
import { type Alerts, lineName, LOOK_MS, type Needs } from "./needs";
import { NeedsYou } from "./needs-you";
import { Row } from "./row";

const MOST_PADS = 6;
const STATES = ["merged", "done", "taken", "ready", "waiting"] as const;

function Order({ board, route }: { board: Board; route: Route }): JSX.Element {
  const rows = board.items.filter(({ dismissed }) => !dismissed);
  const steps = rows
    .filter(({ merge_order }) => merge_order)
    .toSorted((one, other) => (one.merge_order ?? 0) - (other.merge_order ?? 0));
  const held = rows.filter((row) => row.held);
  return (
    <section class="list order" aria-label="Merge in this order">
      <h2>Merge in this order</h2>
      {steps.length === 0 && <p class="quiet">Nothing is ready to merge.</p>}
      <ol>
        {steps.map((row, place) => (
          <li key={lineName(row)}>
            <a class="name" href={amend(route, { line: lineName(row) })}>
              {board.order[place] ?? lineName(row)}
            </a>
            {row.tests?.result === "failed" && <span class="alarm small"> tests failed</span>}
          </li>
        ))}
      </ol>
      {held.map((row) => (
        <p key={lineName(row)} class="small caution">
          <a class="name" href={amend(route, { line: lineName(row) })}>
            {lineName(row)}
          </a>{" "}
          {row.held}
        </p>
      ))}
      {board.base.length > 0 && (
        <p class="quiet small">
          The base is {board.base.join(" and ")}
          {board.base.length > 1 && ", which have diverged"}.{" "}
          {board.fetched_at ? (
            <>
              The last fetch was <Ago time={board.fetched_at} />.
            </>
          ) : (
            board.has_remote && "No fetch is on record."
          )}
        </p>
      )}
    </section>
  );
}

function Plan({ plan }: { plan: PlanSummary }): JSX.Element {
  const states = STATES.filter((state) => plan[state] > 0);
  return (
    <div class="stack">
      <a href={link("pads", { pad: plan.pad.key })}>{plan.pad.title}</a>
      <div class="progress">
        {states.map((state) => (
          <span key={state} data-tone={state} style={{ flex: plan[state] }} />
        ))}
      </div>
      <span class="quiet small">
        {states.map((state) => `${plan[state]} ${state}`).join(" · ")}
      </span>
      {plan.unplaced.map(({ name, state, by, branch }) => (
        <span key={name} class="small">
          {name} is {state} by {by}
          {branch && ` on ${branch}`}
        </span>
      ))}
    </div>
  );
}

function Sync({
  sync: { remote, synced_at, unsent, failure, hint },
}: {
  sync: SyncState;
}): JSX.Element {
  return (
    <section class="list" aria-label="Sync">
      <h2>Sync</h2>
      <p>
        {synced_at ? (
          <>
            Synced with {remote} <Ago time={synced_at} />
          </>
        ) : (
          `Never synced with ${remote}`
        )}
        {unsent !== null && `, ${unsent > 0 ? counted(unsent, "revision") : "nothing"} unsent`}
      </p>
      {failure && <p class="alarm">{failure}</p>}
      {hint && <p class="quiet small">{hint}</p>}
    </section>
  );
}

interface Props {
  route: Route;
  status: Status | undefined;
  needs: Needs;
  alerts: Alerts;
}

export function BoardPage({ route, status, needs, alerts }: Props): JSX.Element {
  const { all, line } = route.query;
  const whole = useLive(all ? address("board", { all: true }) : null, LOOK_MS);
  const { data: board, error } = whole.data ? whole : needs.board;
  const [limit, more] = usePages(5);
  const activity = useLive(address("activity", { limit })).data;
  const pads = status?.scratchpads ?? [];
  return (
    <div class="cards">
      <div>
        <NeedsYou needs={needs} alerts={alerts} />
        <div class="panel">
          <List
            title="Board"
            items={board?.items}
            keyOf={lineName}
            empty="There is no work on any branch yet."
          >
            {(row) => <Row row={row} route={route} />}
          </List>
          {status && <Problem error={error} />}
          <Warnings notices={board?.notices} />
          {(all ?? Boolean(board?.omitted)) && (
            <button class="more" onClick={() => replace(route, { all: all ? "" : "true" })}>
              {all
                ? "Hide older and dismissed work"
                : `Show older and dismissed work (${board?.omitted})`}
            </button>
          )}
        </div>
      </div>
      <div>
        {board && <Order board={board} route={route} />}
        {Boolean(board?.plans.length) && (
          <List title="Plans" items={board?.plans} empty="">
            {(plan) => <Plan plan={plan} />}
          </List>
        )}
        {status?.sync && <Sync sync={status.sync} />}
        {Boolean(status?.claims.length) && <Claims claims={status?.claims} />}
        <List
          title="Active pads"
          items={status && pads.slice(0, MOST_PADS)}
          empty="There are no active pads."
        >
          {(pad) => (
            <div class="row">
              <a class="grow" href={link("pads", { pad: pad.key })}>
                {pad.title}
              </a>
              <Ago time={pad.updated_at} />
            </div>
          )}
        </List>
        {pads.length > MOST_PADS && (
          <a href={link("pads")}>{counted(pads.length - MOST_PADS, "more pad")}</a>
        )}
        {Boolean(status?.facts.length) && (
          <FactList title="Pinned facts" facts={status?.facts} empty="" />
        )}
        <Activities events={activity?.items} />
        {more(activity?.omitted)}
      </div>
      {line && <Line key={line} name={line} route={route} />}
    </div>
  );
}
