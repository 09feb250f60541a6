// What needs a person, most pressing first.
import type { JSX } from "preact";

import { address, useLive } from "../api";
import { Standing } from "../facts/list";
import { List, Problem } from "../parts";
import { link } from "../route";
import type { Status } from "../types";
import { ownSide, WorktreeMap } from "./map";
import { Clash, Message, Overlap, Question, Unfinished } from "./needs";

/** Looking at every worktree costs a `git status` in each. */
const LOOK_MS = 4_000;

export function Attention({ status }: { status: Status | undefined }): JSX.Element {
  const attention = useLive(address("attention")).data;
  const worktrees = useLive(address("worktrees"), LOOK_MS).data?.items;
  const { data: collisions, error } = useLive(address("collisions", { all: true }), LOOK_MS);
  const stale = useLive(address("facts", { stale: true, limit: 5 }), LOOK_MS).data;
  const conflicts = collisions?.items.filter(({ kind }) => kind === "conflict") ?? [];
  const rows = [
    ...(attention?.questions ?? []).map((question) => (
      <Question
        key={`${question.session.id} ${question.entry.created_at} ${question.entry.text}`}
        question={question}
      />
    )),
    ...(status?.pings ?? [])
      .filter(({ answered }) => !answered)
      .map((ping) => <Message key={`${ping.from} ${ping.created_at} ${ping.text}`} ping={ping} />),
    ...conflicts.map((collision, place) => (
      <Clash
        key={`clash ${place}`}
        collision={collision}
        own={ownSide(collision, worktrees ?? [])}
      />
    )),
    ...(attention?.overlaps ?? []).map((overlap, place) => (
      <Overlap key={`overlap ${place}`} overlap={overlap} />
    )),
    ...(status?.unfinished ?? []).map((work) => (
      <Unfinished key={`work ${work.name}`} work={work} />
    )),
    ...(stale?.items ?? []).map((fact) => (
      <div key={fact.uid}>
        <a class="text plain" href={link("facts", { fact: fact.key })}>
          <span class="quiet">Fact #{fact.label} may be out of date:</span> {fact.body}
        </a>
        <Standing fact={fact} />
      </div>
    )),
  ];
  // "Nothing" is only said once everything has been looked at.
  const isKnown = attention && status && collisions && stale;
  const leftOut = (attention?.overlaps_omitted ?? 0) + (collisions?.omitted ?? 0);
  return (
    <>
      <List
        title="Needs you"
        items={isKnown || rows.length > 0 ? rows : undefined}
        keyOf={({ key }) => String(key)}
        empty="Nothing is waiting for you."
      >
        {(row) => row}
      </List>
      {Boolean(stale?.omitted) && (
        <a href={link("facts", { stale: "true" })}>{stale?.omitted} more stale facts</a>
      )}
      {leftOut > 0 && <p class="quiet">{leftOut} more overlaps and shared files are left out.</p>}
      <section class="list" aria-label="Worktrees">
        <h2>Worktrees</h2>
        {status && <Problem error={error} />}
        {worktrees && (
          <WorktreeMap
            worktrees={worktrees}
            collisions={collisions?.items ?? []}
            sessions={status?.sessions ?? []}
          />
        )}
        {collisions?.notices
          .filter(({ kind }) => kind === "warning")
          .map(({ text }) => (
            <p key={text} class="quiet">
              {text}
            </p>
          ))}
      </section>
    </>
  );
}
