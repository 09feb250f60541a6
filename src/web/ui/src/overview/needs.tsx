// The kinds of things that wait for a person.
import type { JSX } from "preact";

import { PingBox } from "../forms";
import { Markdown } from "../markdown";
import { Ago, Badge, Diff } from "../parts";
import { link } from "../route";
import type { Collision, Leftover, OpenQuestion, OverlappingClaims, Ping, Side } from "../types";
import { worktreeName } from "../worktree-picker";

export function Question({
  question: { session, live, entry, replies, reply_start },
}: {
  question: OpenQuestion;
}): JSX.Element {
  return (
    <div class="stack">
      <div class="row">
        <Badge tone={entry.category}>{entry.category}</Badge>
        <a class="name" href={link("journals", { owner: session.id })}>
          {session.name}
        </a>
        <span class="quiet grow">{session.intent}</span>
        {!live && <Badge tone="stale">gone quiet</Badge>}
        <Ago time={entry.created_at} />
      </div>
      <Markdown text={entry.text} />
      {replies.map(({ text }, place) => (
        <p key={place} class="text quiet">
          You replied: {text.replace(reply_start, "")}
        </p>
      ))}
      <PingBox name={session.name} action="Reply" start={reply_start} />
    </div>
  );
}

export function Message({ ping: { from, text, created_at } }: { ping: Ping }): JSX.Element {
  return (
    <div class="stack">
      <div class="row">
        <Badge tone="handoff">ping</Badge>
        <span class="name grow">{from}</span>
        <Ago time={created_at} />
      </div>
      <Markdown text={text} />
      {from && <PingBox name={from} action="Reply" />}
    </div>
  );
}

export function Overlap({
  overlap: { path, claims },
}: {
  overlap: OverlappingClaims;
}): JSX.Element {
  return (
    <div class="stack">
      <div class="row">
        <Badge tone="stale">claims overlap</Badge>
        <code>{path}</code>
      </div>
      <div class="sides">
        {claims.map(({ by, pattern, reason }) => (
          <div key={by}>
            <span class="name">{by}</span> holds <code>{pattern}</code>
            <div class="quiet">{reason}</div>
          </div>
        ))}
      </div>
    </div>
  );
}

export function Clash({
  collision,
  own,
}: {
  collision: Collision;
  own: Pick<Side, "branch" | "worktree">;
}): JSX.Element {
  const { path, lines, cause, hunk, own_hunk } = collision;
  const side = (
    { branch, worktree }: typeof own,
    change: string | null | undefined,
  ): JSX.Element => (
    <div class="stack">
      <span class="name">{worktreeName({ branch, path: worktree })}</span>
      {change && <Diff text={change} />}
    </div>
  );
  return (
    <div class="stack">
      <div class="row wrap">
        <Badge tone="missing">will not merge</Badge>
        <code>
          {path}
          {lines[0] && `:${lines[0].from}`}
        </code>
        <span class="quiet">{cause}</span>
      </div>
      <div class="sides">
        {side(own, own_hunk)}
        {side(collision, hunk)}
      </div>
    </div>
  );
}

export function Unfinished({ work }: { work: Leftover }): JSX.Element {
  const { name, intent, entry, files, files_total, handed_off, last_seen_at, takeover } = work;
  return (
    <div class="stack">
      <div class="row">
        <Badge tone="stale">{handed_off ? "handed off" : "unfinished"}</Badge>
        <a class="name" href={link("journals", { owner: name })}>
          {name}
        </a>
        <span class="grow">{intent ?? work.asked}</span>
        {last_seen_at && <Ago time={last_seen_at} />}
      </div>
      {entry && <Markdown text={entry.text} />}
      {files_total > 0 && (
        <p class="quiet">
          Not committed: <code>{files.join(", ")}</code>
          {files_total > files.length && ` and ${files_total - files.length} more`}
        </p>
      )}
      <p class="quiet">
        An agent takes it over with <code>{takeover}</code>
      </p>
    </div>
  );
}
