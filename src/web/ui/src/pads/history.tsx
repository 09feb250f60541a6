// A pad's revisions, with the change that each made.
import type { JSX } from "preact";
import { useState } from "preact/hooks";

import { address, useLive } from "../api";
import { Ago, Diff, List } from "../parts";
import { amend, type Route } from "../route";
import type { Listing, Pad, Revision } from "../types";

export function History({ pad, route, onRevert }: { pad: Pad; route: Route; onRevert: (to: number) => void }): JSX.Element {
  const [limit, setLimit] = useState(50);
  const { data } = useLive<Listing<Revision>>(address("pad/history", { id: pad.key, limit }));
  const chosen = Number(route.query.history) || pad.revision;
  const change = useLive<{ diff: string; truncated: boolean }>(address("pad/diff", { id: pad.key, to: `r${chosen}` }), 60_000).data;
  return (
    <div class="history">
      <div class="index">
        <List items={data?.items} empty="">
          {({ revision, actor, action, summary, created_at }) => (
            <a href={amend(route, { history: String(revision) })} aria-current={revision === chosen ? "true" : undefined}>
              <span class="row"><strong>r{revision}</strong><span class="name grow">{actor}</span><Ago time={created_at} /></span>
              <span class="quiet">{action}{summary && `: ${summary}`}</span>
            </a>
          )}
        </List>
        {Boolean(data?.omitted) && <button onClick={() => setLimit(limit * 4)}>Show older</button>}
      </div>
      <div>
        {change && <Diff text={change.diff || "No change to the text."} />}
        {change?.truncated && <p class="quiet">The change is longer; padlog pad diff --full shows it all.</p>}
        {pad.state === "active" && chosen !== pad.revision && <button onClick={() => onRevert(chosen)}>Revert to r{chosen}</button>}
      </div>
    </div>
  );
}
