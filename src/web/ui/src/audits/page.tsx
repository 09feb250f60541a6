// Choosing a session or a run, and the grid that shows it.
import type { JSX } from "preact";

import { address, useLive } from "../api";
import { Problem } from "../parts";
import { link, replace, type Route } from "../route";
import { AreaDetail } from "./area";
import { Grid } from "./grid";
import { EmptyState, PreviousRuns, RunPanel, Runs } from "./run";
import { Agents, ChecklistPanel, Timeline } from "./tracks";

export function Audits({ route }: { route: Route }): JSX.Element {
  const sessions = useLive(address("sessions")).data?.items;
  const runs = useLive(address("audits", { limit: 200 })).data?.items;
  const chosen = sessions?.find(({ id }) => id === route.query.session);
  const session = chosen ?? (route.query.run ? undefined : (sessions?.find(({ run_key }) => run_key) ?? sessions?.[0]));
  const key = route.query.run ?? session?.run_key;
  const { data: run, error } = useLive(key ? address("audit", { run_id: key }) : null);
  const isHidden = Boolean(route.query.hidden);
  const area = run?.areas.find(({ id }) => id === route.query.area);
  const audit = (
    <>
      {run && <RunPanel run={run} route={route} />}
      {!key && sessions && <EmptyState session={session} />}
      <PreviousRuns runs={runs?.filter((other) => other.key !== key && session?.earlier_run_keys.includes(other.key))} />
    </>
  );
  return (
    <div class="audits">
      <div class="row bar">
        <label class="row">
          Session
          <select value={session?.id ?? ""} onChange={(event) => (location.hash = link("audits", { session: event.currentTarget.value }))}>
            {!session && <option value="">None</option>}
            {sessions?.map(({ id, name, live }) => <option key={id} value={id}>{name}{live ? "" : " (not live)"}</option>)}
          </select>
        </label>
        <span class="grow" />
        <button onClick={() => replace(route, { hidden: isHidden ? "" : "true" })}>{isHidden ? "Show audit grid" : "Hide audit grid"}</button>
      </div>
      <Problem error={error} />
      <div class="split">
        <aside class="index"><Runs runs={runs} shown={run?.key} /></aside>
        {isHidden ? (
          <div class="column">{audit}</div>
        ) : (
          <Grid panels={{ Checklist: <ChecklistPanel run={run} />, Audit: audit, "Timeline and handoffs": <Timeline run={run} />, Agents: <Agents run={run} sessions={sessions} /> }} />
        )}
      </div>
      {run && area && <AreaDetail run={run} area={area} route={route} />}
    </div>
  );
}
