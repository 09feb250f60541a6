// A pad in the editor, with the mouse and the clipboard used as a person uses them.
import assert from "node:assert/strict";

import { eventually, open } from "./browser.js";
import { sandbox } from "./sandbox.js";

/** The point on the screen just inside the end of `words`. */
function pointAfter(root, words) {
  const texts = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  while (!texts.nextNode().data.includes(words));
  texts.currentNode.parentElement.scrollIntoView({ block: "nearest" });
  const end = texts.currentNode.data.indexOf(words) + words.length;
  const range = new Range();
  range.setStart(texts.currentNode, end - 1);
  range.setEnd(texts.currentNode, end);
  const { right, top, height } = range.getBoundingClientRect();
  return [Math.floor(right - 1), Math.round(top + height / 2)];
}

export async function openPad(test, browser, text) {
  const repo = sandbox(test);
  repo.write("pad.md", text);
  repo.padlog(["pad", "create", "Plan", "--from", "pad.md"]);
  const ui = await open(test, browser, repo, "/pads?pad=1");
  const { page, keys } = ui;
  const editor = page.locator(".pad > .sheet .cm-content");
  await editor.waitFor();
  const body = () => repo.run("padlog", ["pad", "read", "1", "--raw"]);
  return {
    ...ui,
    repo,
    editor,
    body,
    becomes: async (expected) => assert.equal(await eventually(body, expected), expected),
    reaches: (phase) => page.locator(`[data-phase=${phase}]`).waitFor(),
    /** What the store has once the draft is saved, which hiding the tab brings about at once. */
    async stored() {
      await page.evaluate(() => dispatchEvent(new Event("pagehide")));
      await page.locator("[data-phase=saved]").waitFor();
      return body();
    },
    pointAfter: (words) => editor.evaluate(pointAfter, words),
    clickAfter: async (words) => page.mouse.click(...(await editor.evaluate(pointAfter, words))),
    /** Copies `copied` out of another field, which stands in for another program. */
    async copy(copied) {
      const field = await page.evaluateHandle((value) => document.body.appendChild(Object.assign(document.createElement("textarea"), { value })), copied);
      await field.click();
      await keys.press("ControlOrMeta+a");
      await keys.press("ControlOrMeta+c");
      await field.evaluate((element) => element.remove());
    },
  };
}
