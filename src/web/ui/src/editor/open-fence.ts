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
