// One area: its notes with the lines that they cite, and its files.
import type { JSX } from "preact";
import { useEffect, useRef } from "preact/hooks";

import { address, useLive } from "../api";
import { Badge, List } from "../parts";
import { amend, type Route } from "../route";
import { placeName, Source } from "../source";
import type { AreaView as Area, RunSummary as Run } from "../types";

const MOST_NOTES = 100;

export function AreaDetail({ run, area, route }: { run: Run; area: Area; route: Route }): JSX.Element {
  const dialog = useRef<HTMLDialogElement>(null);
  useEffect(() => dialog.current?.showModal(), []);
  const query = { run_id: run.key, area_id: area.id };
  const notes = useLive(address("audit/notes", { ...query, limit: MOST_NOTES })).data;
  const files = useLive(address("audit/files", { ...query, limit: 500 }), 10_000).data;
  const close = (): string => (location.hash = amend(route, { area: "", file: "" }));
  return (
    <dialog ref={dialog} class="drawer" onClose={close} aria-label={`Area ${area.id}`}>
      <div class="row">
        <h1>{area.id}</h1>
        <Badge tone={area.status}>{area.status.replace("_", " ")}</Badge>
        <code class="grow">{area.path}</code>
        <button onClick={close}>Close</button>
      </div>
      <List title="Notes" items={notes?.items} empty="There are no notes yet.">
        {({ id, kind, severity, status, freshness, title, claim, evidence, file, line, line_end }) => (
          <>
            <div class="row wrap">
              <Badge tone={severity ?? kind}>{severity ?? kind}</Badge>
              {kind === "finding" && <Badge tone={status}>{status}</Badge>}
              {["changed", "missing"].includes(freshness) && <Badge tone={freshness}>evidence {freshness}</Badge>}
              <strong class="grow">{title}</strong>
              <span class="quiet">{id}</span>
            </div>
            <p class="text">{claim}</p>
            {evidence && <p class="text quiet">{evidence}</p>}
            {file && <code>{placeName({ file, line, line_end })}</code>}
            {file && line && <Source file={file} line={line} line_end={line_end} />}
          </>
        )}
      </List>
      {Boolean(notes?.omitted) && <p class="quiet">{notes?.omitted} older notes are not shown.</p>}
      <List title="Files" items={files?.items} empty="No file lies in this area.">
        {(file) => (
          <>
            <a href={amend(route, { file: file === route.query.file ? "" : file })}><code>{file}</code></a>
            {file === route.query.file && <Source file={file} />}
          </>
        )}
      </List>
      {Boolean(files?.omitted) && <p class="quiet">{files?.omitted} more files are not shown.</p>}
    </dialog>
  );
}
