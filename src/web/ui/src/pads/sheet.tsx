// A draft in the editor, below its toolbar.
import { type ChangeSet, Compartment, EditorSelection, Transaction } from "@codemirror/state";
import { EditorView } from "@codemirror/view";
import type { JSX, RefObject } from "preact";
import { useLayoutEffect, useMemo, useRef } from "preact/hooks";

import { appearance, basics, type Mode } from "../editor/editor";
import { FORMATS } from "../editor/format";
import type { Draft } from "./draft";

const MODIFIER = navigator.platform.startsWith("Mac") ? "Cmd" : "Ctrl";

/** Shows a change that was not typed here. It is no step for undo, and the cursor stays with its words. */
export function showChange(view: EditorView, changes: ChangeSet): void {
  const { doc, selection } = view.state;
  const follow = (position: number): number => changes.mapPos(position, doc.lineAt(position).from === position ? 1 : -1);
  const ranges = selection.ranges.map((range) => (range.empty ? EditorSelection.cursor(follow(range.head)) : range.map(changes)));
  view.dispatch({
    changes,
    selection: EditorSelection.create(ranges, selection.mainIndex),
    effects: view.scrollSnapshot().map(changes),
    annotations: [Transaction.remote.of(true), Transaction.addToHistory.of(false)],
  });
}

interface Props {
  draft: Draft;
  view: RefObject<EditorView | null>;
  mode: Mode;
  isEditable: boolean;
  isHidden: boolean;
}

export function Sheet({ draft, view, mode, isEditable, isHidden }: Props): JSX.Element {
  const host = useRef<HTMLDivElement>(null);
  const looks = useMemo(() => new Compartment(), []);
  useLayoutEffect(() => {
    const report = EditorView.updateListener.of(({ transactions, state }) => {
      if (transactions.some((change) => change.docChanged && !change.annotation(Transaction.remote))) draft.edit(state.doc);
    });
    const opened = new EditorView({ parent: host.current ?? undefined, doc: draft.doc, extensions: [basics, looks.of([]), report] });
    view.current = opened;
    if (draft.doc.length === 0) opened.focus();
    return () => opened.destroy();
  }, []);
  useLayoutEffect(() => view.current?.dispatch({ effects: looks.reconfigure(appearance(mode, isEditable)) }), [mode, isEditable]);
  return (
    <>
      <div class="toolbar" role="toolbar" aria-label="Formatting" hidden={isHidden || !isEditable}>
        {FORMATS.map(({ name, symbol, key, run }) => {
          const press = (): void => {
            if (view.current) run(view.current);
            view.current?.focus();
          };
          const title = key ? `${name} (${key.replace("Mod", MODIFIER).replaceAll("-", "+")})` : name;
          return <button key={name} aria-label={name} title={title} onMouseDown={(event) => event.preventDefault()} onClick={press}>{symbol}</button>;
        })}
      </div>
      <div class="sheet" ref={host} hidden={isHidden} />
    </>
  );
}
