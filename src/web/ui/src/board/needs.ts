// What needs a person, most pressing first. The frame asks, so that the tab's title counts it on every page.
import { useEffect, useRef, useState } from "preact/hooks";

import { address, type Answer, type Live, POLL_MS, useLive } from "../api";
import type {
  BoardRow,
  FactView,
  Leftover,
  OpenPing,
  OpenQuestion,
  OverlappingClaims,
  Rival,
  Status,
} from "../types";

/** Looking at every worktree costs a `git status` in each. */
export const LOOK_MS = 3_000;
export const HIDDEN_MS = 10_000;
const AWAY_MS = 20_000;
const NOTIFY = "notify";

export type Need = { key: string; summary: string } & (
  | { kind: "question"; question: OpenQuestion }
  | { kind: "ping"; ping: OpenPing }
  | { kind: "conflict"; row: BoardRow; rival: Rival }
  | { kind: "overlap"; overlap: OverlappingClaims }
  | { kind: "unfinished"; work: Leftover }
  | { kind: "stale"; fact: FactView }
);

export interface Needs {
  items: Need[];
  /** "Nothing" is only said once everything has been looked at. */
  isKnown: boolean;
  staleOmitted: number;
  overlapsOmitted: number;
  board: Live<Answer<"GET", "board">>;
}

export function lineName({ branch, worktree }: BoardRow | Rival): string {
  return branch ?? worktree ?? "";
}

/** Between two worktrees, which someone can still steer. Each is on both rows, and counts once. */
function conflictsOn(rows: BoardRow[]): Need[] {
  const found = new Map<string, Need>();
  for (const row of rows.filter(({ worktree }) => worktree)) {
    const isShown = (rival: Rival): boolean =>
      rows.some((other) => other.worktree && lineName(other) === lineName(rival));
    for (const rival of row.conflicts.filter(isShown)) {
      const names = [lineName(row), lineName(rival)].toSorted();
      const key = `conflict ${names.join(" ")}`;
      if (!found.has(key))
        found.set(key, {
          kind: "conflict",
          key,
          summary: `${names.join(" and ")} will not merge`,
          row,
          rival,
        });
    }
  }
  return [...found.values()];
}

export function useNeeds(status: Status | undefined, isOnBoard: boolean): Needs {
  const lookMs = isOnBoard ? LOOK_MS : AWAY_MS;
  const attention = useLive(address("attention"), 2 * POLL_MS, HIDDEN_MS).data;
  const board = useLive(address("board"), lookMs, AWAY_MS);
  const stale = useLive(address("facts", { stale: true, limit: 5 }), lookMs, AWAY_MS).data;
  const items: Need[] = [
    ...(attention?.questions ?? []).map((question): Need => {
      const { session, entry } = question;
      return {
        kind: "question",
        key: `question ${session.id} ${entry.created_at} ${entry.text}`,
        summary: `${session.name}: ${entry.text}`,
        question,
      };
    }),
    ...(attention?.pings ?? []).map((ping): Need => {
      const { from, created_at, text } = ping.entry;
      return {
        kind: "ping",
        key: `ping ${ping.session} ${created_at} ${text}`,
        summary: `${from}: ${text}`,
        ping,
      };
    }),
    ...conflictsOn(board.data?.items ?? []),
    ...(attention?.overlaps ?? []).map((overlap): Need => {
      const claims = overlap.claims.map(({ by, pattern }) => `${by} ${pattern}`).toSorted();
      return {
        kind: "overlap",
        key: `overlap ${claims.join()}`,
        summary: `Claims overlap at ${overlap.path}`,
        overlap,
      };
    }),
    ...(status?.unfinished ?? []).map((work): Need => ({
      kind: "unfinished",
      key: `work ${work.name} ${work.worktree}`,
      summary: `${work.name} has left its work unfinished`,
      work,
    })),
    ...(stale?.items ?? []).map((fact): Need => ({
      kind: "stale",
      key: `fact ${fact.uid}`,
      summary: `Fact #${fact.label} is stale`,
      fact,
    })),
  ];
  return {
    items,
    isKnown: Boolean(attention && status && board.data && stale),
    staleOmitted: stale?.omitted ?? 0,
    overlapsOmitted: attention?.overlaps_omitted ?? 0,
    board,
  };
}

export interface Alerts {
  isOn: boolean;
  isBlocked: boolean;
  toggle(): void;
}

/** Counts the needs in the tab's title, and if asked to, has the browser announce each new one. */
export function useAlerts({ items, isKnown, staleOmitted, overlapsOmitted }: Needs): Alerts {
  const permission = (): string => ("Notification" in window ? Notification.permission : "denied");
  const [choice, setChoice] = useState({ isWanted: localStorage.getItem(NOTIFY) === "true" });
  const isOn = choice.isWanted && permission() === "granted";
  const open = items.filter(
    (need) => need.kind !== "question" || need.question.replies.length === 0,
  );
  const count = open.length + staleOmitted + overlapsOmitted;
  const seen = useRef<Set<string>>(undefined);
  useEffect(() => void (document.title = count > 0 ? `(${count}) padlog` : "padlog"), [count]);
  useEffect(() => {
    if (!isKnown) return;
    const fresh = open.filter(({ key }) => seen.current?.has(key) === false);
    seen.current = new Set(open.map(({ key }) => key));
    if (!isOn || fresh.length === 0) return;
    const body = fresh
      .slice(0, 3)
      .map(({ summary }) => summary.slice(0, 200))
      .join("\n");
    // With a tag, several tabs make one notification.
    new Notification("padlog needs you", { body, tag: fresh[0]?.key }).addEventListener(
      "click",
      () => {
        focus();
        location.hash = "#/";
      },
    );
  });
  const toggle = async (): Promise<void> => {
    if (!isOn && permission() === "default") await Notification.requestPermission();
    localStorage.setItem(NOTIFY, String(!isOn));
    setChoice({ isWanted: !isOn });
  };
  return {
    isOn,
    isBlocked: choice.isWanted && permission() === "denied",
    toggle: () => void toggle(),
  };
}
