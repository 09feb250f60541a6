// All that is known of one line of work.
import type { ComponentChildren, JSX } from "preact";

import { address, useLive } from "../api";
import { FactList } from "../facts/list";
import { Modal, PingBox } from "../forms";
import { Ago, Diff, List, Problem, Warnings, Words, Wording } from "../parts";
import { replace, type Route } from "../route";
import type { BoardRow, Rival, SaidBy, Story, WholeHunk } from "../types";
import { Dismiss } from "./dismiss";
import { lineName, LOOK_MS } from "./needs";
import { Facts, Paths, StateBadge } from "./row";

function Section<T>({
  title,
  items,
  children,
}: {
  title: string;
  items: T[] | undefined;
  children: (item: T) => ComponentChildren;
}): JSX.Element | null {
  return items?.length ? (
    <List title={title} items={items} empty="">
      {children}
    </List>
  ) : null;
}

function said({ by, text, created_at }: SaidBy): JSX.Element {
  return (
    <>
      <div class="row">
        <span class="name grow">{by}</span>
        <Ago time={created_at} />
      </div>
      <Words text={text} />
    </>
  );
}

function StoryOf({ story }: { story: Story }): JSX.Element {
  const parts: [string, string | null | undefined][] = [
    ["Asked", story.task],
    ...story.requests.map(({ text }): [string, string] => ["Also asked", text]),
    ["Approved plan", story.plan],
    ["To do", story.steps.map(({ text, done }) => `${done ? "✓" : "○"} ${text}`).join("\n")],
    ["Summary", story.summary],
    ["Tests", story.tests && [story.tests.command, story.tests.summary].filter(Boolean).join("\n")],
    ["Last words", story.last_words],
    ...story.earlier_words.map(({ text }): [string, string] => ["Said earlier", text]),
  ];
  return (
    <>
      <div class="row">
        <span class="name grow">{story.by}</span>
        <Ago time={story.updated_at} />
      </div>
      <dl>
        {parts.map(
          ([title, text]) =>
            text && (
              <>
                <dt>{title}</dt>
                <dd>
                  <Words text={text} />
                </dd>
              </>
            ),
        )}
      </dl>
    </>
  );
}

function change(base: string, text: string): string {
  const marked = (sign: string, lines: string): string =>
    lines.replaceAll(/[^\n]*\n|[^\n]+$/g, (line) => sign + line.replace(/\n?$/, "\n"));
  return marked("-", base) + marked("+", text);
}

function Hunk({ hunk, names }: { hunk: WholeHunk; names: [string, string] }): JSX.Element {
  const { path, line, cause, base, own, theirs } = hunk;
  return (
    <div class="stack">
      <div class="row wrap">
        <code>
          {path}
          {line && `:${line}`}
        </code>
        <span class="quiet">{cause}</span>
      </div>
      {base !== null && (
        <div class="sides hunks">
          {[own, theirs].map((text, side) => (
            <div key={side} class="stack">
              <span class="name">{names[side]}</span>
              <Diff text={change(base, text ?? "")} />
            </div>
          ))}
        </div>
      )}
    </div>
  );
}

function Conflicts({ row, rival }: { row: BoardRow; rival: Rival }): JSX.Element {
  return (
    <div class="stack">
      <p class="alarm">
        With {lineName(rival)}, in <Paths paths={rival.paths} total={rival.paths_total} />
      </p>
      {rival.hunks?.map((hunk, place) => (
        <Hunk key={place} hunk={hunk} names={[lineName(row), lineName(rival)]} />
      ))}
    </div>
  );
}

export function Line({ name, route }: { name: string; route: Route }): JSX.Element {
  const { data, error } = useLive(address("board", { branch: name }), LOOK_MS);
  const row = data?.items[0];
  const close = (): void => replace(route, { line: "" });
  const agent = row?.sessions.find(({ live }) => live) ?? row?.sessions[0];
  const isMany = (row?.sessions.filter(({ live }) => live).length ?? 0) > 1;
  return (
    <Modal label="Line of work" kind="drawer" onClose={close}>
      <div class="row wrap">
        <h1>{row ? lineName(row) : name}</h1>
        {row && <StateBadge row={row} />}
        <span class="grow" />
        {row && row.state !== "working" && row.state !== "waiting" && (
          <Dismiss branch={lineName(row)} undo={row.dismissed} onDone={close} />
        )}
        <button autofocus onClick={close}>
          Close
        </button>
      </div>
      <Problem error={error} />
      <Warnings notices={data?.notices} />
      {row && (
        <>
          <div class="stack">
            <p class="text lead">
              <Wording text={row.task} />
            </p>
            <Facts row={row} />
            {row.worktree && <code class="quiet">{row.worktree}</code>}
            {row.held && <p class="caution">It {row.held}.</p>}
            {row.takeover && (
              <p class="quiet">
                An agent takes it over with <code>{row.takeover}</code>
              </p>
            )}
            {agent && <PingBox name={isMany && row.branch ? row.branch : agent.name} />}
          </div>
          <Section title="Questions and blockers" items={row.questions}>
            {said}
          </Section>
          <Section title="Conflicts" items={row.conflicts}>
            {(rival) => <Conflicts row={row} rival={rival} />}
          </Section>
          <Section title="Story" items={row.stories}>
            {(story) => <StoryOf story={story} />}
          </Section>
          <Section title="Decisions" items={row.decisions}>
            {said}
          </Section>
          <Section title="Commits" items={row.commits}>
            {(commit) => (
              <>
                <code class="quiet">{commit.slice(0, 10)}</code>
                {commit.slice(10)}
              </>
            )}
          </Section>
          <Section title="Files" items={row.files}>
            {(file) => (
              <>
                <code>{file}</code>
                {row.uncommitted_files?.includes(file) && <span class="quiet"> uncommitted</span>}
              </>
            )}
          </Section>
          {Boolean(row.facts?.length) && (
            <FactList title="Facts about these files" facts={row.facts} empty="" />
          )}
          {data.notices.map(
            ({ kind, text }) =>
              kind !== "warning" && (
                <p key={text} class="quiet">
                  {text}
                </p>
              ),
          )}
        </>
      )}
    </Modal>
  );
}
