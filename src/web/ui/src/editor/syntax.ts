// Questions about the Markdown around a position.
import { syntaxTree } from "@codemirror/language";
import type { EditorState, Line } from "@codemirror/state";
import type { SyntaxNode } from "@lezer/common";

export interface Span {
  from: number;
  to: number;
}

/** The innermost node with one of `names` that holds or touches `position`. */
export function enclosing(
  state: EditorState,
  position: number,
  ...names: string[]
): SyntaxNode | undefined {
  for (const side of [-1, 1] as const) {
    for (
      let node: SyntaxNode | null = syntaxTree(state).resolveInner(position, side);
      node;
      node = node.parent
    ) {
      if (names.includes(node.name)) return node;
    }
  }
  return undefined;
}

/** The nodes that `position` is strictly inside, the innermost first. */
export function around(state: EditorState, position: number): SyntaxNode[] {
  const nodes: SyntaxNode[] = [];
  for (
    let node: SyntaxNode | null = syntaxTree(state).resolveInner(position);
    node;
    node = node.parent
  )
    nodes.push(node);
  return nodes;
}

/** It ends before it starts if there are only spaces. */
export function trimmed(state: EditorState, { from, to }: Span): Span {
  const text = from < to ? state.sliceDoc(from, to) : "";
  return {
    from: Math.max(from, to) - text.trimStart().length,
    to: Math.min(from, to) + text.trimEnd().length,
  };
}

/** The line after the marks of its quote, list and heading. */
export function wordsOfLine({ text, from }: Line): Span {
  const lead = /^(?:\s*(?:>|(?:[-*+]|\d+[.)]) +(?:\[[ xX]\] )?))*\s*(#{1,6} +)?/.exec(text);
  const words = (lead?.[1] ? text.replace(/ #+\s*$/, "") : text).trimEnd();
  const start = lead?.[0].length ?? 0;
  return { from: from + start, to: from + Math.max(words.length, start) };
}

/** Those that are not empty, unless there is only one. */
export function selectedLines({ doc, selection }: EditorState): Line[] {
  const { from, to } = selection.main;
  const [first, last] = [doc.lineAt(from).number, doc.lineAt(Math.max(from, to - 1)).number];
  const lines = Array.from({ length: last - first + 1 }, (_, offset) => doc.line(first + offset));
  return lines.filter((line) => line.length > 0 || first === last);
}

export function isInCodeBlock(state: EditorState, position: number): boolean {
  return enclosing(state, position, "FencedCode", "CodeBlock") !== undefined;
}

export function isInCode(state: EditorState, position: number): boolean {
  return enclosing(state, position, "FencedCode", "CodeBlock", "InlineCode") !== undefined;
}

/** Where a stored link may lead. No other scheme is ever opened. */
export function safeTarget(url: string): string | undefined {
  return /^(https?:\/\/|mailto:)/i.test(url) ? url : undefined;
}
