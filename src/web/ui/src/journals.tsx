// The sessions' journals and their archives.
import type { JSX } from "preact";

import { address, useLive } from "./api";
import { Ago, Badge, List, Problem } from "./parts";
import { link, type Route } from "./route";
import type { JournalRow } from "./types";

export function Journals({ route }: { route: Route }): JSX.Element {
  const active = useLive(address("journals", { limit: 200 })).data?.items;
  const archives = useLive(address("journals", { archives: true, limit: 200 }), 5_000).data?.items;
  const { archive } = route.query;
  const owner = archive ? undefined : (route.query.owner ?? active?.[0]?.owner);
  const { data: journal, error } = useLive(owner ?? archive ? address("journal", { owner, archive, limit: 500 }) : null);
  const row = (item: JournalRow): JSX.Element => (
    <a
      href={link("journals", item.basename ? { archive: item.basename } : { owner: item.owner })}
      aria-current={(item.basename ? item.basename === archive : item.owner === owner) ? "true" : undefined}
    >
      <span class="row">
        <strong class="grow">{item.name}</strong>
        {!item.basename && <Badge tone={item.live ? "current" : "stale"}>{item.live ? "live" : "stale"}</Badge>}
      </span>
      <span class="quiet">{item.entries} {item.entries === 1 ? "entry" : "entries"} · </span>
      {item.last_entry_at && <Ago time={item.last_entry_at} />}
    </a>
  );
  return (
    <div class="split">
      <aside class="index">
        <List title="Journals" items={active} empty="No session has a journal.">{row}</List>
        <List title="Archives" items={archives} empty="There are no archives.">{row}</List>
      </aside>
      <div class="column">
        <Problem error={error} />
        {journal && <h1>{journal.name}</h1>}
        {journal?.stale && <div class="banner warn" role="status">{journal.stale}</div>}
        {journal && (
          <List items={journal.items} empty="This journal is empty.">
            {(entry) => (
              <>
                <div class="row">
                  <Badge tone={entry.category}>{entry.category}</Badge>
                  <span class="name grow">{entry.from && `from ${entry.from}`}</span>
                  <Ago time={entry.created_at} />
                </div>
                <p class="text">{entry.text}</p>
              </>
            )}
          </List>
        )}
      </div>
    </div>
  );
}
