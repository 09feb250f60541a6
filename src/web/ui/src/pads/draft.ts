// The text in the editor, and its way to the store: autosave, others' changes and conflicts.
import { ChangeSet, Text } from "@codemirror/state";

import { ApiError, fitsAfterLeaving, get, PERSON, post } from "../api";
import { rebase, type Rebased } from "../editor/rebase";
import type { Reading } from "../types";
import { forget, keep, type Kept } from "./kept";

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

/** The revision that `sent` became although no answer said so, or else `base`. Merging with one's own words would double them. */
export async function landed(
  id: string,
  base: Version,
  sent: string | undefined,
): Promise<Version> {
  if (sent === undefined) return base;
  const { items } = await get("pad/history", { id, limit: 1_000 });
  const next = items.findLast(
    ({ revision, actor, action }) =>
      revision > base.revision && actor === PERSON && action === "replace",
  );
  const stored = next && (await get("pad", { id, at: next.commit, full: true }));
  return stored?.content === sent ? stored : base;
}

export class Draft {
  phase: Phase = "saved";
  error: ApiError | undefined;
  doc: Text;
  /** The stored revision that `doc` started from. */
  base: Version;
  /** The newest stored revision, while it clashes with `doc`. */
  rival: Version | undefined;
  listener: Listener | undefined;
  private partlyMerged: Kept["partlyMerged"];
  private sent: Kept["sent"];
  private readonly timers: { pause?: number; deadline?: number; keep?: number } = {};
  private queue: Promise<void> = Promise.resolve();

  constructor(readonly pad: Reading) {
    this.doc = Text.of(pad.content.split("\n"));
    this.base = pad;
  }

  /** Goes on with another tab's draft. */
  resume(base: Version, { text, partlyMerged }: Kept): void {
    this.apply(this.doc.toString(), text);
    [this.base, this.partlyMerged] = [base, partlyMerged];
    this.enter("unsaved");
    void this.save();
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
      if (remote.revision <= (this.rival ?? this.base).revision) return;
      if (this.sent === undefined) this.absorb(remote);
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
    const isLikely =
      this.phase === "unsaved" && fitsAfterLeaving(JSON.stringify(this.doc.toString()));
    this.keep();
    void this.save();
    return isLikely;
  }

  /** Brings in the part of `rival` that clashes with nothing, so that only the clashes are left to settle. */
  takeWhatFits(rival: Version): void {
    this.partlyMerged = this.apply(this.ancestor(), rival.content).ancestor;
    this.keep();
  }

  /** The text now says what should come of `rival` and the draft. */
  settle(rival: Version): Promise<void> {
    [this.base, this.rival, this.partlyMerged] = [rival, undefined, undefined];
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
    const isInDoubt = this.sent !== undefined;
    if (isInDoubt) [this.base, this.sent] = [await landed(id, this.base, this.sent), undefined];
    const { doc } = this;
    const content = doc.toString();
    if (content === this.base.content) {
      // What was polled meanwhile has been passed over.
      if (isInDoubt) this.receive(await get("pad", { id, full: true }));
      return this.enter(this.doc === doc ? "saved" : "unsaved");
    }
    this.sent = content;
    this.enter(this.phase === "failed" ? "failed" : "saving", this.error);
    try {
      const { revision, commit } = await post("pad/replace", {
        id,
        text: content,
        revision: this.base.commit,
        allow_empty: true,
        text_only: true,
        ...options,
      });
      [this.base, this.sent] = [{ revision, commit, content }, undefined];
      return this.enter(this.doc === doc ? "saved" : "unsaved");
    } catch (caught) {
      const { code } = caught as ApiError;
      if (code === "stale_revision" || LASTING_ERRORS.has(code)) this.sent = undefined;
      if (code !== "stale_revision" || rounds === 0) throw caught;
    }
    this.absorb(await get("pad", { id, full: true }));
    return this.rival ? undefined : this.write(options, rounds - 1);
  }

  /** The text that the draft and the stored one both come from. */
  ancestor(): string {
    return this.partlyMerged ?? this.base.content;
  }

  private absorb(remote: Version): void {
    const rebased = this.rival
      ? undefined
      : rebase(this.ancestor(), this.doc.toString(), remote.content);
    if (!rebased || rebased.hasClash) {
      this.rival = remote;
      return this.enter("conflict");
    }
    this.change(rebased.edits);
    [this.base, this.partlyMerged] = [remote, undefined];
    return this.enter(this.phase, this.error);
  }

  /** Makes the change from `before` to `after` in the text. */
  private apply(before: string, after: string): Rebased {
    const rebased = rebase(before, this.doc.toString(), after);
    this.change(rebased.edits);
    return rebased;
  }

  private change(edits: Rebased["edits"]): void {
    const changes = ChangeSet.of(edits, this.doc.length, "\n");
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
      else
        keep(this.pad.uid, {
          id: this.pad.key,
          text: this.doc.toString(),
          commit: this.base.commit,
          partlyMerged: this.partlyMerged,
          sent: this.sent,
        });
    } catch {
      this.error ??= new ApiError(
        "no_storage",
        "The browser has no room to keep this draft, so leave this tab open until it is saved.",
      );
    }
  }
}
