// A pad's revisions, with the change that each made.
import type { JSX } from "preact";
import { useState } from "preact/hooks";

import { address, useLive } from "../api";
import { Ago, Diff, List } from "../parts";
import { amend, type Route } from "../route";
import type { Reading as Pad } from "../types";

export function History({ pad, route, onRevert }: { pad: Pad; route: Route; onRevert: (commit: string) => void }): JSX.Element {
  const [limit, setLimit] = useState(50);
  const { data } = useLive(address("pad/history", { id: pad.key, limit }));
  // After a sync two revisions can share a number, so the commit names one.
  const chosen = data?.items.find(({ commit }) => commit === route.query.history) ?? pad;
  const change = useLive(address("pad/diff", { id: pad.key, to: chosen.commit }), 60_000).data;
  return (
    <div class="history">
      <div class="index">
        <List items={data?.items} empty="">
          {({ revision, commit, actor, action, summary, created_at }) => (
            <a href={amend(route, { history: commit })} aria-current={commit === chosen.commit ? "true" : undefined}>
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
        {pad.state === "active" && chosen.commit !== pad.commit && <button onClick={() => onRevert(chosen.commit)}>Revert to r{chosen.revision}</button>}
      </div>
    </div>
  );
}
