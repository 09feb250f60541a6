// What opens over the grid: an area, all of a run's findings, or its report.
import type { ComponentChildren, JSX } from "preact";

import { address, useLive } from "../api";
import { Modal } from "../forms";
import { Markdown } from "../markdown";
import { Badge, List, Problem, usePages } from "../parts";
import { amend, type Route } from "../route";
import { isStale, placeName, Source } from "../source";
import type { AreaView as Area, ListNotesRequest, NoteView, RunSummary as Run } from "../types";
import { WorktreePicker } from "../worktree-picker";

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
    (location.hash = amend(route, { area: "", file: "", view: "", note: "" }));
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

function Note({ note, worktree }: { note: NoteView; worktree: string | undefined }): JSX.Element {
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
        {kind === "finding" && (
          <Badge tone={status}>{status === "open" ? "open, not verified" : status}</Badge>
        )}
        {isStale(freshness) && <Badge tone={freshness}>evidence {freshness}</Badge>}
        <strong class="grow">{title}</strong>
        <span class="quiet">
          {area_id === "_global" ? "whole run" : area_id} · {id}
        </span>
      </div>
      <p class="text">{claim}</p>
      {evidence && <p class="text quiet">{evidence}</p>}
      {quote && <pre class="quotation">{quote}</pre>}
      {file && <code>{placeName({ file, line, line_end })}</code>}
      {file && line && freshness !== "missing" && (
        <Source file={file} line={line} line_end={line_end} worktree={worktree} />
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
    address("audit/notes", { ...only, run_id: run.key, limit, worktree }),
  );
  return (
    <>
      <Problem error={error} />
      <List title={title} items={data?.items} keyOf={({ uid }) => uid} empty="There are none yet.">
        {(note) => <Note note={note} worktree={worktree} />}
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
        <Badge tone={area.status}>{area.status.replace("_", " ")}</Badge>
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

export function Findings({ run, route }: Props): JSX.Element {
  const { note } = route.query;
  return (
    <Drawer title={`Findings of ${run.label}`} route={route}>
      <Notes run={run} route={route} title="Findings" only={{ kind: "finding", note_id: note }} />
      {note && <a href={amend(route, { note: "" })}>All findings</a>}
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
