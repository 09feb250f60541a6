// Someone else rewrote a line that has an unsaved edit.
import { MergeView } from "@codemirror/merge";
import { type ChangeSet } from "@codemirror/state";
import { EditorView } from "@codemirror/view";
import type { JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";

import { address, useLive } from "../api";
import { choices } from "../editor/choices";
import { appearance, basics } from "../editor/editor";
import { Diff } from "../parts";
import type { Reading as Pad } from "../types";
import type { Draft, Version } from "./draft";

interface Props {
  draft: Draft;
  rival: Version;
}

/** Who wrote what the draft lacks. */
function useWriters({ draft, rival }: Props): string {
  const revisions =
    useLive(address("pad/history", { id: draft.pad.key, limit: 50 }), 5_000).data?.items ?? [];
  const theirs = revisions.filter(
    ({ revision }) => revision > draft.base.revision && revision <= rival.revision,
  );
  return new Intl.ListFormat("en").format(new Set(theirs.map(({ actor }) => actor))) || "Someone";
}

export function Conflict({
  draft,
  rival,
  pad,
  onResolve,
}: Props & { pad: Pad; onResolve: () => void }): JSX.Element {
  const { data } = useLive(
    address("pad/diff", { id: pad.key, from: draft.base.commit, to: rival.commit }),
    60_000,
  );
  const writers = useWriters({ draft, rival });
  const [copied, setCopied] = useState<string>();
  const copy = (): void => {
    const text = draft.doc.toString();
    void navigator.clipboard.writeText(text).then(() => setCopied(text));
  };
  const loadRemote = (): void => {
    if (confirm("Discard your draft, and load the stored text?")) void draft.discardFor(rival);
  };
  return (
    <section class="banner warn" role="alert" aria-label="Conflict">
      <p>
        <strong>{writers} changed a line that you were editing.</strong> Your draft below is kept,
        and autosave is paused. This is their change:
      </p>
      {data && <Diff text={data.diff} />}
      <div class="row wrap">
        <button class="primary" onClick={onResolve}>
          Resolve side by side
        </button>
        <button onClick={copy} onBlur={() => setCopied(undefined)}>
          {copied === undefined ? "Copy my draft" : "Copied"}
        </button>
        <button onClick={loadRemote}>Load the remote version</button>
      </div>
    </section>
  );
}

/** Their text beside the draft. Edits go to the draft at once, so closing this loses none. */
export function Resolver({
  draft,
  rival,
  onEdit,
  onClose,
}: Props & { onEdit: (changes: ChangeSet) => void; onClose: () => void }): JSX.Element {
  const host = useRef<HTMLDivElement>(null);
  const writers = useWriters({ draft, rival });
  useLayoutEffect(() => {
    const label = (name: string) => EditorView.contentAttributes.of({ "aria-label": name });
    const report = EditorView.updateListener.of(
      ({ docChanged, changes }) => docChanged && onEdit(changes),
    );
    const sides = new MergeView({
      parent: host.current ?? undefined,
      a: {
        doc: rival.content,
        extensions: [label("Their text"), basics, appearance("source", false)],
      },
      b: {
        doc: draft.doc,
        extensions: [
          label("Your text"),
          basics,
          appearance("source", true),
          report,
          choices(draft.ancestor(), rival.content),
        ],
      },
      collapseUnchanged: { margin: 3 },
    });
    return () => sides.destroy();
  }, []);
  const save = (): void => {
    onClose();
    void draft.settle(rival);
  };
  return (
    <section class="resolver" aria-label="Resolve the conflict">
      <div class="row banner warn">
        <span class="grow">
          Make the right side say what the pad should say. That is what will be saved.
        </span>
        <button onClick={onClose}>Later</button>
        <button class="primary" onClick={save}>
          Save my side
        </button>
      </div>
      <div class="sides">
        <h2>
          Theirs: {writers}, r{rival.revision}
        </h2>
        <h2>Yours</h2>
      </div>
      <div class="sheet" ref={host} />
    </section>
  );
}
