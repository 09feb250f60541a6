// What opens over the grid: an area, all of a run's findings, or its report.
import type { ComponentChildren, JSX } from "preact";

import { address, useLive } from "../api";
import { Modal } from "../forms";
import { Markdown } from "../markdown";
import { Badge, List, Problem, usePages } from "../parts";
import { amend, replace, type Route } from "../route";
import { isStale, placeName, Source, whyUnplaced } from "../source";
import type { AreaView as Area, ListNotesRequest, NoteView, RunSummary as Run } from "../types";
import { WorktreePicker } from "../worktree-picker";
import { AreaBadge } from "./run";

interface Props {
  run: Run;
  route: Route;
}

function Drawer({
  title,
  route,
  children,
}: {
  title: string;
  route: Route;
  children: ComponentChildren;
}): JSX.Element {
  const close = (): string =>
    (location.hash = amend(route, {
      area: "",
      file: "",
      view: "",
      note: "",
      severity: "",
      status: "",
    }));
  return (
    <Modal label={title} kind="drawer" onClose={close}>
      <div class="row">
        <h1 class="grow">{title}</h1>
        <WorktreePicker route={route} />
        <button autofocus onClick={close}>
          Close
        </button>
      </div>
      {children}
    </Modal>
  );
}

function Note({ note, route }: { note: NoteView; route: Route }): JSX.Element {
  const {
    id,
    area_id,
    kind,
    severity,
    status,
    freshness,
    title,
    claim,
    evidence,
    quote,
    file,
    line,
    line_end,
  } = note;
  return (
    <div class="stack">
      <div class="row wrap">
        <Badge tone={severity ?? kind}>{severity ?? kind}</Badge>
        {kind === "finding" && !note.superseded_by && (
          <Badge tone={status}>{status === "open" ? "open, not verified" : status}</Badge>
        )}
        {isStale(freshness) && <Badge tone={freshness}>evidence {freshness}</Badge>}
        {note.superseded_by && (
          <a
            class="badge"
            href={amend(route, {
              view: "findings",
              area: "",
              note: note.superseded_by_key ?? note.superseded_by,
            })}
          >
            superseded by {note.superseded_by}
          </a>
        )}
        <strong class="grow">{title}</strong>
        <span class="quiet">
          {area_id === "_global" ? "whole run" : area_id} · {id}
        </span>
      </div>
      <p class="text">{claim}</p>
      {evidence && <p class="text quiet">{evidence}</p>}
      {quote && <pre class="quotation">{quote}</pre>}
      {file && <code>{placeName({ file, line, line_end })}</code>}
      {file && line && !note.placed && <p class="quiet">{whyUnplaced(freshness)}</p>}
      {file && line && freshness !== "missing" && (
        <Source
          file={file}
          line={line}
          line_end={line_end}
          worktree={route.query.worktree}
          isFound={note.placed}
        />
      )}
    </div>
  );
}

function Notes({
  run,
  route,
  title,
  only,
}: Props & { title: string; only: ListNotesRequest }): JSX.Element {
  const { worktree } = route.query;
  const [limit, more] = usePages(50);
  const { data, error } = useLive(
    address("audit/notes", { ...only, run_id: run.key, worst_first: true, limit, worktree }),
  );
  return (
    <>
      <Problem error={error} />
      <List title={title} items={data?.items} keyOf={({ uid }) => uid} empty="There are none.">
        {(note) => <Note note={note} route={route} />}
      </List>
      {more(data?.omitted)}
    </>
  );
}

export function AreaDetail({ run, area, route }: Props & { area: Area }): JSX.Element {
  const { worktree, file: shown } = route.query;
  const [limit, more] = usePages(200);
  const files = useLive(
    address("audit/files", { run_id: run.key, area_id: area.id, limit, worktree }),
    10_000,
  ).data;
  return (
    <Drawer title={`Area ${area.id}`} route={route}>
      <div class="row">
        <AreaBadge area={area} />
        <code>{area.path}</code>
      </div>
      <Notes run={run} route={route} title="Notes" only={{ area_id: area.id }} />
      <List title="Files" items={files?.items} empty="No file lies in this area.">
        {(file) => (
          <>
            <a href={amend(route, { file: file === shown ? "" : file })}>
              <code>{file}</code>
            </a>
            {file === shown && <Source file={file} worktree={worktree} />}
          </>
        )}
      </List>
      {more(files?.omitted)}
    </Drawer>
  );
}

const SEVERITIES = {
  "": "Any severity",
  BLOCKER: "BLOCKER",
  "BLOCKER,HIGH": "HIGH or worse",
  MEDIUM: "MEDIUM",
  LOW: "LOW",
};
const STATUSES = { "": "Any status", open: "Open", verified: "Verified" };

export function Findings({ run, route }: Props): JSX.Element {
  const { note, severity, status } = route.query;
  const filter = (name: string, label: string, options: Record<string, string>): JSX.Element => (
    <select
      aria-label={label}
      value={route.query[name] ?? ""}
      onChange={(event) => replace(route, { [name]: event.currentTarget.value })}
    >
      {Object.entries(options).map(([value, words]) => (
        <option key={value} value={value}>
          {words}
        </option>
      ))}
    </select>
  );
  const wanted = { kind: "finding", severity: severity?.split(","), status } as ListNotesRequest;
  return (
    <Drawer title={`Findings of ${run.label}`} route={route}>
      {note ? (
        <a href={amend(route, { note: "" })}>All findings</a>
      ) : (
        <div class="row">
          {filter("severity", "Severity", SEVERITIES)}
          {filter("status", "Status", STATUSES)}
        </div>
      )}
      <Notes run={run} route={route} title="Findings" only={note ? { note_id: note } : wanted} />
    </Drawer>
  );
}

export function RunNotes({ run, route }: Props): JSX.Element {
  return (
    <Drawer title={`The whole of ${run.label}`} route={route}>
      <Notes run={run} route={route} title="Notes" only={{ area_id: "_global" }} />
    </Drawer>
  );
}

export function Report({ run, route }: Props): JSX.Element {
  const { data, error } = useLive(
    address("audit/report", { run_id: run.key, partial: true, worktree: route.query.worktree }),
    5_000,
  );
  return (
    <Drawer title="Report" route={route}>
      <Problem error={error} />
      {data && <Markdown text={data.markdown} />}
    </Drawer>
  );
}
