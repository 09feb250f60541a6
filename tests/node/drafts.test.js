// Nothing that a person typed is lost, or discarded unasked.
import assert from "node:assert/strict";
import { after, test } from "node:test";

import { launch, serve, visit } from "./browser.js";
import { openPad } from "./pad.js";

const browser = await launch();
after(() => browser.close());

/** The draft says "mine edited", and an agent has rewritten that line and added another. */
async function inConflict(t) {
  const ui = await openPad(t, browser, "# A\n\nmine\n\n# B\n");
  await ui.clickAfter("mine");
  await ui.keys.type(" edited");
  ui.repo.padlog(["pad", "replace", "1", "--text", "# A\n\ntheirs\n\n# B\nadded\n", "--revision", "1"]);
  await ui.page.getByRole("alert", { name: "Conflict" }).getByText("+theirs").waitFor();
  return ui;
}

test("steady typing is saved as it goes, and the rest when the tab closes", async (t) => {
  const { page, keys, body, clickAfter, becomes } = await openPad(t, browser, "Start\n");
  await clickAfter("Start");
  await keys.type(" on".repeat(16), { delay: 100 });
  assert.match(body(), /^Start on on/);
  await keys.type(" last");
  await page.close({ runBeforeUnload: true });
  await becomes(`Start${" on".repeat(16)} last\n`);
});

test("a draft that cannot be saved warns on leaving, and is found again after a restart", async (t) => {
  const { page, repo, url, stop, keys, clickAfter, becomes, reaches } = await openPad(t, browser, "Start\n\n# Log\n");
  await clickAfter("Start");
  await stop();
  await keys.type(" offline");
  await reaches("failed");
  const warning = page.waitForEvent("dialog");
  await page.close({ runBeforeUnload: true });
  await (await warning).accept();
  repo.padlog(["pad", "append", "1", "--text", "meanwhile"]);

  const restarted = await serve(t, repo);
  assert.equal(new URL(restarted.url).origin, new URL(url).origin);
  const again = await visit(page.context(), restarted.url, "/pads");
  await becomes("Start offline\n\n# Log\nmeanwhile\n");
  assert.deepEqual(again.problems, []);
});

test("a line that both rewrote pauses autosave, survives a reload, and is resolved side by side", async (t) => {
  const { page, body, button, keys, becomes, reaches } = await inConflict(t);
  page.once("dialog", (warning) => warning.accept());
  await page.reload();
  await button("Resolve side by side").click();
  assert.doesNotMatch(body(), /edited/);
  await page.getByRole("textbox", { name: "Their text" }).getByText("theirs").waitFor();
  await page.getByRole("textbox", { name: "Your text" }).locator(".cm-line", { hasText: "mine edited" }).click();
  await keys.type(" and theirs");
  await button("Save my side").click();
  await becomes("# A\n\nmine edited and theirs\n\n# B\nadded\n");
  await reaches("saved");
});

test("Archive and switching pads keep a draft, and loading the remote version asks first", async (t) => {
  const { page, repo, editor, button, keys, clickAfter, reaches } = await inConflict(t);
  repo.padlog(["pad", "create", "Other"]);
  await clickAfter("edited");
  await keys.type(" more");
  await button("Archive").click();
  await page.getByText("Your draft is not saved yet").waitFor();
  await page.getByRole("link", { name: /^Other/ }).click();
  await page.getByRole("link", { name: /Plan.*unsaved draft/ }).click();

  page.once("dialog", (question) => question.dismiss());
  await button("Load the remote version").click();
  await editor.getByText("mine edited more").waitFor();
  page.once("dialog", (question) => question.accept());
  await button("Load the remote version").click();
  await editor.getByText("theirs").waitFor();
  await reaches("saved");
  const { revision, state } = repo.padlog(["pad", "read", "1"]);
  assert.deepEqual([revision, state], [2, "active"]);
});

test("a draft outlives an agent's archiving, and saving goes on after Restore", async (t) => {
  const { repo, page, button, keys, clickAfter, becomes, reaches } = await openPad(t, browser, "Start\n");
  await clickAfter("Start");
  await keys.type(" kept");
  repo.padlog(["pad", "archive", "1", "--revision", "1"]);
  await reaches("failed");
  await page.getByRole("link", { name: "Pads", exact: true }).click();
  await page.getByText("No pad matches.").waitFor();
  await page.getByRole("link", { name: /Plan.*unsaved draft/ }).click();
  await button("Restore").click();
  await becomes("Start kept\n");
  await clickAfter("kept");
  await keys.type(" and more");
  await becomes("Start kept and more\n");
});

test("a draft that is already stored is no conflict", async (t) => {
  const { repo, keys, clickAfter, reaches } = await openPad(t, browser, "Same\n");
  await clickAfter("Same");
  await keys.type("!");
  await reaches("unsaved");
  repo.padlog(["pad", "replace", "1", "--text", "Same!\n", "--revision", "1"]);
  await reaches("saved");
  assert.equal(repo.padlog(["pad", "read", "1"]).revision, 2);
});

test("a line that was saved on closing is not added again after an agent changes it", async (t) => {
  const { page, repo, url, keys, body, clickAfter, becomes } = await openPad(t, browser, "- [ ] first\n");
  await clickAfter("first");
  await keys.type("\nship it");
  await page.close({ runBeforeUnload: true });
  await becomes("- [ ] first\n- [ ] ship it\n");
  repo.padlog(["pad", "check", "1", "ship it"]);
  const again = await visit(page.context(), url, "/pads?pad=1");
  await again.page.waitForFunction(() => localStorage.length === 1);
  assert.equal(body(), "- [ ] first\n- [x] ship it\n");
});

test("neither a second tab nor a lost answer doubles a line", async (t) => {
  const { page, url, keys, clickAfter, becomes, reaches } = await openPad(t, browser, "- beta\n");
  await clickAfter("beta");
  await page.route("**/pad/replace", (route) => route.fetch().then(() => route.abort()), { times: 1 });
  // The page may show the failure only for a moment, so the request is what tells of it.
  const lost = page.waitForEvent("requestfailed", (request) => request.url().endsWith("/pad/replace"));
  await keys.type("\ngam");
  await lost;
  const other = await visit(page.context(), url, "/pads?pad=1");
  await keys.type("ma ray");
  await reaches("saved");
  await other.page.getByText("gamma ray").waitFor();
  await becomes("- beta\n- gamma ray\n");
});

test("a conflict that is put off takes in what the agent changes meanwhile", async (t) => {
  const { page, repo, button, becomes } = await inConflict(t);
  await button("Resolve side by side").click();
  await button("Later").click();
  repo.padlog(["pad", "patch", "1", "--old", "added", "--new", "added and improved"]);
  page.once("dialog", (warning) => warning.accept());
  await page.reload();
  await button("Resolve side by side").click();
  await button("Save my side").click();
  await becomes("# A\n\nmine edited\n\n# B\nadded and improved\n");
});
