// The list of pads, beside the open one.
import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";

import { address, POLL_MS, post, useLive } from "../api";
import { Ask, SearchBox } from "../forms";
import { Ago, Badge, List, Problem, usePages } from "../parts";
import { amend, link, replace, type Route } from "../route";
import type { Reading, StateFilter, Status } from "../types";
import { strandedPads } from "./drafts";
import { OpenPad } from "./open-pad";

/** A draft whose pad is closed has no listener, so only looking finds that it is stranded. */
function useStranded(): Reading[] {
  const [, setUids] = useState("");
  useEffect(() => {
    const timer = setInterval(
      () =>
        setUids(
          strandedPads()
            .map(({ uid }) => uid)
            .join(),
        ),
      POLL_MS,
    );
    return () => clearInterval(timer);
  }, []);
  return strandedPads();
}

export function Pads({ route, status }: { route: Route; status: Status | undefined }): JSX.Element {
  const { pad: key, query, state = "active" } = route.query;
  const [limit, more] = usePages(100);
  const [isCreating, setCreating] = useState(false);
  const pads = useLive(address("pads", { query, state: state as StateFilter, limit }));
  const open = useLive(key ? address("pad", { id: key, full: true }) : null, POLL_MS);
  const stranded = useStranded();
  const unlisted = stranded.filter(({ uid }) => pads.data?.items.every((pad) => pad.uid !== uid));
  const create = async (title: string): Promise<void> => {
    location.hash = link("pads", { pad: (await post("pads", { title })).key });
  };
  return (
    <div class="split">
      <aside class="index">
        <SearchBox label="Search pads" route={route} />
        <div class="row">
          <select
            class="grow"
            aria-label="State"
            value={state}
            onChange={(event) => replace(route, { state: event.currentTarget.value })}
          >
            {["Active", "Archived", "Trash", "All"].map((name) => (
              <option key={name} value={name.toLowerCase()}>
                {name}
              </option>
            ))}
          </select>
          <button onClick={() => setCreating(true)}>New pad</button>
        </div>
        {unlisted.map((pad) => (
          <a key={pad.uid} href={amend(route, { pad: pad.key, history: "", section: "" })}>
            <strong>{pad.title}</strong>
            <Badge tone="stale">unsaved draft</Badge>
          </a>
        ))}
        <List items={pads.data?.items} empty="No pad matches.">
          {(pad) => (
            <a
              href={amend(route, { pad: pad.key, history: "", section: "" })}
              aria-current={pad.uid === open.data?.uid ? "true" : undefined}
            >
              <strong>{pad.title}</strong>
              <span class="quiet">
                #{pad.label} · r{pad.revision} · <Ago time={pad.updated_at} />{" "}
                {pad.state !== "active" && <Badge>{pad.state}</Badge>}
                {pad.conflicted && <Badge tone="missing">conflicted</Badge>}
                {stranded.some(({ uid }) => uid === pad.uid) && (
                  <Badge tone="stale">unsaved draft</Badge>
                )}
              </span>
              {pad.snippet && <div class="quiet">{pad.snippet}</div>}
            </a>
          )}
        </List>
        {more(pads.data?.omitted)}
      </aside>
      {open.data ? (
        <OpenPad key={open.data.uid} pad={open.data} route={route} status={status} />
      ) : (
        <div class="blank">
          {key ? (
            <Problem error={open.error} />
          ) : (
            <p class="quiet">Choose a pad, or start a new one.</p>
          )}
        </div>
      )}
      {isCreating && (
        <Ask label="Title" action="Create" onSubmit={create} onClose={() => setCreating(false)} />
      )}
    </div>
  );
}
