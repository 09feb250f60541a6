import assert from "node:assert/strict";
import { after, test } from "node:test";
import { setTimeout } from "node:timers/promises";

import { eventually, launch, open } from "./browser.js";
import { sandbox } from "./sandbox.js";

const browser = await launch();
after(() => browser.close());

const STYLED = `---
owner: docs
---
Plan
====

* first _item_ with snake_case
* second [link][ref]
    * nested


<!-- a comment -->

|a|b|
|:-|-:|
|cell|2|

Some __strong__ words
over two lines, and a [link][ref].
## Tight
1) one
1) two

- [ ] open task

~~~sh
ls
~~~

[ref]: https://example.com/a  'Title'
`;

async function withPad(t, text) {
  const repo = sandbox(t);
  repo.write("pad.md", text);
  repo.padlog(["pad", "create", "Plan", "--from", "pad.md"]);
  const ui = await open(t, browser, repo, "/pads?pad=1");
  const body = () => repo.run("padlog", ["pad", "read", "1", "--raw"]);
  const button = (name) => ui.page.getByRole("button", { name, exact: true });
  const editor = ui.page.locator(".sheet [contenteditable=true]");
  await editor.waitFor();
  /** Puts the caret just after `words`. */
  const caretAfter = async (words) => {
    await editor.evaluate((root, wanted) => {
      const texts = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
      while (!texts.nextNode().data.includes(wanted));
      root.focus();
      getSelection().collapse(texts.currentNode, texts.currentNode.data.indexOf(wanted) + wanted.length);
    }, words);
    await setTimeout(100);
  };
  const becomes = async (expected) => assert.equal(await eventually(body, expected), expected);
  return { ...ui, repo, body, button, editor, caretAfter, becomes, keys: ui.page.keyboard };
}

test("opening and switching modes changes nothing, and the capability leaves the address bar", async (t) => {
  const { page, repo, button, problems } = await withPad(t, STYLED);
  await page.locator(".prose table").waitFor();
  for (const mode of ["Source", "Rich", "History", "Rich"]) await button(mode).click();
  await page.reload();
  await page.locator(".prose table").click();
  await setTimeout(2_200);
  assert.equal(repo.padlog(["pad", "read", "1"]).revision, 1);
  assert.doesNotMatch(page.url(), /cap/);
  assert.deepEqual(problems, []);
});

test("an edit changes only what was touched", async (t) => {
  const { page, repo, keys, caretAfter, becomes } = await withPad(t, STYLED);
  let expected = STYLED;
  const expect = (from, to) => becomes((expected = expected.replace(from, to)));
  for (const word of ["first", "cell", "words"]) {
    await caretAfter(word);
    await keys.type(" and new", { delay: 40 });
    await expect(word, `${word} and new`);
  }
  const history = repo.padlog(["pad", "history", "1"]);
  assert.deepEqual([history.length <= 5, history[0].actor], [true, "human/dashboard"]);

  await caretAfter("snake_case");
  await keys.type("\nadded");
  await expect("snake_case\n", "snake_case\n* added\n");
  await caretAfter("Tight");
  await keys.type("\nA block.");
  await expect("## Tight\n", "## Tight\n\nA block.\n\n");
  await page.evaluate(() => navigator.clipboard.writeText("> pasted"));
  await keys.press("Enter");
  await keys.press("ControlOrMeta+v");
  await expect("A block.\n", "A block.\n\n> pasted\n");
  await caretAfter("A block.");
  for (let presses = 0; presses <= "A block.".length; presses++) await keys.press("Backspace");
  await expect("A block.\n\n", "");
  const task = await page.locator("li[data-checked]").boundingBox();
  await page.mouse.click(task.x - 15, task.y + 11);
  await expect("[ ]", "[x]");
});

test("a rewritten block keeps its bracket syntax, and a blank task does not hold up the rest", async (t) => {
  const text = "- [ ] task\n\n> [!NOTE]\n> see[^1] alert\n\n\n<!-- raw -->\n\n[last][r] words\n\n> [r]: https://example.com\n\n[^1]: note\n";
  const { editor, keys, caretAfter, becomes, problems } = await withPad(t, text);
  await editor.getByRole("link", { name: "last" }).waitFor();
  await caretAfter("raw -->");
  await keys.press("Delete");
  await caretAfter("task");
  await keys.press("Enter");
  await caretAfter("alert");
  await keys.type("\nmore");
  await becomes(text.replace("alert\n", "alert\n>\n> more\n"));
  await keys.press("ControlOrMeta+a");
  await keys.press("Backspace");
  await becomes("");
  for (let presses = 0; presses < 6; presses++) await keys.press("ControlOrMeta+z");
  await becomes(text);
  assert.deepEqual(problems, []);
});

test("cutting and pasting keeps an image, and a draft that is already stored is no conflict", async (t) => {
  const { page, repo, keys, caretAfter, becomes } = await withPad(t, "See ![alt](a.png) here\n");
  await caretAfter("here");
  for (const key of ["a", "x", "v"]) await keys.press(`ControlOrMeta+${key}`);
  await caretAfter("here");
  await keys.type("!");
  await becomes("See ![alt](a.png) here!\n");

  const { revision } = repo.padlog(["pad", "read", "1"]);
  await page.locator("[data-phase=saved]").waitFor();
  await keys.type("!");
  await page.locator("[data-phase=unsaved]").waitFor();
  repo.padlog(["pad", "replace", "1", "--text", "See ![alt](a.png) here!!\n", "--revision", String(revision)]);
  await page.locator("[data-phase=saved]").waitFor();
  assert.equal(repo.padlog(["pad", "read", "1"]).revision, revision + 1);
});

test("another writer's change appears, and with a local edit it is a conflict that keeps the draft", async (t) => {
  const { page, repo, body, button, editor, keys, caretAfter, becomes } = await withPad(t, "# A\n\nmine\n\n# B\n");
  const append = (text) => repo.padlog(["pad", "append", "1", "--section", "B", "--text", text]);
  append("live");
  await editor.getByText("live").waitFor();

  await caretAfter("mine");
  await keys.type(" edited");
  append("theirs");
  const conflict = page.getByRole("alert", { name: "Conflict" });
  await conflict.getByText("+theirs").waitFor();
  // What a second tab does to the shared copy once its own edit is saved.
  await page.evaluate(() => localStorage.clear());
  await page.reload();
  await conflict.getByText("+theirs").waitFor();
  await editor.getByText("mine edited").waitFor();
  assert.doesNotMatch(body(), /edited/);
  await button("Merge").click();
  await becomes("# A\n\nmine edited\n\n# B\nlive\ntheirs\n");
  await editor.getByText("theirs").waitFor();

  await button("Source").click();
  await page.locator(".cm-line", { hasText: "mine edited" }).click();
  await keys.type("!");
  repo.padlog(["pad", "edit-section", "1", "A", "--text", "collides", "--revision", "4"]);
  await button("Merge").click();
  await conflict.getByText(/collides with r5/).waitFor();
  await button("Copy my draft").click();
  await button("Copied").waitFor();
  assert.match(await page.evaluate(() => navigator.clipboard.readText()), /mine edited!/);
  await button("Load the remote version").click();
  await editor.getByText("collides").waitFor();
  assert.equal(repo.padlog(["pad", "read", "1"]).revision, 5);
});

test("create, rename, search, revert and the lifecycle", async (t) => {
  const { page, repo, button, keys } = await withPad(t, "other\n");
  const answer = async (opener, text) => {
    await button(opener).click();
    await page.getByRole("dialog").getByRole("textbox").fill(text);
    await keys.press("Enter");
  };
  const stored = async (key, expected) => assert.equal(await eventually(() => repo.padlog(["pad", "read", "2"])[key], expected), expected);
  await answer("New pad", "Second");
  await page.getByRole("heading", { name: "Second" }).waitFor();
  await page.getByRole("textbox", { name: "Pad" }).click();
  await keys.type("# Needle");
  await answer("Rename", "Renamed");
  await stored("title", "Renamed");
  await stored("content", "# Needle\n");
  await page.getByRole("searchbox").fill("needle");
  await page.getByRole("link", { name: /Plan/ }).waitFor({ state: "detached" });
  await button("Archive").click();
  await button("Restore").waitFor();
  await answer("Trash", "obsolete");
  await button("Recover").click();
  await button("Restore").click();
  await button("History").click();
  await page.getByRole("link", { name: /^r1 / }).click();
  await button("Revert to r1").click();
  await stored("title", "Second");
  assert.equal(repo.padlog(["pad", "history", "2"]).find(({ action }) => action === "trash").reason, "obsolete");
});

test("a collision from a sync is flagged until an edit resolves it", async (t) => {
  const [repo, peer] = [sandbox(t), sandbox(t)];
  const remote = `${repo.cwd}/../origin.git`;
  repo.run("git", ["init", "-q", "--bare", remote]);
  repo.padlog(["pad", "create", "Plan", "--text", "none\n"]);
  for (const clone of [repo, peer]) clone.padlog(["sync", remote]);
  repo.padlog(["pad", "replace", "1", "--text", "ours\n", "--revision", "1"]);
  peer.padlog(["pad", "replace", "1", "--text", "theirs\n", "--revision", "1"]);
  const { page, problems } = await open(t, browser, repo, "/pads?pad=1");
  for (const clone of [peer, repo]) clone.padlog(["sync", remote]);
  await page.getByRole("link", { name: /Plan.*conflicted/ }).waitFor();
  await page.locator(".cm-content", { hasText: "<<<<<<< sync:" }).waitFor();

  // Two revisions are r2, and each shows its own change.
  await page.getByRole("button", { name: "History" }).click();
  const changes = [];
  for (const place of [0, 1]) {
    await page.getByRole("link", { name: /^r2 / }).nth(place).click();
    await page.locator(".history .diff", { hasText: "-none", hasNotText: changes[0] }).waitFor();
    changes.push((await page.locator(".history .diff").textContent()).match(/ours|theirs/)[0]);
  }
  assert.deepEqual(changes.toSorted(), ["ours", "theirs"]);

  await page.getByRole("button", { name: "Source" }).click();
  await page.locator(".cm-content").click();
  await page.keyboard.press("Control+A");
  await page.keyboard.type("both");
  await page.getByText("conflicted").first().waitFor({ state: "detached" });
  const { content, conflicted } = repo.padlog(["pad", "read", "1"]);
  assert.deepEqual([content, conflicted, problems], ["both", false, []]);
});

test("the audit grid follows a run live", async (t) => {
  const repo = sandbox(t);
  repo.write("core/lib.rs", "one\nthe cited line\n");
  repo.write("web/app.js", "");
  repo.run("git", ["add", "."]);
  repo.padlog(["task", "audit"]);
  const { page, problems } = await open(t, browser, repo, "/audits");
  const audit = page.getByRole("region", { name: "Audit", exact: true });
  const shows = (text) => audit.getByText(text).first().waitFor();
  const run = (line) => repo.padlog(["audit", ...line.split(" ")]);
  await shows("No scratchpad bound to this session yet");
  await page.getByRole("button", { name: "Init scratchpad" }).click();
  await shows("Progress 0/2 (0%)");
  run("next --worker scout");
  run("append --area core --severity high --file core/lib.rs --line 2 --claim unchecked --status verified");
  run("checklist write read");
  run("checklist check 1");
  run("handoff t1 --role review --verdict pass");
  for (const text of ["Progress 1/2 (50%)", "1 sub-agent active", "✓HIGH 1", "Checklist complete but", "Resume area core"]) await shows(text);
  await page.getByRole("region", { name: "Timeline and handoffs" }).getByText("PASS").waitFor();
  await audit.getByRole("link", { name: "core" }).first().click();
  assert.equal(await page.locator(".cited").textContent(), "the cited line");
  await page.keyboard.press("Escape");

  await page.getByRole("separator", { name: "Resize the columns" }).press("ArrowRight");
  await page.reload();
  assert.equal(await page.getByRole("separator", { name: "Resize the columns" }).getAttribute("aria-valuenow"), "37");
  run("init");
  await shows("Previous audit: bob");
  await page.getByRole("button", { name: "Hide audit grid" }).click();
  await page.getByRole("region", { name: "Agents" }).waitFor({ state: "detached" });
  assert.deepEqual(problems, []);
});

test("script in every text field stays inert, even without the CSP", async (t) => {
  const repo = sandbox(t);
  const evil = "<img src=x onerror=window.ran=1><script>window.ran=1</script>";
  const body = `${evil}\n\nInline ${evil} [link](javascript:window.ran=1) ![remote](/tracker.png)\n`;
  for (const words of [
    ["task", evil],
    ["pad", "create", evil, "--text", body],
    ["pad", "use", "1"],
    ["claim", evil, "--reason", evil],
    ["fact", evil, "--pin", "--tag", evil, "--path", evil],
    ["journal", "add", "note", evil],
    ["audit", "init", "--run", evil, "--scope", evil, "--area", "a=."],
    ["audit", "append", "--area", "a", "--kind", "todo", "--claim", evil, "--title", evil, "--evidence", evil],
    ["audit", "next", "--worker", evil],
    ["audit", "checklist", "write", evil],
    ["audit", "handoff", evil, "--role", "review", evil],
  ]) {
    repo.padlog(words, { PADLOG_SESSION: evil });
  }
  const { page, go, url } = await open(t, browser, repo, "/", { bypassCSP: true });
  const fetched = [];
  page.on("request", (request) => request.resourceType() === "image" && fetched.push(request.url()));
  for (const route of ["/", "/pads?pad=1", "/pads?pad=1&mode=source", "/pads?pad=1&history=1", "/facts", "/journals", "/audits", "/audits?area=a"]) {
    await go(route);
    await setTimeout(500);
    assert.ok((await page.locator("main").textContent()).includes(evil), route);
    assert.equal(await page.locator("main :is(img[src], script, [href^=javascript])").count(), 0, route);
  }
  assert.deepEqual([await page.evaluate(() => window.ran), fetched], [undefined, []]);

  const stranger = await browser.newPage();
  await stranger.goto(url.split("#")[0]);
  await stranger.getByText("lacks the launch capability").waitFor();
  await stranger.close();
});

test("a pad of a megabyte can be edited, and a long list comes in pages", async (t) => {
  const large = "# Part\n\nSome words in a line.\n\n".repeat(31_000);
  const { page, repo, keys, becomes } = await withPad(t, large);
  await page.locator(".cm-line").first().click();
  await keys.type(" one");
  await becomes(large.replace("Part", "Part one"));
  for (let n = 0; n < 120; n++) repo.padlog(["pad", "create", `Pad ${n}`]);
  await page.getByRole("button", { name: "Show more of 21" }).click();
  await page.getByRole("link", { name: /^Plan/ }).waitFor();
});
