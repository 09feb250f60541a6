// Who is working, where, and on what.
import type { JSX } from "preact";

import { address, useLive } from "./api";
import { FactList } from "./facts";
import { Activities, Ago, Badge, Claims, List } from "./parts";
import { link } from "./route";
import type { Status } from "./types";

export function Overview({ status }: { status: Status | undefined }): JSX.Element {
  const activity = useLive(address("activity", { limit: 14 }));
  return (
    <div class="cards">
      <div>
        <List title="Sessions" items={status?.sessions} empty="No agent is working here right now.">
          {(session) => (
            <>
              <div class="row">
                <a class="name" href={link("journals", { owner: session.id })}>{session.name}</a>
                {session.branch && <Badge>{session.branch}</Badge>}
                <span class="quiet grow" title={session.worktree}>{session.worktree.split("/").at(-1)}</span>
                <Ago time={session.last_seen_at} />
              </div>
              {session.intent ?? <span class="quiet">No task announced</span>}
            </>
          )}
        </List>
        <Claims claims={status?.claims} />
      </div>
      <div>
        <List title="Active pads" items={status?.scratchpads.slice(0, 10)} empty="There are no active pads.">
          {(pad) => (
            <div class="row">
              <a class="grow" href={link("pads", { pad: pad.key })}>{pad.title}</a>
              <span class="name">{pad.attached.join(", ")}</span>
              <Ago time={pad.updated_at} />
            </div>
          )}
        </List>
        <FactList title="Pinned facts" facts={status?.facts} empty="No fact is pinned." />
      </div>
      <div>
        <Activities events={activity.data?.items} />
      </div>
    </div>
  );
}
