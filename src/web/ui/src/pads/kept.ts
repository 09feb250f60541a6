// Unsaved drafts in the browser's storage, which outlives the tab and the server.

export interface Kept {
  /** The pad's key. */
  id: string;
  text: string;
  /** Of the revision that the text started from. */
  commit: string;
  /** That revision's text with another's changes that the draft already holds, if it holds any. */
  partlyMerged: string | undefined;
  /** A text that was sent, and may or may not have been stored. */
  sent: string | undefined;
}

/** Each tab has its own copy, so that none overwrites another's. It holds this lock as long as it lives. */
const TAB = crypto.randomUUID();
void navigator.locks.request(TAB, () => new Promise(() => {}));

/** Throws if the browser has no room. */
export function keep(uid: string, draft: Kept): void {
  localStorage.setItem(`draft:${uid}:${TAB}`, JSON.stringify(draft));
}

export function forget(uid: string): void {
  localStorage.removeItem(`draft:${uid}:${TAB}`);
}

/** Gives each draft whose tab has gone, now or later, to one tab. It is dropped if `adopt` took it. */
export function onOrphan(adopt: (uid: string, draft: Kept) => Promise<boolean>): void {
  const watched = new Set<string>();
  const watch = (key: string | null): void => {
    const [, uid, tab] = /^draft:(.+):(.+)$/.exec(key ?? "") ?? [];
    if (!key || !uid || !tab || watched.has(key)) return;
    watched.add(key);
    void navigator.locks.request(tab, async () => {
      const stored = localStorage.getItem(key);
      if (stored !== null && (await adopt(uid, JSON.parse(stored) as Kept)))
        localStorage.removeItem(key);
    });
  };
  Object.keys(localStorage).forEach(watch);
  addEventListener("storage", ({ key }) => watch(key));
}
