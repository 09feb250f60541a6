// The text in the editor, and its way to the store: autosave, others' changes and conflicts.
import { ChangeSet, Text } from "@codemirror/state";

import { ApiError, fitsAfterLeaving, get, post } from "../api";
import { rebase } from "../editor/rebase";
import type { Reading } from "../types";
import { adopt, forget, keep } from "./kept";

/** Long enough that a paragraph is one revision or a few. */
const PAUSE_MS = 1_500;
const LONGEST_UNSAVED_MS = 3_000;
const RETRY_MS = 3_000;
const KEEP_MS = 300;
/** How often one save starts again because someone else wrote first. */
const MOST_ROUNDS = 5;
/** Trying the same text again cannot help with these. */
const LASTING_ERRORS = new Set(["secret", "wrong_state", "too_large"]);

export type Phase = "saved" | "unsaved" | "saving" | "conflict" | "failed";

/** After a sync two revisions can share a number, so the commit names one. */
export type Version = Pick<Reading, "revision" | "commit" | "content">;

export interface Listener {
  /** The phase, the error or the base is new. */
  onState(): void;
  /** The text has changed other than by typing. */
  onText(changes: ChangeSet): void;
}

export class Draft {
  phase: Phase = "saved";
  error: ApiError | undefined;
  doc: Text;
  /** The stored revision that `doc` started from. Unknown until that of a kept draft has been read. */
  base: Version | undefined;
  /** The newest stored revision, while it clashes with `doc`. */
  rival: Version | undefined;
  listener: Listener | undefined;
  private readonly startedFrom: string;
  private readonly timers: { pause?: number; deadline?: number; keep?: number } = {};
  private queue: Promise<void> = Promise.resolve();

  constructor(private readonly pad: Reading) {
    const kept = adopt(pad.uid);
    this.doc = Text.of((kept?.text ?? pad.content).split("\n"));
    this.startedFrom = kept?.commit ?? pad.commit;
    this.base = this.startedFrom === pad.commit ? pad : undefined;
    if (kept) {
      this.phase = "unsaved";
      void this.save();
    }
  }

  edit(doc: Text): void {
    this.doc = doc;
    this.timers.keep ??= setTimeout(() => this.keep(), KEEP_MS);
    if (this.phase === "conflict") return;
    this.saveIn(PAUSE_MS);
    this.timers.deadline ??= setTimeout(() => void this.save(), LONGEST_UNSAVED_MS);
    if (this.phase === "saved") this.enter("unsaved");
  }

  /** Takes in what the store has now. That may also cure a failure, as restoring the pad does. */
  receive(remote: Version): void {
    void this.inTurn(() => {
      if (!this.base || remote.revision <= (this.rival ?? this.base).revision) return;
      this.absorb(this.base, remote);
      if (this.phase === "failed") void this.save();
    });
  }

  /** Saves now, after any save that is under way. */
  save(options: { allow_secret?: true } = {}): Promise<void> {
    clearTimeout(this.timers.pause);
    clearTimeout(this.timers.deadline);
    this.timers.deadline = undefined;
    return this.inTurn(async () => {
      if (this.phase === "saved" || this.phase === "conflict") return;
      try {
        await this.write(options, MOST_ROUNDS);
      } catch (caught) {
        const error = caught as ApiError;
        this.enter("failed", error);
        if (!LASTING_ERRORS.has(error.code)) this.saveIn(RETRY_MS);
      }
    });
  }

  /** The page may be about to go. Returns whether the text is likely to reach the store all the same. */
  leave(): boolean {
    if (this.phase === "saved") return true;
    const isLikely = this.phase === "unsaved" && fitsAfterLeaving(JSON.stringify(this.doc.toString()));
    this.keep();
    void this.save();
    return isLikely;
  }

  /** Brings in the part of `rival` that clashes with nothing, so that only the clashes are left to settle. */
  takeWhatFits(rival: Version): void {
    if (this.base) this.apply(this.base.content, rival.content);
  }

  /** The text now says what should come of `rival` and the draft. */
  settle(rival: Version): Promise<void> {
    [this.base, this.rival] = [rival, undefined];
    this.enter("unsaved");
    return this.save();
  }

  /** Gives up the local text. */
  discardFor(rival: Version): Promise<void> {
    this.apply(this.doc.toString(), rival.content);
    return this.settle(rival);
  }

  private async write(options: { allow_secret?: true }, rounds: number): Promise<void> {
    const id = this.pad.key;
    const base = (this.base ??= await get("pad", { id, at: this.startedFrom, full: true }));
    const sent = this.doc;
    const content = sent.toString();
    if (content === base.content) return this.enter("saved");
    if (this.phase !== "failed") this.enter("saving");
    try {
      const { revision, commit } = await post("pad/replace", { id, text: content, revision: base.commit, allow_empty: true, text_only: true, ...options });
      this.base = { revision, commit, content };
      return this.enter(this.doc === sent ? "saved" : "unsaved");
    } catch (error) {
      if ((error as ApiError).code !== "stale_revision" || rounds === 0) throw error;
    }
    this.absorb(base, await get("pad", { id, full: true }));
    return this.rival ? undefined : this.write(options, rounds - 1);
  }

  private absorb(base: Version, remote: Version): void {
    if (this.rival || rebase(base.content, this.doc.toString(), remote.content).hasClash) {
      this.rival = remote;
      return this.enter("conflict");
    }
    this.apply(base.content, remote.content);
    this.base = remote;
    return this.enter(this.phase, this.error);
  }

  /** Makes the change from `before` to `after` in the text. */
  private apply(before: string, after: string): void {
    const changes = ChangeSet.of(rebase(before, this.doc.toString(), after).edits, this.doc.length, "\n");
    this.doc = changes.apply(this.doc);
    this.listener?.onText(changes);
  }

  private saveIn(delay: number): void {
    clearTimeout(this.timers.pause);
    this.timers.pause = setTimeout(() => void this.save(), delay);
  }

  /** A save and a poll never overlap, so our own write is never taken for another's. */
  private inTurn(job: () => Promise<void> | void): Promise<void> {
    this.queue = this.queue.then(job);
    return this.queue;
  }

  private enter(phase: Phase, error?: ApiError): void {
    [this.phase, this.error] = [phase, error];
    this.keep();
    this.listener?.onState();
  }

  private keep(): void {
    clearTimeout(this.timers.keep);
    this.timers.keep = undefined;
    try {
      if (this.phase === "saved") forget(this.pad.uid);
      else keep(this.pad.uid, { text: this.doc.toString(), commit: this.base?.commit ?? this.startedFrom });
    } catch {
      this.error ??= new ApiError("no_storage", "The browser has no room to keep this draft, so leave this tab open until it is saved.");
    }
  }
}
