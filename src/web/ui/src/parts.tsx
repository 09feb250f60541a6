// Small pieces that several pages show.
import type { ComponentChildren, JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";

import type { Action } from "./action";
import type { ApiError } from "./api";
import type { ActivityView as Activity, ClaimView as Claim, Notice } from "./types";

const TICK_MS = 20_000;

export function Ago({ time }: { time: string }): JSX.Element {
  const [, setTick] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => setTick(Date.now()), TICK_MS);
    return () => clearInterval(timer);
  }, []);
  const minutes = Math.floor((Date.now() - Date.parse(time)) / 60_000);
  const hours = Math.floor(minutes / 60);
  const age = hours >= 48 ? `${Math.floor(hours / 24)}d` : hours >= 1 ? `${hours}h` : `${minutes}m`;
  return (
    <time class="quiet" dateTime={time} title={new Date(time).toLocaleString()}>
      {minutes < 1 ? "just now" : `${age} ago`}
    </time>
  );
}

/** `tone` is a word that the stylesheet may have a colour for. */
export function Badge({
  tone,
  children,
}: {
  tone?: string;
  children: ComponentChildren;
}): JSX.Element {
  return (
    <span class="badge" data-tone={tone?.toLowerCase()}>
      {children}
    </span>
  );
}

export function Problem({
  error,
  children,
}: {
  error?: ApiError;
  children?: ComponentChildren;
}): JSX.Element | null {
  return error ? (
    <div class="banner bad" role="alert">
      <pre>{error.message}</pre>
      {children}
    </div>
  ) : null;
}

export function Refusal({ action }: { action: Action }): JSX.Element {
  return (
    <Problem error={action.error}>
      <button type="button" onClick={() => action.dismiss()}>
        Dismiss
      </button>
    </Problem>
  );
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/** What an agent wrote, as it wrote it. As Markdown, `__init__.py` would lose its underscores. */
export function Wording({ text }: { text: string | null }): JSX.Element {
  const parts = text?.split(/(?<!`)`([^`\n]+)`(?!`)/);
  return <>{parts?.map((part, place) => (place % 2 ? <code key={place}>{part}</code> : part))}</>;
}

export function Words({ text }: { text: string }): JSX.Element {
  return (
    <p class="text words">
      <Wording text={text} />
    </p>
  );
}

/** Of what the server says beside an answer, the warnings. */
export function warningsIn(notices: Notice[] = []): string[] {
  return notices.filter(({ kind }) => kind === "warning").map(({ text }) => text);
}

export function Warnings({ notices }: { notices: Notice[] | undefined }): JSX.Element {
  return (
    <>
      {warningsIn(notices).map((text) => (
        <div key={text} class="banner warn" role="status">
          {text}
        </div>
      ))}
    </>
  );
}

interface ListProps<T> {
  title?: string;
  items: T[] | undefined;
  empty: string;
  /** Keeps what was typed into a row with that row when the list changes. */
  keyOf?: (item: T) => string;
  children: (item: T, index: number) => ComponentChildren;
}

export function List<T>({ title, items, empty, keyOf, children }: ListProps<T>): JSX.Element {
  const section = useRef<HTMLElement>(null);
  const shown = useRef<string>(undefined);
  // In a narrow window the list is a strip, and the open item may lie beyond its edge.
  useEffect(() => {
    const open = section.current?.querySelector<HTMLAnchorElement>("a[aria-current]");
    if (open?.href !== shown.current) open?.scrollIntoView({ block: "nearest" });
    shown.current = open?.href;
  });
  return (
    <section ref={section} class="list" aria-label={title}>
      {title && <h2>{title}</h2>}
      {items?.length === 0 && <p class="quiet">{empty}</p>}
      <ul>
        {items?.map((item, index) => (
          <li key={keyOf?.(item) ?? index}>{children(item, index)}</li>
        ))}
      </ul>
    </section>
  );
}

export function Claims({ claims }: { claims: Claim[] | undefined }): JSX.Element {
  return (
    <List title="Claims" items={claims} empty="Nothing is claimed.">
      {(claim) => (
        <>
          <div class="row">
            <code class="grow">{claim.pattern}</code>
            <span class="name">{claim.by}</span>
          </div>
          <div class="quiet">{claim.reason}</div>
        </>
      )}
    </List>
  );
}

export function Activities({ events }: { events: Activity[] | undefined }): JSX.Element {
  return (
    <List title="Recent activity" items={events} empty="Nothing has happened yet.">
      {(event) => (
        <>
          <div class="row">
            <span class="name">{event.by}</span>
            <span class="quiet grow">{event.kind === "done" ? "signed off" : event.kind}</span>
            <Ago time={event.created_at} />
          </div>
          {event.target && <code>{event.target}</code>} <Wording text={event.summary} />
        </>
      )}
    </List>
  );
}

export function Diff({ text }: { text: string }): JSX.Element {
  const tones: Record<string, string> = { "+": "added", "-": "removed", "@": "quiet" };
  const lines = text
    .replace(/^--- r\d+.*\n\+\+\+ r\d+\n/m, "")
    .trimEnd()
    .split("\n");
  return (
    <pre class="diff" tabIndex={0}>
      {lines.map((line, index) => (
        <div key={index} class={tones[line.charAt(0)]}>
          {line || " "}
        </div>
      ))}
    </pre>
  );
}

/** How many items of a list to ask for, and the button that asks for more. */
export function usePages(
  first: number,
): [number, (omitted: number | undefined) => JSX.Element | null] {
  const [limit, setLimit] = useState(first);
  return [
    limit,
    (omitted) =>
      omitted ? (
        <button class="more" onClick={() => setLimit(limit * 4)}>
          Show more ({omitted} left)
        </button>
      ) : null,
  ];
}
