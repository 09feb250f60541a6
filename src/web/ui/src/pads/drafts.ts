// This tab's drafts. One that is not saved lives on, and goes on trying, after its pad is closed.
import type { Reading } from "../types";
import { Draft } from "./draft";
import { hasKept } from "./kept";

const drafts = new Map<string, Draft>();

export function draftOf(pad: Reading): Draft {
  const known = drafts.get(pad.uid);
  const draft = known && known.phase !== "saved" ? known : new Draft(pad);
  drafts.set(pad.uid, draft);
  return draft;
}

/** Whether the pad has text that is not on its way to the store, here or in a tab that was closed. */
export function hasStrandedDraft(uid: string): boolean {
  const phase = drafts.get(uid)?.phase ?? "saved";
  return phase === "saved" ? hasKept(uid) : phase === "conflict" || phase === "failed";
}

/** Saves every draft, and returns whether all are likely to arrive. */
function leave(): boolean {
  return [...drafts.values()].map((draft) => draft.leave()).every(Boolean);
}

addEventListener("beforeunload", (event) => leave() || event.preventDefault());
addEventListener("pagehide", leave);
document.addEventListener("visibilitychange", () => document.hidden && leave());
