// A draft in the editor, below its toolbar.
import {
  type ChangeSet,
  Compartment,
  EditorSelection,
  type Text,
  Transaction,
} from "@codemirror/state";
import { EditorView } from "@codemirror/view";
import type { JSX, RefObject } from "preact";
import { useLayoutEffect, useMemo, useRef } from "preact/hooks";

import { appearance, basics, type Mode } from "../editor/editor";
import { FORMATS } from "../editor/format";
import { itemStates } from "../editor/item-states";
import type { PlanItem } from "../types";
import type { Draft } from "./draft";

const MODIFIER = navigator.platform.startsWith("Mac") ? "Cmd" : "Ctrl";

/** Where a cursor goes: with its line if that was moved, and never to the start of the line after a deleted one. */
function follow(position: number, changes: ChangeSet, before: Text): number {
  const line = before.lineAt(position);
  const mapped = changes.mapPos(position, line.from === position ? 1 : -1);
  if (line.length === 0 || !changes.touchesRange(line.from, line.to)) return mapped;
  const after = changes.apply(before);
  if (after.lineAt(mapped).text === line.text) return mapped;
  const [text, wanted] = [`\n${after.toString()}\n`, `\n${line.text}\n`];
  const moved = text.indexOf(wanted);
  if (moved >= 0 && moved === text.lastIndexOf(wanted)) return moved + position - line.from;
  const isDeleted =
    changes.mapPos(line.from) === changes.mapPos(Math.min(line.to + 1, before.length));
  return isDeleted && mapped === after.lineAt(mapped).from ? Math.max(mapped - 1, 0) : mapped;
}

function showSection(view: EditorView, section: string): void {
  const { doc } = view.state;
  const place = [...doc.iterLines()].findIndex(
    (line) => line.replace(/^#+\s*/, "").trim() === section,
  );
  if (place < 0) return;
  const { to } = doc.line(place + 1);
  view.dispatch({
    selection: { anchor: to },
    effects: EditorView.scrollIntoView(to, { y: "start", yMargin: 24 }),
  });
}

/** Shows a change that was not typed here. It is no step for undo, and the cursor stays with its words. */
export function showChange(view: EditorView, changes: ChangeSet): void {
  const { doc, selection } = view.state;
  const ranges = selection.ranges.map((range) =>
    range.empty ? EditorSelection.cursor(follow(range.head, changes, doc)) : range.map(changes),
  );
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
  /** The heading to open at. */
  section: string | undefined;
  mode: Mode;
  isEditable: boolean;
  isHidden: boolean;
  items: PlanItem[] | undefined;
}

export function Sheet({
  draft,
  view,
  section,
  mode,
  isEditable,
  isHidden,
  items,
}: Props): JSX.Element {
  const host = useRef<HTMLDivElement>(null);
  const [looks, states] = useMemo(() => [new Compartment(), new Compartment()] as const, []);
  useLayoutEffect(() => {
    const report = EditorView.updateListener.of(({ transactions, state }) => {
      if (
        transactions.some((change) => change.docChanged && !change.annotation(Transaction.remote))
      )
        draft.edit(state.doc);
    });
    const opened = new EditorView({
      parent: host.current ?? undefined,
      doc: draft.doc,
      extensions: [basics, looks.of([]), states.of([]), report],
    });
    view.current = opened;
    if (draft.doc.length === 0) opened.focus();
    return () => opened.destroy();
  }, []);
  useLayoutEffect(
    () =>
      view.current?.dispatch({
        effects: looks.reconfigure(appearance(mode, isEditable && !isHidden)),
      }),
    [mode, isEditable, isHidden],
  );
  useLayoutEffect(
    () =>
      view.current?.dispatch({
        effects: states.reconfigure(itemStates(mode === "rich" ? (items ?? []) : [])),
      }),
    [mode, items],
  );
  useLayoutEffect(() => {
    if (view.current && section) showSection(view.current, section);
  }, [section]);
  return (
    <>
      <div class="toolbar" role="toolbar" aria-label="Formatting" hidden={isHidden || !isEditable}>
        {FORMATS.map(({ name, symbol, key, run }) => {
          const press = (): void => {
            if (view.current) run(view.current);
            view.current?.focus();
          };
          const title = key
            ? `${name} (${key.replace("Mod", MODIFIER).replaceAll("-", "+")})`
            : name;
          return (
            <button
              key={name}
              aria-label={name}
              title={title}
              onMouseDown={(event) => event.preventDefault()}
              onClick={press}
            >
              {symbol}
            </button>
          );
        })}
      </div>
      <div class="sheet" ref={host} hidden={isHidden} />
    </>
  );
}
