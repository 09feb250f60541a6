// One pad: its editor, its controls and its context.
import type { JSX } from "preact";
import { useEffect, useMemo, useReducer, useRef, useState } from "preact/hooks";

import { type ApiError, post } from "../api";
import type { Editor } from "../editor/editor";
import { richEditor } from "../editor/rich";
import { sourceEditor } from "../editor/source";
import { Ask, Badge, Problem } from "../parts";
import { amend, replace, type Route } from "../route";
import type { Reading, State, Status, Transition, Written } from "../types";
import { Conflict } from "./conflict";
import { Context } from "./context";
import { Draft, type Phase } from "./draft";
import { History } from "./history";

/** The rich editor lays out a whole document, and the source editor only what is in view. */
const LARGEST_RICH = 100_000;
const PHASES: Record<Phase, string> = { saved: "Saved", unsaved: "Editing…", saving: "Saving…", conflict: "Autosave paused", failed: "Not saved" };
const MOVES: Record<State, { label: string; action: Transition }> = {
  active: { label: "Archive", action: "archive" },
  archived: { label: "Restore", action: "restore" },
  trash: { label: "Recover", action: "recover" },
};

export function OpenPad({ pad, route, status }: { pad: Reading; route: Route; status: Status | undefined }): JSX.Element {
  const host = useRef<HTMLDivElement>(null);
  const editor = useRef<Editor | undefined>(undefined);
  const [, redraw] = useReducer<number, void>((count) => count + 1, 0);
  const draft = useMemo(() => new Draft(pad, redraw, (text) => editor.current?.show(text)), []);
  const [asking, setAsking] = useState<"rename" | "trash">();
  const [error, setError] = useState<ApiError>();
  const [fellBack, setFellBack] = useState(false);
  const isLarge = useMemo(() => draft.text.length > LARGEST_RICH, []);
  // A collision's markers are only legible as source. Resolving it must not swap the editor mid-word.
  const isSourceOnly = useRef(isLarge);
  isSourceOnly.current ||= pad.conflicted;
  const mode = isSourceOnly.current ? "source" : (route.query.mode ?? "rich");
  const editable = pad.state === "active";
  // Our own writes are known before the next poll brings them.
  const written = useRef(0);
  const newest = (): number => Math.max(pad.revision, draft.base.revision, written.current);
  const latest = useRef(route);
  latest.current = route;

  useEffect(() => draft.receive(pad), [pad, draft.phase]);
  useEffect(() => {
    const parent = host.current?.appendChild(document.createElement("div"));
    if (!parent) return undefined;
    const onEdit = (text: string, faithful: boolean): void => {
      draft.edit(text);
      if (faithful) return;
      setFellBack(true);
      replace(latest.current, { mode: "source" });
    };
    const options = { parent, text: draft.text, editable, onTouch: () => draft.touch(), onEdit, onFailure: () => draft.fail() };
    const opening = Promise.resolve(mode === "rich" ? richEditor(options) : sourceEditor(options));
    void opening.then((opened) => {
      editor.current = opened;
      if (draft.text !== options.text) opened.show(draft.text);
    });
    const flush = (): void => editor.current?.flush();
    addEventListener("pagehide", flush);
    return () => {
      flush();
      removeEventListener("pagehide", flush);
      parent.remove();
      editor.current = undefined;
      void opening.then((opened) => opened.destroy());
    };
  }, [mode, editable]);
  useEffect(() => () => void draft.save(), []);

  /** Saves first, so that the change neither drops the draft nor makes it stale. */
  const change = async (send: (target: { id: string; revision: string }) => Promise<Written>): Promise<void> => {
    editor.current?.flush();
    await draft.save();
    written.current = (await send({ id: pad.key, revision: `r${newest()}` })).revision;
    setError(undefined);
  };
  const toggle = (label: string, isOn: boolean, changes: Route["query"]): JSX.Element => (
    <button aria-pressed={isOn} onClick={() => (location.hash = amend(route, changes))}>{label}</button>
  );
  const { history } = route.query;
  return (
    <>
      <article class="pad">
        <header>
          <div class="row">
            <h1>{pad.title}</h1>
            <span class="quiet">#{pad.label} · r{newest()}</span>
            {!editable && <Badge tone="stale">{pad.state}, read-only</Badge>}
            {pad.conflicted && <Badge tone="bad">conflicted</Badge>}
            <span class="grow" />
            <span role="status" class="quiet" data-phase={draft.phase}>{editable && PHASES[draft.phase]}</span>
          </div>
          <div class="row wrap">
            <div class="segments">
              {!isSourceOnly.current && toggle("Rich", !history && mode === "rich", { mode: "rich", history: "" })}
              {toggle("Source", !history && mode === "source", { mode: "source", history: "" })}
              {toggle("History", Boolean(history), { history: "newest" })}
            </div>
            <span class="grow" />
            {editable && <button onClick={() => setAsking("rename")}>Rename</button>}
            <button onClick={() => void change((target) => post("pad/move", { ...target, action: MOVES[pad.state].action })).catch(setError)}>{MOVES[pad.state].label}</button>
            {pad.state !== "trash" && <button onClick={() => setAsking("trash")}>Trash</button>}
          </div>
        </header>
        <Problem error={error} />
        {draft.phase === "conflict" ? <Conflict draft={draft} pad={pad} /> : <Problem error={draft.error} />}
        {draft.error?.code === "secret" && <button onClick={() => void draft.save({ allow_secret: true })}>It is not a real credential: save it</button>}
        {pad.conflicted && <div class="banner warn">A sync brought a change that collides with one made here. Both versions are below: keep what is right, and take out the <code>sync:</code> markers.</div>}
        {fellBack && mode === "source" && <div class="banner warn">That edit has no exact Markdown form, so here is the source to check.</div>}
        {history && <History pad={pad} route={route} onRevert={(to) => void change((target) => post("pad/revert", { ...target, to })).catch(setError)} />}
        <div class="sheet" ref={host} hidden={Boolean(history)} />
      </article>
      <Context pad={pad} status={status} />
      {asking === "rename" && <Ask label="Title" action="Rename" initial={pad.title} onSubmit={(title) => change((target) => post("pad/rename", { ...target, title, merge: true }))} onClose={() => setAsking(undefined)} />}
      {asking === "trash" && <Ask label="Reason" action="Move to trash" onSubmit={(reason) => change((target) => post("pad/move", { ...target, action: "trash", reason }))} onClose={() => setAsking(undefined)} />}
    </>
  );
}
