// Lines of a file in the checkout.
import type { JSX } from "preact";
import { useState } from "preact/hooks";

import { address, useLive } from "./api";
import type { Freshness, ExcerptRequest as Place } from "./types";

export function isStale(freshness: Freshness | undefined): boolean {
  return freshness === "changed" || freshness === "missing";
}

export function whyUnplaced(freshness: Freshness): string {
  if (freshness === "uncited")
    return "These lines were never pinned, so none is highlighted. The code may have moved since.";
  return freshness === "missing"
    ? "The cited code is gone from this worktree."
    : "The cited code has changed too much to be found here, so no line is highlighted.";
}

export function placeName({ file, line, line_end }: Place): string {
  return `${file}${line ? `:${line}` : ""}${line_end && line_end !== line ? `-${line_end}` : ""}`;
}

export function Source({
  file,
  line,
  line_end,
  worktree,
  isFound = true,
}: Place & { worktree: string | undefined; isFound?: boolean }): JSX.Element {
  const [from, setFrom] = useState<number>();
  const { data, error } = useLive(
    address("source", { file, line, line_end, from, worktree }),
    10_000,
  );
  const isCited = (number: number): boolean =>
    isFound && number >= (line ?? Infinity) && number <= (line_end ?? line ?? 0);
  if (error) return <p class="quiet">{error.message}</p>;
  return (
    <pre class="source" tabIndex={0}>
      {data?.lines.map((text, index) => (
        <div
          key={index}
          class={isCited(data.first_line + index) ? "cited" : undefined}
          data-line={data.first_line + index}
        >
          {text}
        </div>
      ))}
      {from !== undefined && (
        <button class="more" onClick={() => setFrom(undefined)}>
          Back to the start
        </button>
      )}
      {data && data.omitted > 0 && (
        <button class="more" onClick={() => setFrom(data.first_line + data.lines.length)}>
          Next lines ({data.omitted} left)
        </button>
      )}
    </pre>
  );
}
