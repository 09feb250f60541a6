// Lines of a file in the checkout.
import type { JSX } from "preact";

import { address, useLive } from "./api";
import type { ExcerptRequest as Place } from "./types";

export function placeName({ file, line, line_end }: Place): string {
  return `${file}${line ? `:${line}` : ""}${line_end && line_end !== line ? `-${line_end}` : ""}`;
}

export function Source({ file, line, line_end }: Place): JSX.Element {
  const { data, error } = useLive(address("source", { file, line, line_end }), 10_000);
  const isCited = (number: number): boolean => number >= (line ?? Infinity) && number <= (line_end ?? line ?? 0);
  if (error) return <p class="quiet">{error.message}</p>;
  return (
    <pre class="source" tabIndex={0}>
      {data?.lines.map((text, index) => (
        <div key={index} class={isCited(data.first_line + index) ? "cited" : undefined} data-line={data.first_line + index}>{text}</div>
      ))}
      {Boolean(data?.omitted) && <div class="quiet">{data?.omitted} more lines</div>}
    </pre>
  );
}
