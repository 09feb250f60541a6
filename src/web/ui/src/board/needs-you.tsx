// The things that wait for a person, each with what can be done about it.
import type { JSX } from "preact";

import { Standing } from "../facts/list";
import { PingBox } from "../forms";
import { Ago, Badge, counted, List, Words } from "../parts";
import { link } from "../route";
import type { Leftover, OpenPing, OpenQuestion, OverlappingClaims } from "../types";
import { Dismiss } from "./dismiss";
import { type Alerts, lineName, type Need, type Needs } from "./needs";
import { Paths } from "./row";

const MOST_CONFLICTS = 5;

function Question({
  question: { session, live, entry, replies },
}: {
  question: OpenQuestion;
}): JSX.Element {
  return (
    <div class="stack">
      <div class="row wrap">
        <Badge tone={entry.category}>{entry.category}</Badge>
        <a class="name" href={link("", { line: session.branch ?? session.name })}>
          {session.name}
        </a>
        <span class="quiet grow clipped">{session.intent ?? session.asked}</span>
        {!live && <Badge>not live</Badge>}
        <Ago time={entry.created_at} />
      </div>
      <Words text={entry.text} />
      {replies.map(({ text }, place) => (
        <p key={place} class="text quiet">
          You replied: {text.replace(/^Re ".*?": /, "")}
        </p>
      ))}
      <PingBox name={session.name} answers={{ session: session.id, entry }} />
    </div>
  );
}

function Message({ ping }: { ping: OpenPing }): JSX.Element {
  const { from, text, created_at } = ping.entry;
  return (
    <div class="stack">
      <div class="row">
        <Badge tone="handoff">ping</Badge>
        <span class="name grow">{from}</span>
        <Ago time={created_at} />
      </div>
      <Words text={text} />
      <PingBox name={from ?? ping.session} answers={ping} />
    </div>
  );
}

function Overlap({ overlap: { path, claims } }: { overlap: OverlappingClaims }): JSX.Element {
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

function Unfinished({ work }: { work: Leftover }): JSX.Element {
  const { name, intent, entry, files, files_total, handed_off, last_seen_at, takeover } = work;
  return (
    <div class="stack">
      <div class="row wrap">
        <Badge tone="stale">{handed_off ? "handed off" : "unfinished"}</Badge>
        <a class="name" href={link("", { line: work.branch ?? name })}>
          {name}
        </a>
        <span class="grow clipped">{intent ?? work.asked}</span>
        {last_seen_at && <Ago time={last_seen_at} />}
      </div>
      {entry && <Words text={entry.text} />}
      {files_total > 0 && (
        <p class="quiet">
          Not committed: <Paths paths={files} total={files_total} />
        </p>
      )}
      <div class="row wrap">
        <span class="quiet grow">
          An agent takes it over with <code>{takeover}</code>
        </span>
        <Dismiss session={name} />
      </div>
    </div>
  );
}

function show(need: Need): JSX.Element {
  switch (need.kind) {
    case "question":
      return <Question question={need.question} />;
    case "ping":
      return <Message ping={need.ping} />;
    case "overlap":
      return <Overlap overlap={need.overlap} />;
    case "unfinished":
      return <Unfinished work={need.work} />;
    case "conflict":
      return (
        <div class="row wrap">
          <Badge tone="missing">will not merge</Badge>
          <a class="name" href={link("", { line: lineName(need.row) })}>
            {[lineName(need.row), lineName(need.rival)].toSorted().join(" and ")}
          </a>
          <span class="quiet">
            in <Paths paths={need.rival.paths} total={need.rival.paths_total} />
          </span>
        </div>
      );
    case "stale":
      return (
        <>
          <a class="text plain" href={link("facts", { fact: need.fact.key })}>
            <span class="quiet">Fact #{need.fact.label} is stale:</span> {need.fact.body}
          </a>
          <Standing fact={need.fact} />
        </>
      );
  }
}

export function NeedsYou({ needs, alerts }: { needs: Needs; alerts: Alerts }): JSX.Element {
  // Thirty branches that touch one line make hundreds of pairs. The board has them all.
  const surplus = new Set<Need>(
    needs.items.filter(({ kind }) => kind === "conflict").slice(MOST_CONFLICTS),
  );
  const items = needs.items.filter((need) => !surplus.has(need));
  return (
    <div class="panel">
      <label class="row corner quiet">
        <input type="checkbox" checked={alerts.isOn} onChange={() => alerts.toggle()} />
        {alerts.isBlocked ? "Notify me (the browser has blocked it)" : "Notify me"}
      </label>
      <List
        title="Needs you"
        items={needs.isKnown || items.length > 0 ? items : undefined}
        keyOf={({ key }) => key}
        empty="Nothing is waiting for you."
      >
        {show}
      </List>
      {surplus.size > 0 && (
        <p class="quiet">The board shows {counted(surplus.size, "more conflict")}.</p>
      )}
      {needs.overlapsOmitted > 0 && (
        <p class="quiet">{counted(needs.overlapsOmitted, "more overlap")} of claims.</p>
      )}
      {needs.staleOmitted > 0 && (
        <a href={link("facts", { stale: "true" })}>
          {counted(needs.staleOmitted, "more stale fact")}
        </a>
      )}
    </div>
  );
}
