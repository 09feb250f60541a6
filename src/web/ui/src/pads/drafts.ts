// This tab's drafts. One that is not saved lives on, and goes on trying, after its pad is closed.
import { type ApiError, get, isUnreachable } from "../api";
import type { Reading } from "../types";
import { Draft, landed } from "./draft";
import { type Kept, onOrphan } from "./kept";

const RETRY_MS = 2_000;

const drafts = new Map<string, Draft>();

export function draftOf(pad: Reading): Draft {
  const known = drafts.get(pad.uid);
  const draft = known && (known.phase !== "saved" || known.listener) ? known : new Draft(pad);
  drafts.set(pad.uid, draft);
  return draft;
}

/** The pads with text that is not on its way to the store. */
export function strandedPads(): Reading[] {
  return [...drafts.values()]
    .filter(({ phase }) => phase === "conflict" || phase === "failed")
    .map(({ pad }) => pad);
}

/** Takes up the draft of a tab that has gone, once this tab has no unsaved text of its own in that pad. */
async function adopt(uid: string, kept: Kept): Promise<boolean> {
  try {
    const pad = await get("pad", { id: kept.id, full: true });
    if (pad.uid !== uid) return false;
    const start = await get("pad", { id: kept.id, at: kept.commit, full: true });
    const base = await landed(kept.id, start, kept.sent);
    if (base.content === kept.text) return true;
    const draft = draftOf(pad);
    if (draft.phase === "saved") {
      draft.resume(base, kept);
      return true;
    }
  } catch (error) {
    if (!isUnreachable(error as ApiError)) return false;
  }
  await new Promise((wake) => setTimeout(wake, RETRY_MS));
  return adopt(uid, kept);
}

/** Saves every draft, and returns whether all are likely to arrive. */
function leave(): boolean {
  return [...drafts.values()].map((draft) => draft.leave()).every(Boolean);
}

onOrphan(adopt);
addEventListener("beforeunload", (event) => leave() || event.preventDefault());
addEventListener("pagehide", leave);
document.addEventListener("visibilitychange", () => document.hidden && leave());
