// Keeps a rich editor from rewriting Markdown that nobody touched.
//
// No editor's serialiser gives back the text that it parsed. So each top-level block remembers
// its source, and only a block that changed gets new text.
import { Fragment, type Node } from "@milkdown/kit/prose/model";
import type { Nodes, Root } from "mdast";

import { sharedEnds } from "./difference";

/** What the editor can do with Markdown. */
export interface Dialect {
  tree(markdown: string): Root;
  /** The editor's node for one block, if it is one block. */
  parse(markdown: string): Node | undefined;
  serialize(node: Node): string;
  /** A node that shows `markdown` as it is written. */
  raw(markdown: string): Node;
}

interface Piece {
  node: Node;
  source: string;
  /** What stands between the piece before and this one. */
  gap: string;
}

const FRONT_MATTER = /^---[ \t]*\n(?![ \t]*\n|---)[^]*?\n(---|\.\.\.)[ \t]*(?=\n|$)/;
/** Attributes that the editor keeps for itself. */
const VOLATILE = new Set(["id", "label", "listType", "spread"]);
const MOST_GUESSES = 6;

const keys = new WeakMap<Node, string>();

/** Equal for two nodes that mean the same Markdown. */
function keyOf(node: Node): string {
  const key = keys.get(node) ?? JSON.stringify(node.toJSON(), (name, value: unknown) => (VOLATILE.has(name) ? undefined : value));
  keys.set(node, key);
  return key;
}

const matches = (piece: Piece, node: Node): boolean => keyOf(piece.node) === keyOf(node);
const isList = (node: Node): boolean => node.type.name.endsWith("_list");
const join = (pieces: Piece[]): string => pieces.map((piece) => piece.gap + piece.source).join("");
const letters = (node: Node | undefined): string | undefined => node?.textContent.replace(/\s/g, "");

const within = (tree: Nodes): Nodes[] => [tree, ...("children" in tree ? tree.children.flatMap(within) : [])];

/** Whether the editor would drop or reinterpret a part of `block`, which is then edited as source. */
function isRaw(block: Nodes): boolean {
  const isDropped = (part: Nodes): boolean => part.type === "definition" || part.type === "footnoteDefinition" || (part.type === "code" && Boolean(part.meta));
  return block.type === "html" || within(block).some(isDropped);
}

/** `node` without its task items that have no text yet, which Markdown cannot express. */
function withoutBlankTasks(node: Node): Node {
  if (node.isTextblock || node.isLeaf) return node;
  const isBlank = (child: Node): boolean => (isList(child) ? child.childCount === 0 : typeof child.attrs.checked === "boolean" && child.childCount === 1 && child.child(0).childCount === 0);
  const kept = node.children.map(withoutBlankTasks).filter((child) => !isBlank(child));
  return kept.length === node.childCount && kept.every((child, index) => child === node.child(index)) ? node : node.copy(Fragment.from(kept));
}

/** Cuts `text` at the line starts of `blocks`, and returns the pieces and what follows them. */
function cut(text: string, blocks: Root["children"], nodeOf: (source: string, index: number) => Node): [Piece[], string] {
  let at = 0;
  const pieces = blocks.map(({ position }, index) => {
    const start = Math.max(at, text.lastIndexOf("\n", (position?.start.offset ?? 0) - 1) + 1);
    const source = text.slice(start, position?.end.offset).replace(/\n+$/, "");
    const piece = { gap: text.slice(at, start), source, node: nodeOf(source, index) };
    at = start + source.length;
    return piece;
  });
  return [pieces, text.slice(at)];
}

export class Splicer {
  private pieces: Piece[];
  /** The pieces as they were loaded, so that undoing every edit restores the gaps too. */
  private readonly loaded: Piece[];
  private readonly tail: string;
  private readonly definitions: string;
  /** The source of each block as it was loaded, so that undoing or moving one restores it. */
  private readonly originals = new Map<string, string>();

  constructor(
    private readonly dialect: Dialect,
    markdown: string,
  ) {
    const frontMatter = FRONT_MATTER.exec(markdown)?.[0] ?? "";
    const body = markdown.slice(frontMatter.length);
    const tree = dialect.tree(body);
    const blocks = tree.children;
    const definitions = within(tree).filter((block) => block.type === "definition");
    this.definitions = definitions.map(({ position }) => body.slice(position?.start.offset, position?.end.offset)).join("\n");
    const nodeOf = (source: string, index: number): Node => (isRaw(blocks[index] ?? tree) ? undefined : this.parse(source)) ?? dialect.raw(source);
    [this.pieces, this.tail] = cut(body, blocks, nodeOf);
    if (frontMatter) this.pieces.unshift({ gap: "", source: frontMatter, node: dialect.raw(frontMatter) });
    if (this.pieces.length === 0) this.tail = "\n";
    this.loaded = this.pieces;
  }

  /** Takes the nodes as the editor holds them, since its plugins tidy tables and lists on load. */
  adopt(doc: Node): void {
    for (const [index, piece] of this.pieces.entries()) {
      if (doc.childCount === this.pieces.length) piece.node = doc.child(index);
      this.originals.set(keyOf(piece.node), piece.source);
    }
  }

  get nodes(): Node[] {
    return this.pieces.map((piece) => piece.node);
  }

  /** The Markdown for `doc`, and whether it reads back as the editor shows it. */
  update(doc: Node): { text: string; faithful: boolean } {
    const nodes = withoutBlankTasks(doc).children.filter((node) => node.childCount > 0 || !["paragraph", "raw"].includes(node.type.name));
    if (nodes.length === this.loaded.length && sharedEnds(this.loaded, nodes, matches)[0] === nodes.length) this.pieces = this.loaded;
    const before = new Set(this.pieces);
    this.pieces = align(this.pieces, nodes, "\n\n", (node, old) => this.originals.get(keyOf(node)) ?? this.rewrite(node, old));
    const faithful = this.pieces.every((piece, index) => before.has(piece) || this.readsBack(index));
    return { text: this.pieces.length > 0 ? join(this.pieces) + this.tail : "", faithful };
  }

  private parse(source: string): Node | undefined {
    return this.dialect.parse(source.includes("[") ? `${source}\n\n${this.definitions}` : source);
  }

  /** Escapes brackets only if it must, since an escape breaks `[^1]`, `[!NOTE]` and `[[Wiki]]`. */
  private serialize(node: Node): string {
    const escaped = this.dialect.serialize(node);
    const plain = escaped.replaceAll("\\[", "[");
    const meant = plain === escaped ? undefined : this.parse(escaped);
    return meant && this.parse(plain)?.eq(meant) ? plain : escaped;
  }

  private rewrite(node: Node, old: Piece | undefined): string {
    if (node.type.name === "raw") return node.textContent;
    if (old?.node.type !== node.type) return this.serialize(node);
    return this.retype(node, old) ?? (isList(node) ? this.rewriteList(node, old) : this.serialize(node));
  }

  /** Makes a change of plain text in the source itself, which keeps even this block's style. */
  private retype(node: Node, old: Piece): string | undefined {
    const [was, now] = [old.node.textContent, node.textContent];
    const [start, same] = sharedEnds(was, now);
    const [removed, added] = [was.slice(start, was.length - same), now.slice(start, now.length - same)];
    if (removed === added) return undefined;
    // The text around the change says where it is, unless markup stands in between.
    const places = new Set<number>();
    for (const reach of [24, 8, 3, 1]) {
      const [lead, trail] = [was.slice(Math.max(0, start - reach), start), was.slice(was.length - same).slice(0, reach)];
      const [afterLead, beforeTrail] = [lead ? old.source.indexOf(lead + removed) : -1, trail ? old.source.indexOf(removed + trail) : -1];
      if (afterLead >= 0) places.add(afterLead + lead.length);
      if (beforeTrail >= 0) places.add(beforeTrail);
    }
    const guesses = [...places].slice(0, MOST_GUESSES).map((at) => old.source.slice(0, at) + added + old.source.slice(at + removed.length));
    // Markdown drops a space at the end of a line, where someone who is typing has just put one.
    const trimmed = (key: string): string => key.replace(/ +"\}/g, '"}');
    return guesses.find((guess) => {
      const parsed = this.parse(guess);
      return parsed !== undefined && trimmed(keyOf(parsed)) === trimmed(keyOf(node));
    });
  }

  private rewriteList(list: Node, old: Piece): string {
    const [tree] = this.dialect.tree(old.source).children;
    if (tree?.type !== "list" || tree.children.length !== old.node.childCount) return this.serialize(list);
    const [items] = cut(old.source, tree.children, (_, index) => old.node.child(index));
    const [, indent = "", digits = "", mark = "-"] = /^( *)(\d*)(\S)/.exec(old.source) ?? [];
    const write = (item: Node): string => {
      const order = Number(digits) + list.children.indexOf(item);
      const alone = this.serialize(list.type.create({ ...list.attrs, order }, item));
      return alone.replace(/^(\d*)\S/, `$1${mark}`).replace(/^(?=.)/gm, indent);
    };
    return join(align(items, [...list.children], items[1]?.gap ?? "\n", write));
  }

  /** Whether the piece is still one block of its own between its neighbours, with its text. */
  private readsBack(index: number): boolean {
    const near = this.pieces.slice(Math.max(0, index - 1), index + 2);
    const piece = this.pieces[index];
    if (!piece || piece.node.type.name === "raw") return true;
    const apart = near.reduce((count, { source }) => count + this.dialect.tree(source).children.length, 0);
    return this.dialect.tree(join(near)).children.length === apart && letters(this.parse(piece.source)) === letters(piece.node);
  }
}

/** The pieces for `nodes`. One that was there before keeps its source, and if it can its gap. */
function align(old: Piece[], nodes: Node[], separator: string, write: (node: Node, old?: Piece) => string): Piece[] {
  const [start, same] = sharedEnds(old, nodes, matches);
  const unclaimed = old.slice(start, old.length - same);
  const middle = nodes.slice(start, nodes.length - same);
  const kept = middle.map((node) => {
    const found = unclaimed.findIndex((piece) => matches(piece, node));
    return found < 0 ? undefined : unclaimed.splice(found, 1)[0];
  });
  const paired = middle.map((node, index): [Piece, Piece | undefined] => {
    const unchanged = kept[index];
    if (unchanged) return [unchanged, unchanged];
    const former = unclaimed[0]?.node.type === node.type ? unclaimed.shift() : undefined;
    return [{ node, source: write(node, former), gap: former?.gap ?? separator }, former];
  });
  const untouched = (piece: Piece): [Piece, Piece] => [piece, piece];
  const all = [...old.slice(0, start).map(untouched), ...paired, ...old.slice(old.length - same).map(untouched)];
  const predecessors = new Map(old.map((piece, index) => [piece, old[index - 1]]));
  return all.map(([piece, former], index) => {
    const followsTheSame = former !== undefined && index > 0 && predecessors.get(former) !== undefined && predecessors.get(former) === all[index - 1]?.[1];
    const gap = index === 0 ? (old[0]?.gap ?? "") : followsTheSame ? piece.gap : separator;
    return gap === piece.gap ? piece : { ...piece, gap };
  });
}
