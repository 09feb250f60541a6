// Bold, italic, code and links: marks around words, which must stay in pairs.
import {
  EditorSelection,
  type EditorState,
  type ChangeSpec,
  type Line,
  type StateCommand,
  type Transaction,
} from "@codemirror/state";
import type { SyntaxNode } from "@lezer/common";
import { syntaxTree } from "@codemirror/language";
import {
  around,
  enclosing,
  isInCode,
  isInCodeBlock,
  selectedLines,
  type Span,
  trimmed,
  wordsOfLine,
} from "./syntax";
import { cellsInside, isInTable } from "./tables";

/** These have marks at both ends. */
const PAIRED = ["StrongEmphasis", "Emphasis", "Strikethrough", "InlineCode", "Link"];
/** No mark can stand inside these. */
const WHOLE = ["InlineCode", "Image", "URL", "Autolink", "Escape", "Entity", "HTMLTag"];

/** What lies between the node's marks. */
export function contentOf(node: SyntaxNode): Span {
  const closing = node.name === "Link" ? node.getChildren("LinkMark")[1] : node.lastChild;
  return { from: node.firstChild?.to ?? node.from, to: closing?.from ?? node.to };
}

/** Brackets alone, as in `items[0]`, are no link. */
export function isPaired(node: SyntaxNode): boolean {
  return PAIRED.includes(node.name) && (node.name !== "Link" || contentOf(node).to + 1 < node.to);
}

function holds(outer: Span, inner: Span): boolean {
  return outer.from <= inner.from && inner.to <= outer.to;
}

function union(one: Span, other: Span): Span {
  return { from: Math.min(one.from, other.from), to: Math.max(one.to, other.to) };
}

/** The span without the marks that enclose all of it. */
export function innermost(state: EditorState, span: Span): Span {
  const node = around(state, span.from + 1).find(
    (one) => isPaired(one) && one.from === span.from && one.to === span.to,
  );
  return node ? innermost(state, contentOf(node)) : span;
}

/** `span`, grown until marks around it would cut no node in two. */
function balanced(state: EditorState, span: Span, kind: string): Span {
  const isCut = (node: SyntaxNode): boolean =>
    node.name !== kind && WHOLE.includes(node.name)
      ? true
      : PAIRED.includes(node.name) && !holds(contentOf(node), span);
  return [...around(state, span.from), ...around(state, span.to)].filter(isCut).reduce(union, span);
}

/** The selected words of each line or cell. No mark reaches from one of those into the next. */
function selectedWords(state: EditorState): Span[] {
  const { from, to } = state.selection.main;
  const partsOf = (line: Line): Span[] =>
    enclosing(state, line.to, "Table") ? (cellsInside(state, line) ?? []) : [wordsOfLine(line)];
  return selectedLines(state)
    .filter((line) => !isInCodeBlock(state, line.to) && !/^[\s=*_-]*$/.test(line.text))
    .flatMap(partsOf)
    .map((part) => trimmed(state, { from: Math.max(part.from, from), to: Math.min(part.to, to) }))
    .filter((words) => words.from < words.to);
}

function marked(state: EditorState, span: Span, kind: string): SyntaxNode | undefined {
  return around(state, span.from + 1)
    .concat(around(state, span.from))
    .find((node) => node.name === kind && holds(node, span));
}

/** Takes the mark off `span`, and leaves it on the rest of `node`. */
function unmark(state: EditorState, node: SyntaxNode, span: Span): ChangeSpec[] {
  const content = contentOf(node);
  const mark = state.sliceDoc(node.from, content.from);
  const inner = [...around(state, span.from), ...around(state, span.to)].filter(
    (one) => [...PAIRED, ...WHOLE].includes(one.name) && holds(content, one),
  );
  const freed = inner.reduce(union, span);
  const before = trimmed(state, { from: content.from, to: freed.from });
  const after = trimmed(state, { from: freed.to, to: content.to });
  return [
    before.from < before.to
      ? { from: before.to, insert: mark }
      : { from: node.from, to: content.from },
    after.from < after.to ? { from: after.from, insert: mark } : { from: content.to, to: node.to },
  ];
}

/** Puts one pair of marks around `wanted`, in place of those that it holds or touches. */
function wrap(state: EditorState, wanted: Span, kind: string, mark: string): ChangeSpec[] {
  let span = balanced(state, wanted, kind);
  const changes: ChangeSpec[] = [];
  syntaxTree(state).iterate({
    ...span,
    enter({ node }) {
      if (node.name !== kind) return;
      const content = contentOf(node);
      changes.push({ from: node.from, to: content.from }, { from: content.to, to: node.to });
      span = union(span, node);
    },
  });
  return [{ from: span.from, insert: mark }, ...changes, { from: span.to, insert: mark }];
}

/** From space to space. Between a letter and punctuation, a mark is no mark. */
function wholeWords(state: EditorState, { from, to }: Span): Span {
  const line = state.doc.lineAt(from);
  const before = /[^\s|]*$/.exec(state.sliceDoc(line.from, from))?.[0] ?? "";
  const after = /^[^\s|]*/.exec(state.sliceDoc(to, line.to))?.[0] ?? "";
  return { from: from - before.length, to: to + after.length };
}

/** Ends a pair that is no Markdown yet, because it is empty or its words end in a space. */
function closePair(state: EditorState, mark: string): Transaction | undefined {
  const { head } = state.selection.main;
  const before = state.sliceDoc(state.doc.lineAt(head).from, head);
  const spaces = before.slice(before.trimEnd().length);
  const lastRun = /[*`]+(?=[^*`]*$)/.exec(before)?.[0];
  const end = head + mark.length;
  if (lastRun !== mark || state.sliceDoc(head, end) !== mark) return undefined;
  const opensNext = around(state, head + 1).some((node) => isPaired(node) && node.from === head);
  if (opensNext || (mark !== "`" && isInCode(state, head))) return undefined;
  if (before.endsWith(mark))
    return state.update({ changes: { from: head - mark.length, to: end }, userEvent: "input" });
  const changes = { from: head - spaces.length, to: end, insert: mark + spaces };
  return spaces
    ? state.update({ changes, selection: { anchor: end }, userEvent: "input" })
    : undefined;
}

function toggleAtCursor(state: EditorState, kind: string, mark: string): Transaction {
  const { head } = state.selection.main;
  const node = enclosing(state, head, kind);
  if (!node) {
    const at = around(state, head).findLast(({ name }) => WHOLE.includes(name))?.to ?? head;
    return state.update({
      changes: { from: at, insert: mark + mark },
      selection: { anchor: at + mark.length },
      userEvent: "input",
    });
  }
  // At the end of its words, the shortcut means "type on without it".
  if (head === contentOf(node).to) return state.update({ selection: { anchor: node.to } });
  return state.update({ changes: unmark(state, node, node), userEvent: "input" });
}

/** Nothing if Markdown cannot say it. */
function toggleWords(state: EditorState, kind: string, mark: string): Transaction | undefined {
  const spans = selectedWords(state);
  const nodes = spans.map((span) => marked(state, span, kind));
  const isOn = nodes.every(Boolean);
  const attempt = (widen: (span: Span) => Span): Transaction => {
    const changes = state.changes(
      spans.map((span, place) => {
        const node = nodes[place];
        if (node) return isOn ? unmark(state, node, widen(span)) : [];
        return wrap(state, widen(span), kind, mark);
      }),
    );
    const { from, to } = spans.reduce(union);
    return state.update({
      changes,
      selection: EditorSelection.range(changes.mapPos(from, 1), changes.mapPos(to, -1)),
      userEvent: "input",
    });
  };
  const hasWorked = ({ state: after, changes }: Transaction): boolean =>
    spans.every(
      ({ from, to }) =>
        isOn !==
        Boolean(marked(after, { from: changes.mapPos(from, 1), to: changes.mapPos(to, -1) }, kind)),
    );
  if (spans.length === 0) return undefined;
  return [attempt((span) => span), attempt((span) => wholeWords(state, span))].find(hasWorked);
}

export function toggleInline(kind: string, mark: string): StateCommand {
  return ({ state, dispatch }) => {
    const { head, empty } = state.selection.main;
    const atCursor = (): Transaction | undefined =>
      closePair(state, mark) ??
      (isInCodeBlock(state, head) ? undefined : toggleAtCursor(state, kind, mark));
    const transaction = empty ? atCursor() : toggleWords(state, kind, mark);
    if (transaction) dispatch(transaction);
    return true;
  };
}

export const toggleLink: StateCommand = ({ state, dispatch }) => {
  const selected = state.selection.main;
  const wanted = selected.empty ? selected : selectedWords(state)[0];
  if (!wanted || isInCodeBlock(state, wanted.from)) return true;
  const span = balanced(state, wanted, "Link");
  let link = marked(state, span, "Link");
  syntaxTree(state).iterate({
    ...span,
    enter: ({ node }) =>
      void (link ??= node.name === "Link" && holds(span, node) ? node : undefined),
  });
  if (link && isPaired(link)) {
    // Only a link that is all that is selected, or holds the cursor, is taken apart.
    const content = contentOf(link);
    const marks = [
      { from: link.from, to: content.from },
      { from: content.to, to: link.to },
    ];
    const changes = state.changes(holds(link, span) ? marks : []);
    dispatch(
      state.update({
        changes,
        selection: EditorSelection.range(changes.mapPos(content.from), changes.mapPos(content.to)),
        userEvent: "input",
      }),
    );
    return true;
  }
  const changes = [
    { from: span.from, insert: "[" },
    { from: span.to, insert: "]()" },
  ];
  dispatch(
    state.update({
      changes,
      selection: { anchor: span.from === span.to ? span.from + 1 : span.to + 3 },
      userEvent: "input",
    }),
  );
  return true;
};

/** Moves the cursor out of the marks that it is in. Where words lie on both sides, each side keeps them. */
function stepOut(state: EditorState): Transaction | undefined {
  const head = state.selection.main.from;
  const nodes = around(state, head);
  const node =
    nodes.find(isPaired) ?? nodes.find(({ name }) => WHOLE.includes(name) && name !== "URL");
  if (!node || node.to < state.selection.main.to) return undefined;
  const content = contentOf(node);
  const before = trimmed(state, { from: content.from, to: head });
  const after = trimmed(state, { from: state.selection.main.to, to: content.to });
  if (after.from >= after.to || !isPaired(node))
    return state.update({ selection: { anchor: node.to } });
  if (before.from >= before.to) return state.update({ selection: { anchor: node.from } });
  const [opening, closing] = [
    state.sliceDoc(node.from, content.from),
    state.sliceDoc(content.to, node.to),
  ];
  // The space keeps the two apart until the line break takes its place.
  const changes = { from: before.to, to: after.from, insert: `${closing} ${opening}` };
  const gap = before.to + closing.length;
  return state.update({ changes, selection: EditorSelection.range(gap, gap + 1) });
}

function closeAnyPair(state: EditorState): Transaction | undefined {
  const { head, empty } = state.selection.main;
  const mark = /^(\*+|`)/.exec(state.sliceDoc(head, state.doc.lineAt(head).to))?.[0];
  return empty && mark && !isInCode(state, head) ? closePair(state, mark) : undefined;
}

/** Runs `newline` outside all marks, as one step for undo. */
export function outsideMarks(newline: StateCommand): StateCommand {
  return ({ state: start, dispatch }) => {
    if (start.readOnly || isInTable(start)) return false;
    let [state, changes] = [start, start.changes([])];
    const apply = (step: Transaction): void => {
      [state, changes] = [step.state, changes.compose(step.changes)];
    };
    let step = closeAnyPair(state) ?? stepOut(state);
    if (!step) return false;
    for (; step; step = stepOut(state)) apply(step);
    apply(state.update(state.replaceSelection("")));
    newline({ state, dispatch: apply });
    dispatch(
      start.update({
        changes,
        selection: state.selection,
        scrollIntoView: true,
        userEvent: "input",
      }),
    );
    return true;
  };
}
