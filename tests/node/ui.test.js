// The screens around the editor: lifecycle, history, audits, and hostile text.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { setTimeout } from "node:timers/promises";

import { eventually, launch, open } from "./browser.js";
import { openPad } from "./pad.js";
import { sandbox } from "./sandbox.js";

const browser = await launch();
after(() => browser.close());

test("create, rename, search, revert and the lifecycle", async (t) => {
  const { page, repo, button, keys } = await openPad(t, browser, "other\n");
  const answer = async (opener, text) => {
    await button(opener).click();
    await page.getByRole("dialog").getByRole("textbox").fill(text);
    await keys.press("Enter");
  };
  const stored = async (key, expected) => assert.equal(await eventually(() => repo.padlog(["pad", "read", "2"])[key], expected), expected);
  await answer("New pad", "Second");
  await page.getByRole("heading", { name: "Second" }).waitFor();
  await page.getByText("Write a plan").waitFor();
  await keys.type("# Needle");
  await answer("Rename", "Renamed");
  await stored("title", "Renamed");
  await stored("content", "# Needle");
  await page.getByRole("searchbox").fill("needle");
  await page.getByRole("link", { name: /Plan/ }).waitFor({ state: "detached" });
  await button("Archive").click();
  await button("Restore").waitFor();
  await answer("Trash", "obsolete");
  await page.getByText("moved this pad to the trash: obsolete").waitFor();
  await button("Recover").click();
  await button("Restore").click();
  await button("History").click();
  await button("Whole revision").click();
  await page.locator(".history").getByText("# Needle", { exact: true }).waitFor();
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
  await shows("bob is on no audit run");
  await page.getByRole("button", { name: "Start a run" }).click();
  await page.keyboard.type("money rules");
  await page.keyboard.press("Tab");
  await page.keyboard.type("Rounding errors");
  await page.getByRole("button", { name: "Start", exact: true }).dblclick();
  await shows("Rounding errors");
  await shows("An agent joins with padlog audit use 'money");
  await shows("Progress 0/2 (0%)");
  assert.deepEqual(repo.padlog(["audit", "list"]).map(({ run_id, scope }) => [run_id, scope]), [["money rules", "Rounding errors"]]);
  run("next --worker scout");
  run("append --area core --severity high --file core/lib.rs --line 2 --claim unchecked --status verified");
  run("checklist write read");
  run("checklist check 1");
  run("handoff t1 --role review --verdict pass");
  for (const text of ["Progress 1/2 (50%)", "1 sub-agent active", "✓HIGH 1", "The checklist is ahead", "Resume area core"]) await shows(text);
  await page.getByRole("region", { name: "Timeline and handoffs" }).getByText("PASS").waitFor();
  await audit.getByRole("link", { name: "core" }).first().click();
  assert.equal(await page.locator(".cited").textContent(), "the cited line");
  await page.keyboard.press("Escape");

  await page.getByRole("separator", { name: "Resize the columns" }).press("ArrowRight");
  await page.reload();
  assert.equal(await page.getByRole("separator", { name: "Resize the columns" }).getAttribute("aria-valuenow"), "37");
  run("init");
  await shows("Previous audit: money");
  await page.getByRole("button", { name: "Hide audit grid" }).click();
  await page.getByRole("region", { name: "Agents" }).waitFor({ state: "detached" });
  assert.deepEqual(problems, []);
});

test("script in every text field stays inert, even without the CSP", async (t) => {
  const repo = sandbox(t);
  const evil = "<img src=x onerror=window.ran=1><script>window.ran=1</script>";
  const evilPath = "<img src=x onerror=window.ran=1>";
  repo.write(evilPath, evil);
  const body = `${evil}\n\nInline ${evil} [link](javascript:window.ran=1) ![remote](/tracker.png)\n`;
  for (const words of [
    ["task", evil],
    ["pad", "create", evil, "--text", body],
    ["pad", "use", "1"],
    ["claim", evilPath, "--reason", evil],
    ["fact", evil, "--pin", "--tag", evil, "--path", evilPath],
    ["journal", "add", "blocker", body],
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
  for (const route of ["/", "/pads?pad=1", "/pads?pad=1&mode=source", "/pads?pad=1&history=1", "/facts", "/facts?fact=1", "/journals", "/audits", "/audits?area=a", "/audits?view=report"]) {
    await go(route);
    await setTimeout(500);
    assert.ok((await page.locator("main").textContent()).includes(evil), route);
    assert.equal(await page.locator("main :is(img[src], script, [href^=javascript])").count(), 0, route);
  }
  assert.deepEqual([await page.evaluate(() => window.ran), fetched], [undefined, []]);

  const stranger = await browser.newPage();
  await stranger.goto(url.split("#")[0]);
  await stranger.getByText("Open the address that padlog ui prints").waitFor();
  await stranger.close();
});

test("a double click makes one pad, a refusal stays until it is dismissed, and a long list comes in pages", async (t) => {
  const { page, repo, button, keys } = await openPad(t, browser, "text\n");
  await button("New pad").click();
  await keys.type("x".repeat(300));
  await keys.press("Enter");
  const refusal = page.getByRole("dialog").getByRole("alert");
  assert.doesNotMatch(await refusal.textContent(), /--/);
  await keys.press("ControlOrMeta+a");
  await keys.type("Once");
  await refusal.getByRole("button", { name: "Dismiss" }).click();
  await refusal.waitFor({ state: "detached" });
  await button("Create").dblclick();
  await page.getByRole("heading", { name: "Once" }).waitFor();
  assert.equal(repo.padlog(["pad", "list"]).length, 2);

  for (let n = 0; n < 119; n++) repo.padlog(["pad", "create", `Pad ${n}`]);
  await button("Show more (21 left)").click();
  await page.getByRole("link", { name: /^Plan/ }).waitFor();
});

test("a link works in a new tab, the search box follows the list, and ages go on counting", async (t) => {
  const { page } = await openPad(t, browser, "text\n");
  await page.getByRole("searchbox").pressSequentially("absent");
  await page.getByText("No pad matches.").waitFor();
  await page.getByRole("link", { name: "Pads", exact: true }).click();
  await page.getByRole("link", { name: /^Plan/ }).waitFor();
  assert.equal(await page.getByRole("searchbox").inputValue(), "");

  const tab = await page.context().newPage();
  await tab.clock.install();
  await tab.goto(page.url());
  await tab.getByRole("link", { name: /^Plan.*just now/ }).waitFor();
  await tab.clock.fastForward("05:30");
  await tab.getByRole("link", { name: /^Plan.*5m ago/ }).waitFor();
});
