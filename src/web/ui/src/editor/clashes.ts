// The places where their change and mine cannot both stand, and the two ways to bring theirs in.
import { diffArrays } from "diff";

import { type Edit, hunks, isRewording, within } from "./rebase";

export interface Clash {
  /** Where it starts in my text. */
  at: number;
  /** Their lines in place of my versions of those lines. Lines that I added or changed beside them stay. */
  takeTheirs: Edit[];
  keepBoth: Edit[];
}

/** A line, with its line break. */
interface Piece {
  from: number;
  text: string;
}

function linesOf(text: string, start = 0): Piece[] {
  return [...text.matchAll(/[^\n]*\n/g)].map((line) => ({
    from: start + line.index,
    text: line[0],
  }));
}

/** My version of each line of the ancestor that I still have, by where that line starts. */
function versions(ancestor: string, mine: string): Map<number, Piece> {
  const found = new Map<number, Piece>();
  let shift = 0;
  const own = hunks(ancestor, mine);
  const before = linesOf(`${ancestor}\n`);
  for (const line of before) found.set(line.from, line);
  for (const { from, to, insert } of own) {
    const old = before.filter((line) => from <= line.from && line.from < to);
    const fresh = linesOf(insert, from + shift);
    shift += insert.length - (to - from);
    for (const line of before)
      if (line.from >= to) found.set(line.from, { ...line, from: line.from + shift });
    // Lines that resemble nothing pair up in their order.
    let unmatched: Piece[] = [];
    for (const { count, added, removed } of diffArrays(old.slice(), fresh.slice(), {
      comparator: (one, other) => isRewording(one.text, other.text),
    })) {
      const olds = added ? unmatched : old.splice(0, count);
      const news = removed ? [] : fresh.splice(0, count);
      olds.forEach((line, place) => {
        const version = news[place];
        if (version) found.set(line.from, version);
        else found.delete(line.from);
      });
      unmatched = removed ? olds : [];
    }
  }
  return found;
}

/** Those that my text does not hold their side of yet. */
export function clashes(ancestor: string, mine: string, theirs: string): Clash[] {
  const [base, text] = [`${ancestor}\n`, `${mine}\n`];
  const version = versions(ancestor, mine);
  const kept = [...version].toSorted(([one], [other]) => one - other);
  const removal = ({ from, text: line }: Piece): Edit => ({
    from,
    to: from + line.length,
    insert: "",
  });
  return hunks(ancestor, theirs).flatMap(({ from, to, insert }) => {
    const pairs = linesOf(base.slice(from, to), from).flatMap((old) => {
      const own = version.get(old.from);
      return own ? [{ own, isChanged: own.text !== old.text }] : [];
    });
    const above = kept.findLast(([start]) => start < from)?.[1];
    const below = kept.find(([start]) => start >= to)?.[1];
    const start = above ? removal(above).to : 0;
    const isThere = insert
      ? `\n${text.slice(start, below?.from)}`.includes(`\n${insert}`)
      : pairs.length === 0;
    if (isThere) return [];
    const last = pairs.at(-1)?.own;
    const [at, end] = [pairs[0]?.own.from ?? start, last ? removal(last).to : start];
    const result = (gone: typeof pairs, place: number): Edit[] => {
      const edits = [{ from: place, to: place, insert }, ...gone.map(({ own }) => removal(own))];
      const sorted = edits.toSorted((one, other) => one.from - other.from || one.to - other.to);
      const [first, stop] = [sorted[0]?.from ?? place, sorted.at(-1)?.to ?? place];
      const changed = sorted.reduceRight(
        (all, edit) => all.slice(0, edit.from) + edit.insert + all.slice(edit.to),
        text,
      );
      return [
        within(mine, {
          from: first,
          to: stop,
          insert: changed.slice(first, stop + changed.length - text.length),
        }),
      ];
    };
    return [
      {
        at: Math.min(at, mine.length),
        takeTheirs: result(pairs, at),
        keepBoth: result(
          pairs.filter(({ isChanged }) => !isChanged),
          end,
        ),
      },
    ];
  });
}
