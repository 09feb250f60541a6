// One pad: its editor, its controls and its context.
import type { EditorView } from "@codemirror/view";
import type { JSX } from "preact";
import { useEffect, useLayoutEffect, useMemo, useReducer, useRef, useState } from "preact/hooks";

import { useAction } from "../action";
import { address, ApiError, isUnreachable, post, useLive } from "../api";
import { Ask } from "../forms";
import { Badge, Problem, Refusal } from "../parts";
import { amend, type Route } from "../route";
import type { Reading, State, Status, Transition, Written } from "../types";
import { Conflict, Resolver } from "./conflict";
import { Context } from "./context";
import type { Phase, Version } from "./draft";
import { draftOf } from "./drafts";
import { History } from "./history";
import { PlanPicture } from "./plan";
import { Sheet, showChange } from "./sheet";

const PHASES: Record<Phase, string> = {
  saved: "Saved",
  unsaved: "Editing…",
  saving: "Saving…",
  conflict: "Autosave paused",
  failed: "Not saved",
};
const MOVES: Record<State, { label: string; action: Transition }> = {
  active: { label: "Archive", action: "archive" },
  archived: { label: "Restore", action: "restore" },
  trash: { label: "Recover", action: "recover" },
};

function TrashReason({ pad }: { pad: Reading }): JSX.Element | null {
  const trashing = useLive(
    address("pad/history", { id: pad.key, limit: 20 }),
    10_000,
  ).data?.items.find(({ action }) => action === "trash");
  return trashing ? (
    <div class="banner warn">
      <p>
        {trashing.actor} moved this pad to the trash: {trashing.reason}
      </p>
    </div>
  ) : null;
}

export function OpenPad({
  pad,
  route,
  status,
}: {
  pad: Reading;
  route: Route;
  status: Status | undefined;
}): JSX.Element {
  const view = useRef<EditorView>(null);
  const [, redraw] = useReducer<number, void>((count) => count + 1, 0);
  const draft = useMemo(() => draftOf(pad), []);
  const [asking, setAsking] = useState<"rename" | "trash">();
  const [resolving, setResolving] = useState<Version>();
  // A collision's markers are only legible as source. Resolving it must not change the mode mid-word.
  const hadMarkers = useRef(false);
  hadMarkers.current ||= pad.conflicted;
  const mode =
    (route.query.mode ?? (hadMarkers.current ? "source" : "rich")) === "source" ? "source" : "rich";
  const isEditable = pad.state === "active";
  // Our own writes are known before the next poll brings them.
  const written = useRef(0);
  const newest = (): number => Math.max(pad.revision, draft.base.revision, written.current);

  useLayoutEffect(() => {
    draft.listener = {
      onState: redraw,
      onText: (changes) => view.current && showChange(view.current, changes),
    };
    return () => {
      draft.listener = undefined;
      void draft.save();
    };
  }, []);
  useEffect(() => draft.receive(pad), [pad]);

  /** Saves first, so that the change neither strands the draft nor makes it stale. */
  const change = async (
    send: (target: { id: string; revision: string }) => Promise<Written>,
  ): Promise<void> => {
    await draft.save();
    if (isEditable && draft.phase !== "saved")
      throw new ApiError("unsaved", "Your draft is not saved yet. Settle that first.");
    written.current = (await send({ id: pad.key, revision: `r${newest()}` })).revision;
  };
  const action = useAction();
  const hasTasks = /^\s*(?:[-*+]|\d+[.)])\s+\[.\]/m.test(pad.content);
  const items = useLive(hasTasks && isEditable ? address("plan", { pad: pad.key }) : null, 2_000)
    .data?.items;
  const resolve = (rival: Version): void => {
    draft.takeWhatFits(rival);
    setResolving(rival);
  };
  // What is saved is what is shown, so a further write must be shown too.
  useEffect(() => {
    if (resolving && draft.rival && draft.rival.commit !== resolving.commit) resolve(draft.rival);
  });
  const toggle = (label: string, isOn: boolean, changes: Route["query"]): JSX.Element => (
    <button aria-pressed={isOn} onClick={() => (location.hash = amend(route, changes))}>
      {label}
    </button>
  );
  const { history } = route.query;
  const { rival } = draft;
  const move = MOVES[pad.state];
  return (
    <>
      <article class="pad">
        <header>
          <div class="row">
            <h1>{pad.title}</h1>
            <span class="quiet">
              #{pad.label} · r{newest()}
            </span>
            {!isEditable && <Badge tone="stale">{pad.state}, read-only</Badge>}
            {pad.conflicted && <Badge tone="missing">conflicted</Badge>}
            <span class="grow" />
            <span role="status" class="quiet" data-phase={draft.phase}>
              {(isEditable || draft.phase !== "saved") && PHASES[draft.phase]}
            </span>
          </div>
          <div class="row wrap">
            <div class="segments">
              {toggle("Rich", !history && mode === "rich", { mode: "rich", history: "" })}
              {toggle("Source", !history && mode === "source", { mode: "source", history: "" })}
              {toggle("History", Boolean(history), { history: "newest" })}
            </div>
            <span class="grow" />
            {isEditable && <button onClick={() => setAsking("rename")}>Rename</button>}
            <button
              disabled={action.isBusy}
              onClick={() =>
                action.run(() =>
                  change((target) => post("pad/move", { ...target, action: move.action })),
                )
              }
            >
              {move.label}
            </button>
            {pad.state !== "trash" && <button onClick={() => setAsking("trash")}>Trash</button>}
          </div>
        </header>
        <Refusal action={action} />
        {pad.state === "trash" && <TrashReason pad={pad} />}
        {rival && !resolving && (
          <Conflict draft={draft} rival={rival} pad={pad} onResolve={() => resolve(rival)} />
        )}
        <Problem error={isUnreachable(draft.error) ? undefined : draft.error}>
          {draft.error?.code === "secret" && (
            <button onClick={() => void draft.save({ allow_secret: true })}>
              It is not a real credential: save it
            </button>
          )}
          {draft.error?.code === "wrong_state" && (
            <span>Your draft is kept, and is saved once the pad is restored.</span>
          )}
        </Problem>
        {pad.conflicted && (
          <div class="banner warn">
            <p>
              A sync brought a change that collides with one made here. Both versions are below:
              keep what is right, and take out the <code>sync:</code> markers.
            </p>
          </div>
        )}
        {history && (
          <History
            pad={pad}
            route={route}
            onRevert={(to) =>
              action.run(() => change((target) => post("pad/revert", { ...target, to })))
            }
          />
        )}
        {resolving && (
          <Resolver
            key={resolving.commit}
            draft={draft}
            rival={resolving}
            onEdit={(changes) => view.current?.dispatch({ changes, filter: false })}
            onClose={() => setResolving(undefined)}
          />
        )}
        <Sheet
          draft={draft}
          view={view}
          section={route.query.section}
          mode={mode}
          isEditable={isEditable}
          isHidden={Boolean(history ?? resolving)}
          items={items}
        />
        {items
          ?.filter(({ flawed }) => flawed)
          .slice(0, 3)
          .map(({ name, reason }) => (
            <p key={name} class="banner warn" role="status">
              {reason}
            </p>
          ))}
        {items && !history && !resolving && <PlanPicture items={items} />}
      </article>
      {!history && !resolving && <Context pad={pad} status={status} />}
      {asking === "rename" && (
        <Ask
          label="Title"
          action="Rename"
          initial={pad.title}
          onSubmit={(title) =>
            change((target) => post("pad/rename", { ...target, title, merge: true }))
          }
          onClose={() => setAsking(undefined)}
        />
      )}
      {asking === "trash" && (
        <Ask
          label="Reason"
          action="Move to trash"
          onSubmit={(reason) =>
            change((target) => post("pad/move", { ...target, action: "trash", reason }))
          }
          onClose={() => setAsking(undefined)}
        />
      )}
    </>
  );
}
