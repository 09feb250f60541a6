// Whether a text ends inside a code block.

/** The fence that would close it. */
export function openFence(text: string): string | undefined {
  let open: string | undefined;
  for (const [, fence = "", rest = ""] of text.matchAll(/^[ \t]*(`{3,}(?!.*`)|~{3,})(.*)$/gm)) {
    if (open === undefined) open = fence;
    else if (fence.startsWith(open) && rest.trim() === "") open = undefined;
  }
  return open;
}

/** The first place from `position` on that is outside code, and the line that it takes to make it so. */
export function afterFence(text: string, position: number): { from: number; closing: string } {
  const fence = openFence(text.slice(0, position));
  if (!fence) return { from: position, closing: "" };
  const rest = text.slice(position);
  const closed = new RegExp(`^[ \\t]*${fence}+[ \\t]*\\n`, "m").exec(rest);
  if (closed) return { from: position + closed.index + closed[0].length, closing: "" };
  return { from: position, closing: rest.trim() === "" ? `${fence}\n` : "" };
}
