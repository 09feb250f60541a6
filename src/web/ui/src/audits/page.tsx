// Choosing a session or a run, and the grid that shows it.
import type { JSX } from "preact";
import { useState } from "preact/hooks";

import { address, useLive } from "../api";
import { Problem, usePages } from "../parts";
import { amend, replace, type Route, usePinned } from "../route";
import { WorktreePicker } from "../worktree-picker";
import { AreaDetail, Findings, Report, RunNotes } from "./drawers";
import { Grid } from "./grid";
import { PreviousRuns, RunPanel, Runs } from "./run";
import { StartRun } from "./start";
import { Agents, ChecklistPanel, Timeline } from "./tracks";

export function Audits({ route }: { route: Route }): JSX.Element {
  const sessions = useLive(address("sessions")).data?.items;
  const [limit, more] = usePages(200);
  const listed = useLive(address("audits", { limit })).data;
  const runs = listed?.items;
  const chosen = sessions?.find(({ id }) => id === route.query.session);
  const session =
    chosen ??
    (route.query.run ? undefined : (sessions?.find(({ run_key }) => run_key) ?? sessions?.[0]));
  usePinned(route, session && !chosen ? { session: session.id } : undefined);
  const key = route.query.run ?? session?.run_key;
  const { data: run, error } = useLive(
    key ? address("audit", { run_id: key, worktree: route.query.worktree }) : null,
  );
  const [isStarting, setStarting] = useState(false);
  const isHidden = Boolean(route.query.hidden);
  const area = run?.areas.find(({ id }) => id === route.query.area);
  const audit = (
    <>
      {run && <RunPanel run={run} route={route} />}
      {!key && sessions && (
        <div class="blank">
          <p>
            <strong>
              {session ? `${session.name} is on no audit run` : "There is no audit run yet"}
            </strong>
          </p>
          <p class="quiet">A run splits the code into areas, and keeps what agents find in each.</p>
          <button class="primary" onClick={() => setStarting(true)}>
            Start a run
          </button>
        </div>
      )}
      <PreviousRuns
        route={route}
        runs={runs?.filter(
          (other) => other.key !== key && session?.earlier_run_keys.includes(other.key),
        )}
      />
    </>
  );
  return (
    <div class="audits">
      <div class="row wrap bar">
        <label class="row">
          Session
          <select
            value={session?.id ?? ""}
            onChange={(event) =>
              (location.hash = amend(route, { session: event.currentTarget.value, run: "" }))
            }
          >
            {!session && <option value="">None</option>}
            {sessions?.map(({ id, name, live }) => (
              <option key={id} value={id}>
                {name}
                {live ? "" : " (not live)"}
              </option>
            ))}
          </select>
        </label>
        <WorktreePicker route={route} />
        <span class="grow" />
        {key && <button onClick={() => setStarting(true)}>New run</button>}
        <button onClick={() => replace(route, { hidden: isHidden ? "" : "true" })}>
          {isHidden ? "Show audit grid" : "Hide audit grid"}
        </button>
      </div>
      <Problem error={error} />
      <div class="split">
        <aside class="index">
          <Runs route={route} runs={runs} shown={run?.key} />
          {more(listed?.omitted)}
        </aside>
        {isHidden ? (
          <div class="column">{audit}</div>
        ) : (
          <Grid
            panels={{
              Checklist: <ChecklistPanel run={run} />,
              Audit: audit,
              "Timeline and handoffs": <Timeline run={run} />,
              Agents: <Agents run={run} sessions={sessions} />,
            }}
          />
        )}
      </div>
      {run && area && <AreaDetail run={run} area={area} route={route} />}
      {run && route.query.view === "findings" && <Findings run={run} route={route} />}
      {run && route.query.view === "whole" && <RunNotes run={run} route={route} />}
      {isStarting && (
        <StartRun session={key ? undefined : session} onClose={() => setStarting(false)} />
      )}
      {run && route.query.view === "report" && <Report run={run} route={route} />}
    </div>
  );
}
