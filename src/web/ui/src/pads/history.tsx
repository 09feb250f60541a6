// A pad's revisions, with the change that each made.
import type { JSX } from "preact";
import { useState } from "preact/hooks";

import { address, useLive } from "../api";
import { Ago, Diff, List, usePages } from "../parts";
import { amend, type Route } from "../route";
import type { Reading as Pad } from "../types";

export function History({
  pad,
  route,
  onRevert,
}: {
  pad: Pad;
  route: Route;
  onRevert: (commit: string) => void;
}): JSX.Element {
  const [limit, more] = usePages(50);
  const [isWhole, setWhole] = useState(false);
  const { data } = useLive(address("pad/history", { id: pad.key, limit }));
  // After a sync two revisions can share a number, so the commit names one.
  const chosen = data?.items.find(({ commit }) => commit === route.query.history) ?? pad;
  const change = useLive(
    address("pad/diff", { id: pad.key, to: chosen.commit, full: true }),
    60_000,
  ).data;
  const whole = useLive(
    isWhole ? address("pad", { id: pad.key, at: chosen.commit, full: true }) : null,
    60_000,
  ).data;
  return (
    <div class="history">
      <div class="index">
        <List items={data?.items} empty="">
          {({ revision, commit, actor, action, summary, created_at }) => (
            <a
              href={amend(route, { history: commit })}
              aria-current={commit === chosen.commit ? "true" : undefined}
            >
              <span class="row">
                <strong>r{revision}</strong>
                <span class="name grow">{actor}</span>
                <Ago time={created_at} />
              </span>
              <span class="quiet">
                {action}
                {summary && `: ${summary}`}
              </span>
            </a>
          )}
        </List>
        {more(data?.omitted)}
      </div>
      <div>
        <div class="row">
          <div class="segments">
            <button aria-pressed={!isWhole} onClick={() => setWhole(false)}>
              Change
            </button>
            <button aria-pressed={isWhole} onClick={() => setWhole(true)}>
              Whole revision
            </button>
          </div>
          <span class="grow" />
          {pad.state === "active" && chosen.commit !== pad.commit && (
            <button onClick={() => onRevert(chosen.commit)}>Revert to r{chosen.revision}</button>
          )}
        </div>
        {whole && (
          <pre class="diff" tabIndex={0}>
            <div>{whole.content}</div>
          </pre>
        )}
        {!isWhole && change && <Diff text={change.diff || "No change to the text."} />}
      </div>
    </div>
  );
}
