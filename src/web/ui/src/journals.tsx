// The sessions' journals and their archives.
import type { JSX } from "preact";
import { useEffect } from "preact/hooks";

import { address, PERSON, useLive } from "./api";
import { PingBox } from "./forms";
import { Ago, Badge, List, Problem, usePages, Words } from "./parts";
import { link, type Route, usePinned } from "./route";
import type { JournalRow } from "./types";

const WHOLE_JOURNAL = 5_000;

/** `entry` is the time of the one to open at. */
function Journal({ owner, archive, entry: sought }: Route["query"]): JSX.Element {
  const [limit, more] = usePages(sought ? WHOLE_JOURNAL : 100);
  const { data: journal, error } = useLive(address("journal", { owner, archive, limit }));
  const isLoaded = journal !== undefined;
  useEffect(
    () => document.querySelector(".sought")?.scrollIntoView({ block: "center" }),
    [isLoaded, sought],
  );
  if (!journal)
    return (
      <div class="column">
        <Problem error={error} />
      </div>
    );
  return (
    <div class="column">
      <div class="row">
        <h1>{journal.name}</h1>
        {journal.archive && <Badge>archived</Badge>}
        {journal.stale && <Badge tone="stale">silent for a while, and may be gone</Badge>}
      </div>
      <PingBox name={journal.name} />
      <List items={journal.items} empty="This journal is empty.">
        {(entry, place) => (
          <div
            class={`${journal.closed.includes(place) ? "closed" : ""} ${entry.created_at === sought ? "sought" : ""}`}
          >
            <div class="row">
              <Badge tone={entry.category}>{entry.from ? "ping" : entry.category}</Badge>
              {journal.closed.includes(place) && <Badge>closed</Badge>}
              <span class="name grow">{entry.from && `from ${entry.from}`}</span>
              <Ago time={entry.created_at} />
            </div>
            <Words text={entry.text} />
          </div>
        )}
      </List>
      {more(journal.omitted)}
    </div>
  );
}

export function Journals({ route }: { route: Route }): JSX.Element {
  const [activeLimit, moreActive] = usePages(100);
  const [archiveLimit, moreArchives] = usePages(50);
  const active = useLive(address("journals", { limit: activeLimit })).data;
  const archives = useLive(
    address("journals", { archives: true, limit: archiveLimit }),
    5_000,
  ).data;
  const { owner, archive, entry } = route.query;
  const agents = active?.items.filter(({ name }) => name !== PERSON);
  const newest = agents?.[0];
  usePinned(route, !owner && !archive && newest ? { owner: newest.owner } : undefined);
  const row = (item: JournalRow): JSX.Element => (
    <a
      href={link("journals", item.basename ? { archive: item.basename } : { owner: item.owner })}
      aria-current={
        (item.basename ? item.basename === archive : item.owner === owner) ? "true" : undefined
      }
    >
      <span class="row">
        <strong class="grow">{item.name}</strong>
        {!item.basename && (
          <Badge tone={item.live ? "current" : undefined}>{item.live ? "live" : "not live"}</Badge>
        )}
      </span>
      <span class="quiet">
        {item.entries} {item.entries === 1 ? "entry" : "entries"} ·{" "}
      </span>
      {item.last_entry_at && <Ago time={item.last_entry_at} />}
    </a>
  );
  return (
    <div class="split">
      <aside class="index">
        <List title="Journals" items={agents} empty="No session has a journal.">
          {row}
        </List>
        {moreActive(active?.omitted)}
        <List title="Archives" items={archives?.items} empty="There are no archives.">
          {row}
        </List>
        {moreArchives(archives?.omitted)}
      </aside>
      {(owner ?? archive) && (
        <Journal
          key={`${owner ?? archive} ${entry}`}
          owner={owner}
          archive={archive}
          entry={entry}
        />
      )}
    </div>
  );
}
