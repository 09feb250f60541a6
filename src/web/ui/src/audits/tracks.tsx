// The three quadrants around the audit.
import type { JSX } from "preact";

import { address, useLive } from "../api";
import { Ago, Badge, List, usePages } from "../parts";
import type { KnownSession, RunStatus } from "../types";

interface Props {
  run: RunStatus | undefined;
}

export function ChecklistPanel({ run }: Props): JSX.Element {
  const checklist = useLive(run ? address("audit/checklist", { run_id: run.key }) : null).data;
  return (
    <List items={run ? checklist?.items : []} empty="There is no checklist.">
      {({ text, done }) => (
        <div class="check" data-done={done}>
          <span class="hidden">{done ? "Done: " : "To do: "}</span>
          {text}
        </div>
      )}
    </List>
  );
}

export function Timeline({ run }: Props): JSX.Element {
  const [limit, more] = usePages(40);
  const handoffs = useLive(run ? address("audit/handoffs", { run_id: run.key, limit }) : null).data;
  const revisions = useLive(run ? address("audit/history", { run_id: run.key, limit }) : null).data;
  const events = [
    ...(handoffs?.items ?? []).map(({ by, created_at, task_id, role, verdict, text }) => ({
      by,
      created_at,
      what: `${role} ${task_id}`,
      verdict,
      text,
    })),
    ...(revisions?.items ?? [])
      .filter(({ action }) => action !== "handoff")
      .map(({ actor, created_at, action, summary }) => ({
        by: actor,
        created_at,
        what: action,
        verdict: null,
        text: summary,
      })),
  ].toSorted((one, other) => Date.parse(other.created_at) - Date.parse(one.created_at));
  return (
    <>
      <List items={events} empty="Nothing has happened yet.">
        {({ by, created_at, what, verdict, text }) => (
          <>
            <div class="row wrap">
              <span class="name">{by}</span>
              <span class="quiet grow">{what}</span>
              {verdict && <Badge tone={verdict}>{verdict.toUpperCase()}</Badge>}
              <Ago time={created_at} />
            </div>
            <p class="text">{text}</p>
          </>
        )}
      </List>
      {more(Math.max(revisions?.omitted ?? 0, handoffs?.omitted ?? 0))}
    </>
  );
}

export function Agents({
  run,
  sessions,
}: Props & { sessions: KnownSession[] | undefined }): JSX.Element {
  const workers = (run?.areas ?? []).flatMap(({ id, worker, status, abandoned }) => {
    const [tone, state] = abandoned
      ? ["missing", "abandoned"]
      : status === "in_progress"
        ? [status, "working"]
        : ["stale", "announced"];
    return worker ? [{ name: worker, about: id, tone, state }] : [];
  });
  const bound = (sessions ?? []).filter((session) => session.run_key === run?.key);
  const leads = bound.map(({ name, intent, live }) => ({
    name,
    about: intent ?? "",
    tone: live ? "done" : "stale",
    state: live ? "live" : "not live",
  }));
  return (
    <List items={[...workers, ...leads]} empty="No agent is on this run.">
      {({ name, about, tone, state }) => (
        <div class="row">
          <span class="name">{name}</span>
          <span class="quiet grow">{about}</span>
          <Badge tone={tone}>{state}</Badge>
        </div>
      )}
    </List>
  );
}
