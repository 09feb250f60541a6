// The audit quadrant: progress, findings, badges and the inventory.
import type { JSX } from "preact";

import { Ago, Badge, counted, List, usePages } from "../parts";
import { amend, type Route } from "../route";
import type { AreaView, RunSummary as Run, RunStatus } from "../types";

/** What the badges of these warnings mean. */
const WARNINGS: Record<string, string> = {
  needs_set_area: "an area has notes, and nobody has closed it",
  checklist_inventory_mismatch: "items are ticked whose areas are still open",
  narrative_spawn: "a worker was announced, and never wrote anything",
};

export function AreaBadge({
  area: { status, abandoned, changed },
}: {
  area: AreaView;
}): JSX.Element {
  if (abandoned) return <Badge tone="missing">abandoned</Badge>;
  return changed ? (
    <Badge tone="stale">changed since review</Badge>
  ) : (
    <Badge tone={status}>{status.replace("_", " ")}</Badge>
  );
}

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

function shellWord(text: string): string {
  return /^[\w./:-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}

export function RunPanel({ run, route }: { run: RunStatus; route: Route }): JSX.Element {
  const [rows, more] = usePages(200);
  const isMismatched =
    run.checklist_completed === run.checklist_total &&
    run.warnings.some(({ code }) => code === "checklist_inventory_mismatch");
  const counts: [string, string, number, string, string, string][] = [
    ["HIGH", "high", run.findings_open_high, "or BLOCKER, unverified", "BLOCKER,HIGH", "open"],
    ["MED", "medium", run.findings_open_medium, "medium, unverified", "MEDIUM", "open"],
    ["LOW", "low", run.findings_open_low, "minor, unverified", "LOW", "open"],
    [
      "✓HIGH",
      "high",
      run.findings_verified_high,
      "or BLOCKER, verified",
      "BLOCKER,HIGH",
      "verified",
    ],
  ];
  const findings = (status?: string, severity?: string): string =>
    amend(route, { view: "findings", status, severity });
  const changed = run.areas.filter((area) => area.changed).length;
  return (
    <div class="stack">
      <div class="row wrap">
        <h1>{run.label}</h1>
        <span class="quiet">{run.scope}</span>
      </div>
      {!run.inventory_complete && (
        <p class="quiet">
          An agent joins with <code>padlog audit use {shellWord(run.key)}</code>, and takes an area
          with <code>padlog audit next</code>.
        </p>
      )}
      <Progress run={run} />
      {run.checklist_total > 0 && (
        <div class="row wrap">
          Checklist {run.checklist_completed}/{run.checklist_total}
          {isMismatched && <Badge tone="stale">The checklist is ahead of the areas</Badge>}
        </div>
      )}
      <div class="row wrap">
        {counts.map(([label, tone, count, words, severity, status]) => (
          <a key={label} class="count" href={findings(status, severity)}>
            <Badge tone={count > 0 ? tone : undefined}>
              {label} {count}
            </Badge>{" "}
            <span class="quiet">{words}</span>
          </a>
        ))}
      </div>
      <div class="row wrap links">
        <a href={findings("verified")}>verified {run.findings_verified}</a>
        <a href={findings("open")}>open {run.findings_open}</a>
        <a href={findings()}>All findings</a>
        <a href={amend(route, { view: "whole" })}>Notes on the whole run</a>
        <a href={amend(route, { view: "report" })}>Report</a>
      </div>
      <div class="row wrap">
        {run.findings_stale > 0 && (
          <Badge tone="stale">
            {counted(run.findings_stale, "stale finding")}, left out of the report
          </Badge>
        )}
        {changed > 0 && <Badge tone="stale">{counted(changed, "area")} changed since review</Badge>}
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
            {run.areas.slice(0, rows).map((area) => (
              <tr key={area.id}>
                <td>
                  <AreaBadge area={area} />
                </td>
                <td>
                  <a href={amend(route, { area: area.id })}>{area.id}</a>
                </td>
                <td>
                  <a href={amend(route, { area: area.id })} tabIndex={-1}>
                    <code>{area.path}</code>
                  </a>
                </td>
                <td class="number">{area.notes_count}</td>
              </tr>
            ))}
          </tbody>
        </table>
        {more(Math.max(run.areas.length - rows, 0))}
      </details>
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
