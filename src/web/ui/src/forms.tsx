// Dialogs and boxes that take what a person types.
import type { ComponentChildren, JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";

import { useAction } from "./action";
import { post } from "./api";
import { Refusal, warningsIn } from "./parts";
import { replace, type Route } from "./route";
import { announce } from "./toast";
import type { OpenPing } from "./types";

interface ModalProps {
  label: string;
  kind?: "drawer" | "search";
  onClose: () => void;
  children: ComponentChildren;
}

export function Modal({ label, kind, onClose, children }: ModalProps): JSX.Element {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const element = dialog.current;
    element?.showModal();
    // Closing gives the focus back to where it was.
    return () => element?.close();
  }, []);
  return (
    <dialog
      ref={dialog}
      class={kind}
      aria-label={label}
      closedby={kind && "any"}
      onCancel={onClose}
    >
      {children}
    </dialog>
  );
}

interface FormProps {
  label: string;
  action: string;
  onSubmit: (field: (name: string) => string) => Promise<unknown>;
  onClose: () => void;
  children: ComponentChildren;
}

/** It stays open, with the error and all that was typed, if its write is refused. */
export function FormDialog({
  label,
  action: verb,
  onSubmit,
  onClose,
  children,
}: FormProps): JSX.Element {
  const action = useAction();
  const submit = (event: SubmitEvent & { currentTarget: HTMLFormElement }): void => {
    event.preventDefault();
    const fields = new FormData(event.currentTarget);
    action.run(() => onSubmit((name) => String(fields.get(name) ?? "")).then(onClose));
  };
  return (
    <Modal label={label} onClose={onClose}>
      <form onSubmit={submit}>
        {children}
        <Refusal action={action} />
        <div class="row end">
          <button type="button" onClick={onClose}>
            Cancel
          </button>
          <button class="primary" disabled={action.isBusy}>
            {verb}
          </button>
        </div>
      </form>
    </Modal>
  );
}

type AskProps = Pick<FormProps, "label" | "action" | "onClose"> & {
  initial?: string;
  onSubmit: (text: string) => Promise<unknown>;
};

/** Asks for one line. */
export function Ask({ initial, onSubmit, ...form }: AskProps): JSX.Element {
  return (
    <FormDialog {...form} onSubmit={(field) => onSubmit(field("line"))}>
      <label>
        {form.label}
        <input name="line" required autocomplete="off" defaultValue={initial} />
      </label>
    </FormDialog>
  );
}

/** Its text is the `query` of the address, also when a link changes that. */
export function SearchBox({ label, route }: { label: string; route: Route }): JSX.Element {
  const input = useRef<HTMLInputElement>(null);
  const { query = "" } = route.query;
  useLayoutEffect(() => {
    // While someone types, the address trails behind the box.
    if (input.current && (query === "" || document.activeElement !== input.current))
      input.current.value = query;
  }, [query]);
  return (
    <input
      ref={input}
      type="search"
      aria-label={label}
      placeholder={label}
      onInput={(event) => replace(route, { query: event.currentTarget.value })}
    />
  );
}

/** What was typed into each box and not sent, which outlives a visit to another page. */
const unsent = new Map<string, string>();

/** With `answers` it replies to that question or ping, and goes to the session that asked. */
export function PingBox({ name, answers }: { name: string; answers?: OpenPing }): JSX.Element {
  const verb = answers ? "Reply" : "Ping";
  const box = JSON.stringify([name, answers]);
  const [text, setText] = useState(unsent.get(box) ?? "");
  useLayoutEffect(() => void unsent.set(box, text), [box, text]);
  const action = useAction();
  const send = async (): Promise<void> => {
    const pinged = await (answers
      ? post("reply", { ...answers, text })
      : post("ping", { name, text }));
    setText((now) => (now === text ? "" : now));
    const [obstacle] = warningsIn(pinged.notices);
    const arrival = pinged.woken
      ? "It was woken."
      : (obstacle ?? "It will see this at its next step.");
    announce(`Sent to ${[pinged.name, ...(pinged.also ?? [])].join(", ")}. ${arrival}`);
  };
  const submit = (event: Event): void => {
    event.preventDefault();
    action.run(send);
  };
  return (
    <form class="stack ping" onSubmit={submit}>
      <div class="row">
        <input
          class="grow"
          required
          aria-label={`Message to ${name}`}
          placeholder={`Message to ${name}`}
          value={text}
          onInput={(event) => setText(event.currentTarget.value)}
        />
        <button disabled={action.isBusy}>{verb}</button>
      </div>
      <Refusal action={action} />
    </form>
  );
}
