// Questions about the Markdown around a position.
import { syntaxTree } from "@codemirror/language";
import type { EditorState } from "@codemirror/state";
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

export function isInCode(state: EditorState, position: number): boolean {
  return enclosing(state, position, "FencedCode", "CodeBlock", "InlineCode") !== undefined;
}

/** Where a stored link may lead. No other scheme is ever opened. */
export function safeTarget(url: string): string | undefined {
  return /^(https?:\/\/|mailto:)/i.test(url) ? url : undefined;
}
