// The text in the editor, and its way to the store: autosave, live updates and conflicts.
import { ApiError, get, post } from "../api";
import type { Reading } from "../types";

/** Long enough that a paragraph is one revision or a few. */
const PAUSE_MS = 1_500;
const RETRY_MS = 5_000;

export type Phase = "saved" | "unsaved" | "saving" | "conflict" | "failed";

/** After a sync two revisions can share a number, so the commit names one. */
interface Version {
  revision: number;
  commit: string;
}

interface Kept extends Version {
  text: string;
}

export class Draft {
  phase: Phase = "saved";
  error: ApiError | undefined;
  text: string;
  /** The stored revision that `text` started from. Its content is unknown for a kept draft. */
  base: Version & { content?: string };
  private timer: number | undefined;
  private saving: Promise<void> = Promise.resolve();
  private isTyping = false;
  private readonly storageKey: string;

  /** `onText` is called when the text changes other than by an edit. */
  constructor(
    private readonly pad: Reading,
    private readonly onChange: () => void,
    private readonly onText: (text: string) => void,
  ) {
    this.storageKey = `draft:${pad.uid}`;
    const kept = JSON.parse(sessionStorage.getItem(this.storageKey) ?? localStorage.getItem(this.storageKey) ?? "null") as Kept | null;
    const isUnsaved = kept !== null && kept.text !== pad.content;
    this.text = isUnsaved ? kept.text : pad.content;
    this.base = isUnsaved ? { revision: kept.revision, commit: kept.commit } : pad;
    if (isUnsaved) this.edit(this.text);
    if (isUnsaved) void this.save();
  }

  touch(): void {
    this.isTyping = true;
  }

  edit(text: string): void {
    this.isTyping = false;
    this.text = text;
    clearTimeout(this.timer);
    if (this.phase !== "conflict") this.timer = setTimeout(() => void this.save(), PAUSE_MS);
    this.enter(this.phase === "conflict" ? "conflict" : "unsaved", this.error);
  }

  fail(): void {
    clearTimeout(this.timer);
    this.enter(this.phase === "conflict" ? "conflict" : "failed", new ApiError("no_markdown", "Your last edit has no Markdown form, so it is not saved. Undo it, and make it in Source."));
  }

  /** Takes in what the store has now. With a local edit, the next save finds out instead. */
  receive(remote: Reading): void {
    if (remote.revision > this.base.revision && this.phase === "saved" && !this.isTyping) this.load(remote);
  }

  /** Saves now, after any save that is under way. */
  save(options: { merge?: true; allow_secret?: true } = {}): Promise<void> {
    clearTimeout(this.timer);
    this.saving = this.saving.then(async () => {
      if (this.phase === "saved" || (this.phase === "conflict" && !options.merge)) return;
      const wasConflict = this.phase === "conflict";
      try {
        await this.write(options);
      } catch (caught) {
        const error = caught as ApiError;
        const isConflict = wasConflict || error.code === "stale_revision";
        this.enter(isConflict ? "conflict" : "failed", error.code === "stale_revision" ? undefined : error);
        if (!isConflict && ["offline", "lock_timeout"].includes(error.code)) this.timer = setTimeout(() => void this.save(), RETRY_MS);
      }
    });
    return this.saving;
  }

  /** Gives up the local text. */
  async loadRemote(): Promise<void> {
    this.load(await this.read());
  }

  private async write(options: { merge?: true; allow_secret?: true }): Promise<void> {
    const { text } = this;
    if (text === this.base.content) return this.enter("saved");
    this.enter("saving");
    const written = await post("pad/replace", { id: this.pad.key, text, revision: this.base.commit, allow_empty: true, text_only: true, ...options });
    const isSame = (): boolean => this.text === text && !this.isTyping;
    if (written.merged) {
      const merged = await this.read();
      // What was typed meanwhile still starts from the old base, and needs a merge of its own.
      return isSame() ? this.load(merged) : this.enter("conflict");
    }
    this.base = { revision: written.revision, commit: written.commit, content: text };
    return this.enter(isSame() ? "saved" : "unsaved");
  }

  private read(): Promise<Reading> {
    return get("pad", { id: this.pad.key, full: true });
  }

  private load(remote: Reading): void {
    this.base = remote;
    if (this.text !== remote.content) this.onText(remote.content);
    this.text = remote.content;
    this.enter("saved");
  }

  private enter(phase: Phase, error?: ApiError): void {
    const wasSaved = this.phase === "saved";
    [this.phase, this.error] = [phase, error];
    try {
      if (phase !== "saved") this.keep();
      else if (!wasSaved) this.forget();
    } catch {
      this.error ??= new ApiError("no_storage", "The browser has no room to keep this draft across a reload.");
    }
    this.onChange();
  }

  /** The tab's copy is safe from other tabs, and the browser's copy outlives the tab. */
  private keep(): void {
    const kept = JSON.stringify({ revision: this.base.revision, commit: this.base.commit, text: this.text } satisfies Kept);
    for (const storage of [sessionStorage, localStorage]) storage.setItem(this.storageKey, kept);
  }

  private forget(): void {
    if (localStorage.getItem(this.storageKey) === sessionStorage.getItem(this.storageKey)) localStorage.removeItem(this.storageKey);
    sessionStorage.removeItem(this.storageKey);
  }
}
