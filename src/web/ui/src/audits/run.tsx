// The audit quadrant: progress, findings, badges and the inventory.
import type { JSX } from "preact";
import { useState } from "preact/hooks";

import { useAction } from "../action";
import { post } from "../api";
import { Ago, Badge, List, Problem, usePages } from "../parts";
import { amend, link, type Route } from "../route";
import type { KnownSession, RunSummary as Run, RunStatus } from "../types";

/** What the badges of these warnings mean. */
const WARNINGS: Record<string, string> = {
  needs_set_area: "an area has notes, and nobody has closed it",
  checklist_inventory_mismatch: "items are ticked whose areas are still open",
  narrative_spawn: "a worker was announced, and never wrote anything",
};

function Bar({ run }: { run: Run }): JSX.Element {
  const parts = {
    done: run.areas_done,
    deferred: run.areas_deferred,
    in_progress: run.areas_in_progress,
  };
  return (
    <div
      class="progress"
      role="progressbar"
      aria-label="Areas accounted"
      aria-valuenow={run.areas_accounted}
      aria-valuemax={run.areas_total}
    >
      {Object.entries(parts).map(([tone, count]) => (
        <span
          key={tone}
          data-tone={tone}
          style={{ width: `${(100 * count) / run.areas_total}%` }}
        />
      ))}
    </div>
  );
}

function Progress({ run }: { run: Run }): JSX.Element {
  const percent = Math.min(
    Math.round((100 * run.areas_accounted) / run.areas_total),
    run.inventory_complete ? 100 : 99,
  );
  return (
    <>
      <div class="row wrap">
        <strong class="grow">
          Progress {run.areas_accounted}/{run.areas_total} ({percent}%)
        </strong>
        <span class="quiet">
          done {run.areas_done} · in progress {run.areas_in_progress} · deferred{" "}
          {run.areas_deferred}
        </span>
      </div>
      <Bar run={run} />
      <div class="row wrap">
        <Badge tone={run.report_ready ? "done" : "stale"}>
          {run.report_ready ? "Report ready" : "Report not ready"}
        </Badge>
        {run.inventory_complete && <span>Inventory complete</span>}
        {run.resume_area_id && (
          <span>
            Resume area <code>{run.resume_area_id}</code>
          </span>
        )}
      </div>
    </>
  );
}

export function RunPanel({ run, route }: { run: RunStatus; route: Route }): JSX.Element {
  const [rows, more] = usePages(200);
  const isMismatched =
    run.checklist_completed === run.checklist_total &&
    run.warnings.some(({ code }) => code === "checklist_inventory_mismatch");
  const counts: [string, string, number, string][] = [
    ["HIGH", "high", run.findings_open_high, "serious, unverified"],
    ["MED", "medium", run.findings_open_medium, "medium, unverified"],
    ["LOW", "low", run.findings_open_low, "minor, unverified"],
    ["✓HIGH", "high", run.findings_verified_high, "serious, verified"],
  ];
  return (
    <div class="stack">
      <div class="row wrap">
        <h1>{run.label}</h1>
        <span class="quiet">{run.scope}</span>
      </div>
      <Progress run={run} />
      {run.checklist_total > 0 && (
        <div class="row wrap">
          Checklist {run.checklist_completed}/{run.checklist_total}
          {isMismatched && (
            <Badge tone="stale">Checklist complete but inventory not accounted</Badge>
          )}
        </div>
      )}
      <div class="row wrap">
        {counts.map(([label, tone, count, words]) => (
          <span key={label} class="count">
            <Badge tone={count > 0 ? tone : undefined}>
              {label} {count}
            </Badge>{" "}
            <span class="quiet">{words}</span>
          </span>
        ))}
      </div>
      <div class="row wrap">
        <span>
          verified {run.findings_verified} · open {run.findings_open}
        </span>
        <a href={amend(route, { view: "findings" })}>All findings</a>
        <a href={amend(route, { view: "report" })}>Report</a>
        <span class="grow" />
        {run.workers_active > 0 && (
          <Badge tone="in_progress">
            {run.workers_active} sub-agent{run.workers_active === 1 ? "" : "s"} active
          </Badge>
        )}
        {run.warnings.map(({ code, message }) => (
          <span key={code} class="count">
            <Badge tone="stale">{message.split(":")[0]}</Badge>{" "}
            <span class="quiet">{WARNINGS[code]}</span>
          </span>
        ))}
        {run.uncovered_total > 0 && (
          <Badge tone="stale">{run.uncovered_total} files in no area</Badge>
        )}
      </div>
      <details open>
        <summary>Inventory</summary>
        <table>
          <thead>
            <tr>
              <th>Status</th>
              <th>Area</th>
              <th>Path</th>
              <th class="number">Notes</th>
            </tr>
          </thead>
          <tbody>
            {run.areas.slice(0, rows).map(({ id, path, status, notes_count }) => (
              <tr key={id}>
                <td>
                  <Badge tone={status}>{status.replace("_", " ")}</Badge>
                </td>
                <td>
                  <a href={amend(route, { area: id })}>{id}</a>
                </td>
                <td>
                  <a href={amend(route, { area: id })} tabIndex={-1}>
                    <code>{path}</code>
                  </a>
                </td>
                <td class="number">{notes_count}</td>
              </tr>
            ))}
          </tbody>
        </table>
        {more(Math.max(run.areas.length - rows, 0))}
      </details>
    </div>
  );
}

export function EmptyState({ session }: { session: KnownSession | undefined }): JSX.Element {
  const [isStarted, setStarted] = useState(false);
  const action = useAction(session?.id);
  const init = async (): Promise<void> => {
    const { key } = await post("audits", { session: session?.id, template: "workspace_audit" });
    // The button stays off until the next poll brings the new run.
    setStarted(true);
    if (!session) location.hash = link("audits", { run: key });
  };
  return (
    <div class="blank">
      <p>
        <strong>No scratchpad bound to this session yet</strong>
      </p>
      <p class="quiet">
        A scratchpad is an audit run. It needs <code>scratchpad_init</code>, or the button below.
        {session && (
          <>
            {" "}
            The run will be kept on <code>refs/padlog/audits/{session.id}</code>.
          </>
        )}
      </p>
      <button
        class="primary"
        disabled={action.isBusy || isStarted}
        onClick={() => action.run(init)}
      >
        Init scratchpad
      </button>
      <Problem error={action.error} />
    </div>
  );
}

export function PreviousRuns({
  runs,
  route,
}: {
  runs: Run[] | undefined;
  route: Route;
}): JSX.Element {
  return (
    <>
      {runs?.map((run) => (
        <details key={run.key} class="card">
          <summary>
            Previous audit: {run.label} <Ago time={run.updated_at} />
          </summary>
          <div class="stack">
            <Progress run={run} />
            <a href={amend(route, { run: run.key, session: "" })}>Open this run</a>
          </div>
        </details>
      ))}
    </>
  );
}

export function Runs({
  runs,
  shown,
  route,
}: {
  runs: Run[] | undefined;
  shown: string | undefined;
  route: Route;
}): JSX.Element {
  return (
    <List title="All runs" items={runs} empty="There are no runs.">
      {(run) => (
        <a
          href={amend(route, { run: run.key, session: "" })}
          aria-current={run.key === shown ? "true" : undefined}
        >
          <strong>{run.label}</strong>
          <span class="quiet">
            {run.areas_done} of {run.areas_total} done · <Ago time={run.updated_at} />
          </span>
          <Bar run={run} />
        </a>
      )}
    </List>
  );
}
