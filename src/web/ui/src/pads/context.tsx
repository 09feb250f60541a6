// Beside a pad: who works from it, and what the repository knows.
import type { JSX } from "preact";

import { address, useLive } from "../api";
import { FactList } from "../facts/list";
import { Activities, Claims, List } from "../parts";
import type { Reading as Pad, Status } from "../types";

export function Context({ pad, status }: { pad: Pad; status: Status | undefined }): JSX.Element {
  const activity = useLive(address("activity", { pad: pad.key, limit: 6 }));
  const facts = useLive(address("facts", { limit: 8 }), 3_000);
  const attached = status?.scratchpads.find(({ uid }) => uid === pad.uid)?.attached ?? [];
  return (
    <aside class="context" aria-label="Context">
      <List
        title="Attached"
        items={status?.sessions.filter(({ name }) => attached.includes(name))}
        empty="No session is attached."
      >
        {({ name, intent }) => (
          <>
            <span class="name">{name}</span>
            <div class="quiet">{intent}</div>
          </>
        )}
      </List>
      <Claims claims={status?.claims.filter((claim) => claim.scratchpad_key === pad.key)} />
      <FactList title="Facts" facts={facts.data?.items} empty="There are no facts yet." />
      <Activities events={activity.data?.items} />
    </aside>
  );
}
