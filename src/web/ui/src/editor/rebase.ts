// Another writer's change, as small edits to a text that has been typed in meanwhile.
import { diff } from "@codemirror/merge";
import { ChangeSet } from "@codemirror/state";
import { diffLines } from "diff";

import { afterFence, openFence } from "./open-fence";

/** Past this, two texts count as one rewritten block. */
const PATIENCE_MS = 500;

export interface Edit {
  from: number;
  to: number;
  insert: string;
}

export interface Rebased {
  /** Their changes that fit, at their places in my text. */
  edits: Edit[];
  /** Some do not fit, because we both changed the same line. */
  hasClash: boolean;
  /** The base with the changes that fit. */
  ancestor: string;
}

/** Whether most of the shorter line's words are in the other. */
export function isRewording(one: string, other: string): boolean {
  const [first = [], second = []] = [one, other].map(
    (text): string[] => text.match(/[\p{L}\p{N}]+/gu) ?? [],
  );
  const shared = first.filter((word) => second.includes(word)).length;
  return one === other || 2 * shared > Math.min(first.length, second.length);
}

/** Each reworded line at the start is a change of its own, so that it clashes with no edit beside it. */
function byLine(base: string, { from, to, insert }: Edit): Edit[] {
  const [old, fresh] = [base.slice(from, to), insert].map((text) => text.split(/(?<=\n)/));
  const edits: Edit[] = [];
  let [start, used] = [from, 0];
  for (const [place, line] of old?.slice(0, -1).entries() ?? []) {
    const version = fresh?.[place];
    if (!version || !isRewording(line, version)) break;
    edits.push({ from: start, to: start + line.length, insert: version });
    [start, used] = [start + line.length, used + version.length];
  }
  return [...edits, { from: start, to, insert: insert.slice(used) }];
}

/** Whole lines of `base` and what stands in their place. */
export function hunks(base: string, next: string): Edit[] {
  // With a line ending on both, adding a line after the last does not count as changing that one.
  const parts = diffLines(`${base}\n`, `${next}\n`, { timeout: PATIENCE_MS });
  if (!parts) return [{ from: 0, to: base.length + 1, insert: `${next}\n` }];
  const found: Edit[] = [];
  let position = 0;
  for (const { value, added, removed } of parts) {
    const end = added ? position : position + value.length;
    const last = found.at(-1);
    const insert = added ? value : "";
    if ((added || removed) && last?.to === position)
      Object.assign(last, { to: end, insert: last.insert + insert });
    else if (added || removed) found.push({ from: position, to: end, insert });
    position = end;
  }
  return found.flatMap((hunk) => byLine(`${base}\n`, hunk));
}

/** Only the characters that differ, so that a cursor in a rewritten line keeps its place. */
function narrowed(text: string, { from, to, insert }: Edit): Edit[] {
  const changes = diff(text.slice(from, to), insert, { timeout: PATIENCE_MS });
  return changes.map(({ fromA, toA, fromB, toB }) => ({
    from: from + fromA,
    to: from + toA,
    insert: insert.slice(fromB, toB),
  }));
}

/** The same edit without the line ending that `hunks` added to the text. */
export function within(text: string, { from, to, insert }: Edit): Edit {
  if (to <= text.length) return { from, to, insert };
  if (from > text.length)
    return { from: text.length, to: text.length, insert: `\n${insert.slice(0, -1)}` };
  return insert === ""
    ? { from: Math.max(from - 1, 0), to: text.length, insert }
    : { from, to: text.length, insert: insert.slice(0, -1) };
}

/** Lines that both of us added at one place are both kept, mine first. */
export function rebase(base: string, mine: string, theirs: string): Rebased {
  const own = hunks(base, mine);
  const moves = ChangeSet.of(own, base.length + 1, "\n");
  const fitting: Edit[] = [];
  const isOwn = (hunk: Edit): boolean =>
    own.some(
      ({ from, to, insert }) => from === hunk.from && to === hunk.to && insert === hunk.insert,
    );
  const all = hunks(base, theirs);
  const agreed = all.filter(
    (hunk) => isOwn(hunk) || own.every(({ from, to }) => hunk.to <= from || to <= hunk.from),
  );
  for (const hunk of agreed.filter((one) => !isOwn(one))) {
    const mapped = moves.mapPos(hunk.from, 1);
    // What they added outside code is no part of a code block that I am still writing.
    const isProse = own.length > 0 && hunk.from === hunk.to && !openFence(base.slice(0, hunk.from));
    const { from, closing } = isProse
      ? afterFence(`${mine}\n`, mapped)
      : { from: mapped, closing: "" };
    const to = from + hunk.to - hunk.from;
    const last = fitting.at(-1);
    if (last?.to === from) Object.assign(last, { to, insert: last.insert + hunk.insert });
    else fitting.push({ from, to, insert: closing + hunk.insert });
  }
  const ancestor = agreed
    .reduceRight(
      (text, { from, to, insert }) => text.slice(0, from) + insert + text.slice(to),
      `${base}\n`,
    )
    .slice(0, -1);
  return {
    edits: fitting.flatMap((hunk) => narrowed(mine, within(mine, hunk))),
    hasClash: agreed.length < all.length,
    ancestor,
  };
}
