// Markdown for reading. It is built from elements and text nodes, so stored text is never markup.
import { markdownLanguage } from "@codemirror/lang-markdown";
import type { SyntaxNode } from "@lezer/common";
import { type ComponentChildren, h, type JSX } from "preact";
import { useMemo } from "preact/hooks";

import { safeTarget } from "./editor/syntax";

const TAGS: Record<string, string> = {
  Paragraph: "p",
  Task: "p",
  BulletList: "ul",
  ListItem: "li",
  Blockquote: "blockquote",
  StrongEmphasis: "strong",
  Emphasis: "em",
  Strikethrough: "s",
  InlineCode: "code",
};
const MARKS = new Set([
  "HeaderMark",
  "ListMark",
  "QuoteMark",
  "EmphasisMark",
  "StrikethroughMark",
  "CodeMark",
]);
const HOLDS_BLOCKS = new Set(["Document", "BulletList", "OrderedList", "ListItem", "Blockquote"]);

class Reader {
  constructor(private readonly text: string) {}

  /** What lies in `node` between `from` and `to`. */
  inside(node: SyntaxNode, from = node.from, to = node.to): ComponentChildren[] {
    const parts: ComponentChildren[] = [];
    let position = from;
    for (let child = node.childAfter(from); child && child.to <= to; child = child.nextSibling) {
      if (!HOLDS_BLOCKS.has(node.name)) parts.push(this.text.slice(position, child.from));
      parts.push(this.show(child));
      position = child.to;
    }
    return HOLDS_BLOCKS.has(node.name) ? parts : [...parts, this.text.slice(position, to)];
  }

  private show(node: SyntaxNode): ComponentChildren {
    const tag = TAGS[node.name];
    if (tag) return h(tag, null, this.inside(node));
    if (MARKS.has(node.name)) return null;
    if (node.name.includes("Heading"))
      return (
        <div role="heading" aria-level={Number(node.name.slice(-1))}>
          {this.inside(node)}
        </div>
      );
    switch (node.name) {
      case "OrderedList":
        return <ol start={Number.parseInt(this.source(node))}>{this.inside(node)}</ol>;
      case "FencedCode":
      case "CodeBlock":
        return <pre>{node.getChildren("CodeText").map((code) => this.source(code))}</pre>;
      case "HorizontalRule":
        return <hr />;
      case "TaskMarker":
        return (
          <input type="checkbox" disabled aria-label="Done" checked={this.source(node) !== "[ ]"} />
        );
      case "Escape":
        return this.source(node).slice(1);
      case "URL":
      case "Link":
        return this.link(node);
      case "Table":
        return (
          <table>
            {[...node.getChildren("TableHeader"), ...node.getChildren("TableRow")].map((row) =>
              this.row(row),
            )}
          </table>
        );
      default:
        return node.type.is("Block") ? <p>{this.source(node)}</p> : this.source(node);
    }
  }

  private link(node: SyntaxNode): ComponentChildren {
    const url = node.name === "URL" ? node : node.getChild("URL");
    const target = url && safeTarget(this.source(url));
    if (!target) return this.source(node);
    const [open, close] = node.getChildren("LinkMark");
    return (
      <a href={target} target="_blank" rel="noopener noreferrer">
        {open && close ? this.inside(node, open.to, close.from) : target}
      </a>
    );
  }

  private row(row: SyntaxNode): JSX.Element {
    // An empty cell has no node, so cells are counted by the pipes before them.
    const pipes = row.getChildren("TableDelimiter").filter(({ from }) => from > row.from);
    const cells: ComponentChildren[] = pipes.map(() => null);
    for (const cell of row.getChildren("TableCell"))
      cells[pipes.filter(({ to }) => to <= cell.from).length] = this.inside(cell);
    return (
      <tr key={row.from}>
        {cells.map((cell) => h(row.name === "TableHeader" ? "th" : "td", null, cell))}
      </tr>
    );
  }

  private source({ from, to }: SyntaxNode): string {
    return this.text.slice(from, to);
  }
}

export function Markdown({ text }: { text: string }): JSX.Element {
  const content = useMemo(
    () => new Reader(text).inside(markdownLanguage.parser.parse(text).topNode),
    [text],
  );
  return <div class="markdown">{content}</div>;
}
