// Small pieces that several pages show.
import type { ComponentChildren, JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";

import type { ApiError } from "./api";
import type { ActivityView as Activity, ClaimView as Claim } from "./types";

export function Ago({ time }: { time: string }): JSX.Element {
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
export function Badge({ tone, children }: { tone?: string; children: ComponentChildren }): JSX.Element {
  return (
    <span class="badge" data-tone={tone?.toLowerCase()}>
      {children}
    </span>
  );
}

export function Problem({ error }: { error?: ApiError }): JSX.Element | null {
  return error ? (
    <div class="banner bad" role="alert">
      <pre>{error.message}</pre>
      <span class="quiet">{error.hint}</span>
    </div>
  ) : null;
}

interface ListProps<T> {
  title?: string;
  items: T[] | undefined;
  empty: string;
  children: (item: T, index: number) => ComponentChildren;
}

export function List<T>({ title, items, empty, children }: ListProps<T>): JSX.Element {
  return (
    <section class="list" aria-label={title}>
      {title && <h2>{title}</h2>}
      {items?.length === 0 && <p class="quiet">{empty}</p>}
      <ul>{items?.map((item, index) => <li key={index}>{children(item, index)}</li>)}</ul>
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
            <span class="quiet grow">{event.kind}</span>
            <Ago time={event.created_at} />
          </div>
          {event.target && <code>{event.target}</code>} {event.summary}
        </>
      )}
    </List>
  );
}

export function Diff({ text }: { text: string }): JSX.Element {
  const tones: Record<string, string> = { "+": "added", "-": "removed", "@": "quiet" };
  const lines = text.replace(/^--- r\d+.*\n\+\+\+ r\d+\n/m, "").trimEnd().split("\n");
  return (
    <pre class="diff" tabIndex={0}>
      {lines.map((line, index) => <div key={index} class={tones[line.charAt(0)]}>{line || " "}</div>)}
    </pre>
  );
}

interface AskProps {
  label: string;
  action: string;
  initial?: string;
  onSubmit: (text: string) => Promise<unknown>;
  onClose: () => void;
}

/** A dialog that asks for one line, and stays open with the error if that is refused. */
export function Ask({ label, action, initial, onSubmit, onClose }: AskProps): JSX.Element {
  const dialog = useRef<HTMLDialogElement>(null);
  const [text, setText] = useState(initial ?? "");
  const [error, setError] = useState<ApiError>();
  useEffect(() => dialog.current?.showModal(), []);
  const submit = (event: Event): void => {
    event.preventDefault();
    onSubmit(text).then(onClose, setError);
  };
  return (
    <dialog ref={dialog} onClose={onClose} aria-label={label}>
      <form onSubmit={submit}>
        <label>
          {label}
          <input required value={text} onInput={(event) => setText(event.currentTarget.value)} />
        </label>
        <Problem error={error} />
        <div class="row end">
          <button type="button" onClick={onClose}>Cancel</button>
          <button class="primary">{action}</button>
        </div>
      </form>
    </dialog>
  );
}
