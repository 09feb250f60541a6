// One fact: the code that it cites, what became of that, and its history.
import type { JSX } from "preact";
import { useState } from "preact/hooks";

import { useAction } from "../action";
import { address, post, useLive } from "../api";
import { Ask, Modal } from "../forms";
import { Ago, Badge, Diff, List, Problem, Refusal } from "../parts";
import { replace, type Route } from "../route";
import { isStale, placeName, Source, whyUnplaced } from "../source";
import type { Checked } from "../types";
import { WorktreePicker } from "../worktree-picker";
import { FactForm, listed } from "./form";
import { Standing } from "./list";

function Citation({
  cited,
  worktree,
}: {
  cited: Checked;
  worktree: string | undefined;
}): JSX.Element {
  return (
    <div class="stack">
      <div class="row wrap">
        <code>{placeName(cited)}</code>
        <Badge tone={cited.freshness}>{cited.freshness}</Badge>
        {cited.moved_from_file && <span class="quiet">moved from {cited.moved_from_file}</span>}
      </div>
      {cited.diff && <Diff text={cited.diff.replace(/^@@.*\n/, "").replaceAll(/^@@.*/gm, "…")} />}
      {!cited.placed && <p class="quiet">{whyUnplaced(cited.freshness)}</p>}
      {cited.placed && (
        <Source file={cited.file} line={cited.line} line_end={cited.line_end} worktree={worktree} />
      )}
    </div>
  );
}

export function FactDetail({ id, route }: { id: string; route: Route }): JSX.Element {
  const { worktree } = route.query;
  const { data: fact, error } = useLive(address("fact", { id, worktree }));
  const [asking, setAsking] = useState<"correction" | "reason" | "place">();
  const action = useAction();
  const close = (): void => replace(route, { fact: "" });
  const stopAsking = (): void => setAsking(undefined);
  const confirm = (cite: string[]): Promise<unknown> =>
    post("fact/confirm", { id, cite, worktree });
  const isPlaced = fact?.citations.every(({ placed }) => placed);
  return (
    <>
      <Modal label="Fact" kind="drawer" onClose={close}>
        <div class="row">
          <h1 class="grow">Fact #{fact?.label}</h1>
          <WorktreePicker route={route} />
          <button autofocus onClick={close}>
            Close
          </button>
        </div>
        <Problem error={error} />
        <Refusal action={action} />
        {fact && (
          <>
            <p class="text lead">{fact.body}</p>
            <Standing fact={fact} />
            {!fact.retired && !fact.superseded && (
              <div class="row">
                {isStale(fact.freshness) && (
                  <button
                    class="primary"
                    disabled={action.isBusy}
                    onClick={() => (isPlaced ? action.run(() => confirm([])) : setAsking("place"))}
                  >
                    It still holds
                  </button>
                )}
                <button onClick={() => setAsking("correction")}>Correct</button>
                <button onClick={() => setAsking("reason")}>Retire</button>
              </div>
            )}
            <List title="Cited code" items={fact.citations} empty="It cites no code.">
              {(cited) => <Citation cited={cited} worktree={worktree} />}
            </List>
            <List title="History" items={fact.history} empty="">
              {({ event, by, created_at, detail }) => (
                <>
                  <div class="row">
                    <span class="name">{by}</span>
                    <span class="quiet grow">{event}</span>
                    <Ago time={created_at} />
                  </div>
                  <p class="text quiet">{detail}</p>
                </>
              )}
            </List>
          </>
        )}
      </Modal>
      {asking === "correction" && <FactForm old={fact} route={route} onClose={stopAsking} />}
      {asking === "reason" && (
        <Ask
          label="Why it no longer holds"
          action="Retire"
          onSubmit={(reason) => post("fact/forget", { id, reason })}
          onClose={stopAsking}
        />
      )}
      {asking === "place" && (
        <Ask
          label="Where the code is now, as FILE:FROM-TO"
          action="Confirm"
          onSubmit={(places) => confirm(listed(places))}
          onClose={stopAsking}
        />
      )}
    </>
  );
}
