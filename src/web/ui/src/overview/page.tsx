// What needs a person, and beside it who is working on what.
import type { JSX } from "preact";

import { address, useLive } from "../api";
import { FactList } from "../facts/list";
import { Activities, Ago, Badge, Claims, List, usePages } from "../parts";
import { link } from "../route";
import type { Status } from "../types";
import { Attention } from "./attention";

const MOST_PADS = 8;

export function Overview({ status }: { status: Status | undefined }): JSX.Element {
  const [limit, more] = usePages(8);
  const activity = useLive(address("activity", { limit })).data;
  const pads = status?.scratchpads ?? [];
  return (
    <div class="cards">
      <div>
        <Attention status={status} />
        <Activities events={activity?.items} />
        {more(activity?.omitted)}
      </div>
      <div>
        <List title="Sessions" items={status?.sessions} empty="No agent is working here right now.">
          {(session) => (
            <>
              <div class="row">
                <a class="name" href={link("journals", { owner: session.id })}>
                  {session.name}
                </a>
                <span class="grow" title={session.worktree}>
                  {session.branch && <Badge>{session.branch}</Badge>}
                </span>
                <Ago time={session.last_seen_at} />
              </div>
              {session.intent ?? session.asked ?? <span class="quiet">No task announced</span>}
            </>
          )}
        </List>
        <Claims claims={status?.claims} />
        <List
          title="Active pads"
          items={status && pads.slice(0, MOST_PADS)}
          empty="There are no active pads."
        >
          {(pad) => (
            <div class="row">
              <a class="grow" href={link("pads", { pad: pad.key })}>
                {pad.title}
              </a>
              <span class="name">{pad.attached.join(", ")}</span>
              <Ago time={pad.updated_at} />
            </div>
          )}
        </List>
        {pads.length > MOST_PADS && <a href={link("pads")}>{pads.length - MOST_PADS} more pads</a>}
        <FactList title="Pinned facts" facts={status?.facts} empty="No fact is pinned." />
      </div>
    </div>
  );
}
