// Unsaved drafts in the browser's storage, which outlives the tab and the server.

export interface Kept {
  text: string;
  /** Of the revision that the text started from. */
  commit: string;
}

/** Each tab has its own copy, so that none overwrites another's. */
const TAB = crypto.randomUUID();

function keysOf(uid: string): string[] {
  return Object.keys(localStorage).filter((key) => key.startsWith(`draft:${uid}`));
}

export function hasKept(uid: string): boolean {
  return keysOf(uid).length > 0;
}

/** Throws if the browser has no room. */
export function keep(uid: string, draft: Kept): void {
  localStorage.setItem(`draft:${uid}:${TAB}`, JSON.stringify(draft));
}

export function forget(uid: string): void {
  localStorage.removeItem(`draft:${uid}:${TAB}`);
}

/** Makes a draft that any tab left this tab's own. */
export function adopt(uid: string): Kept | undefined {
  const [key] = keysOf(uid);
  if (key === undefined) return undefined;
  const draft = JSON.parse(localStorage.getItem(key) ?? "") as Kept;
  localStorage.removeItem(key);
  keep(uid, draft);
  return draft;
}
