// Running the day from the board, with agents played through the real hooks.
import assert from "node:assert/strict";
import { join } from "node:path";
import { after, test } from "node:test";

import { agent, day } from "./agents.js";
import { eventually, launch, open } from "./browser.js";
import { sandbox } from "./sandbox.js";
import { team } from "./team.js";

const browser = await launch();
after(() => browser.close());

const itemsOf = (page, name) => (...texts) => texts.reduce((rows, hasText) => rows.filter({ hasText }), page.getByRole("region", { name, exact: true }).getByRole("listitem"));

async function onBoard(t, route = "/", options = {}) {
  const repo = sandbox(t);
  const agents = day(repo);
  const ui = await open(t, browser, repo, route, options);
  return { ...ui, ...agents, repo, row: itemsOf(ui.page, "Board"), need: itemsOf(ui.page, "Needs you") };
}

test("each line has its state, task, last words, tests and conflicts, and opens to the rest", async (t) => {
  const { page, keys, row, repo, rounding, problems } = await onBoard(t);
  await row("unmerged", "cap", "F1 done", "__init__.py exports it", "tests passed", "Conflicts with rounding").waitFor();
  await row("working", "Round distances up", "tests failed").waitFor();
  await row("waiting", "refunds", "1 uncommitted file").waitFor();
  await row("merged", "decimals").waitFor();
  assert.deepEqual(await itemsOf(page, "Merge in this order")().allTextContents(), ["cap"]);

  repo.write("../rounding/pricing/fare.py", `BASE, PER_KM = 250, 120\n\n\ndef fare(km):\n${"    km += 0  # a long comment that fills the line\n".repeat(80)}    return last_line\n`);
  await row("working", "rounding").click();
  const drawer = page.getByRole("dialog");
  for (const text of ["Round distances up to whole kilometres", "+    return last_line", "+    return min(BASE + PER_KM * km, 9000)"]) await drawer.getByText(text).first().waitFor();
  await itemsOf(page, "Commits")("Round distances up").waitFor();
  await drawer.getByRole("textbox").click();
  await keys.type("Wait for the cap\n");
  await page.getByRole("status").getByText("Sent to anna").waitFor();
  assert.match(rounding.shell("true"), /Wait for the cap/);
  assert.deepEqual(problems, []);
});

test("a reply answers one ping, quotes it, and reaches the session that asked", async (t) => {
  const { page, keys, need, repo, cap, refunds } = await onBoard(t);
  await need("15 or at 30 minutes").getByRole("textbox").click();
  await keys.type("30\n");
  await need("15 or at 30 minutes").waitFor({ state: "detached" });
  assert.match(refunds.shell("true"), /Re 'Does a refund start at 15 or at 30 minutes late\?': 30/);

  cap.padlog("task", "capping", "--name", "max");
  cap.padlog("ping", "human/dashboard", "May I rename __init__.py?");
  cap.padlog("ping", "human/dashboard", "May I merge?");
  cap.padlog("task", "waiting", "--name", "max-the-first");
  const namesake = agent(repo, "other", "other");
  namesake.padlog("task", "something else", "--name", "max");
  await need("May I rename __init__.py?").getByRole("textbox").click();
  await keys.type("Yes\n");
  await page.getByRole("status").getByText(/Sent to max-the-first.*could not be woken/).waitFor();
  await need("May I rename").waitFor({ state: "detached" });
  assert.equal(await need("May I merge?").count(), 1);
  assert.match(cap.padlog("journal", "read"), /Re "May I rename __init__.py\?": Yes/);
  assert.doesNotMatch(namesake.padlog("journal", "read"), /Yes/);
});

test("a reply says that it woke the agent", async (t) => {
  const { page, keys, need, repo, refunds } = await onBoard(t);
  for (const event of ["SessionStart", "Stop"]) refunds.hook(event, {}, ["--wake"]);
  const isListening = () => repo.padlog(["ping", "carl", "Are you there?"]).woken;
  assert.equal(await eventually(isListening, true), true);
  await need("15 or at 30 minutes").getByRole("textbox").click();
  await keys.type("30\n");
  await page.getByRole("status").getByText("Sent to carl. It was woken.").waitFor();
  refunds.end();
});

test("dismissed work stays away until something happens to it", async (t) => {
  const { page, button, row, need, repo, rounding } = await onBoard(t);
  rounding.padlog("handoff", "One test still fails");
  await need("handed off").getByRole("button", { name: "Dismiss" }).click();
  await need("handed off").waitFor({ state: "detached" });
  await row("decimals", "F3").click();
  await page.getByRole("dialog").getByRole("button", { name: "Dismiss" }).click();
  await row("decimals", "F3").waitFor({ state: "detached" });
  assert.ok(repo.padlog(["board"]).every(({ branch }) => branch !== "decimals"));
  await page.getByRole("button", { name: /Show older and dismissed/ }).click();
  await row("dismissed", "decimals").waitFor();
  await button("Hide older and dismissed work").click();
  agent(repo, "decimals", "dora").shell("git commit -q --allow-empty -m More");
  await row("decimals", "F3").waitFor();
});

test("the title counts what needs the person, and a new need is announced", async (t) => {
  const { page, cap } = await onBoard(t, "/", { permissions: ["notifications"] });
  await page.evaluate(() => {
    window.announced = [];
    window.Notification = new Proxy(Notification, { construct: (real, [title, options]) => window.announced.push(options.body) && new real(title, options) });
  });
  assert.equal(await eventually(() => page.title(), "(2) padlog"), "(2) padlog");
  await page.getByLabel("Notify me").check();
  await page.getByRole("link", { name: "Facts", exact: true }).click();
  cap.padlog("ping", "human/dashboard", "May I merge?");
  assert.equal(await eventually(() => page.title(), "(3) padlog"), "(3) padlog");
  assert.deepEqual(await page.evaluate(() => window.announced), ["bob: May I merge?"]);
});

test("a plan shows each item's state, and what waits for what", async (t) => {
  const { page, git } = await onBoard(t, "/pads?pad=1");
  const states = async () => (await page.locator(".cm-line .state").allTextContents()).join(" ");
  assert.equal(await eventually(states, "done waiting merged waiting waiting"), "done waiting merged waiting waiting");
  const picture = page.getByRole("group", { name: "What waits for what" });
  const left = async (text) => (await picture.getByText(text).boundingBox()).x;
  assert.ok((await left("F1 Cap")) < (await left("F2 Show")) && (await left("F4 Update")) < (await left("F5 Announce")));
  assert.equal(await picture.locator("path").count(), 5);
  git("merge", "cap", "-m", "The cap");
  assert.equal(await eventually(states, "merged ready merged ready waiting"), "merged ready merged ready waiting");
});

test("the worst finding comes first, and the report says what it leaves out", async (t) => {
  const { repo, by } = team(t);
  const finding = (severity, claim, ...more) => by("anna", "audit", "append", "--area", "pricing", "--severity", severity, "--claim", claim, ...more);
  const blocker = finding("blocker", "The only blocker", "--file", "pricing/fare.py", "--line", "3");
  for (let n = 0; n < 59; n++) finding("low", `Minor ${n}`);
  const { page, button, go } = await open(t, browser, repo, "/audits?view=findings");
  const findings = itemsOf(page, "Findings");
  assert.match(await findings().first().textContent(), /The only blocker/);
  await page.getByLabel("Status").selectOption("Verified");
  assert.equal(await eventually(() => findings().count(), 1), 1);
  await button("Close").click();
  await page.getByRole("link", { name: /^HIGH 1/ }).click();
  await findings("The only blocker").waitFor();
  assert.equal(await findings().count(), 1);
  await button("Close").click();
  await page.getByRole("link", { name: "Notes on the whole run" }).click();
  await page.getByRole("dialog").getByText("No currency is stored").waitFor();
  await button("Close").click();

  repo.write("pricing/fare.py", "nothing = 'is left'\n".repeat(20));
  await page.getByText("1 stale finding, left out of the report").waitFor();
  assert.equal(repo.padlog(["audit", "status"], { PADLOG_SESSION: "anna" }).findings_stale, 1);
  await page.getByRole("link", { name: "Report", exact: true }).click();
  for (const text of [/BLOCKER.*not verified: The only blocker/, /HIGH.*its code has changed/, "Files that nobody reviewed", "web/checkout.js"]) await page.getByRole("dialog").getByText(text).first().waitFor();

  finding("high", "Less bad than it looked", "--file", "pricing/fare.py", "--line", "3", "--supersedes", blocker.id);
  await go(`/audits?view=findings&note=${blocker.id}`);
  await findings("The only blocker", /too much to be found|is gone/).waitFor();
  assert.equal(await page.locator(".cited").count(), 0);
  await page.getByRole("link", { name: /superseded by/ }).click();
  await findings("Less bad than it looked").waitFor();
});

test("a run that starts with a mistyped path says so", async (t) => {
  const { page, keys, button } = await onBoard(t, "/audits");
  await button("Start a run").first().click();
  await keys.type("money");
  await page.getByLabel("Paths").click();
  await keys.type("pricing, wbe\n");
  await page.getByRole("status").getByText("The run has started, but this checkout has no wbe.").waitFor();
});

test("a correction keeps citations that cannot be placed, and the old fact leads to the new", async (t) => {
  const { repo } = team(t);
  repo.write("pricing/fare.py", "gone = True\n");
  const { page, button, go } = await open(t, browser, repo, "/facts?fact=1");
  await button("Correct").click();
  await page.getByLabel("What is true").fill("Refunds start at half an hour");
  await button("Record").click();
  await page.getByRole("heading", { name: "Fact #3" }).waitFor();
  assert.deepEqual(repo.padlog(["-C", "../anna", "fact", "--show", "3"]).citations.map(({ line, freshness }) => [line, freshness]), [[10, "current"]]);
  await go("/facts?fact=1");
  await page.getByRole("dialog").getByRole("link", { name: "superseded by #3" }).click();
  await page.getByRole("heading", { name: "Fact #3" }).waitFor();
});

test("a journal's search hit opens at its entry", async (t) => {
  const repo = sandbox(t);
  repo.padlog(["journal", "add", "decision", "The zeppelin is blue"]);
  for (let n = 0; n < 110; n++) repo.padlog(["journal", "add", "note", `Note ${n}`]);
  const { page, keys } = await open(t, browser, repo, "/");
  await page.getByRole("button", { name: /Search everything/ }).click();
  await keys.type("zeppelin\n");
  const entry = page.locator(".sought", { hasText: "zeppelin" });
  assert.equal(await eventually(async () => (await entry.boundingBox()).y < 860, true), true);
});

test("a removed worktree does not empty the screen, even the one that the server started in", async (t) => {
  const { repo } = team(t);
  const anna = join(repo.cwd, "../anna");
  const { page } = await open(t, browser, { ...repo, cwd: anna }, `/facts?worktree=${encodeURIComponent(join(repo.cwd, "../bob"))}`);
  await page.getByText("Refunds start").waitFor();
  for (const name of ["anna", "bob"]) repo.run("git", ["worktree", "remove", "--force", `../${name}`]);
  await page.getByText(/bob is gone/).waitFor();
  await page.getByRole("listitem").filter({ hasText: "Refunds start" }).getByText("changed").waitFor();
});

test("a failing sync is shown with its cause", async (t) => {
  const repo = sandbox(t);
  repo.run("git", ["config", "padlog.remote", "../nowhere.git"]);
  repo.run("git", ["config", "padlog.autoSync", "true"]);
  repo.padlog(["pad", "create", "Plan"]);
  const { page } = await open(t, browser, repo, "/");
  await page.getByRole("region", { name: "Sync" }).getByText("1 revision unsent").waitFor();
  await page.getByRole("region", { name: "Sync" }).getByText(/does not appear to be a git repository/).waitFor();
  repo.run("git", ["config", "padlog.autoSync", "false"]);
});

test("every screen fits in 600 px, also with thirty branches", async (t) => {
  const { page, go, row, git, repo } = await onBoard(t, "/", { viewport: { width: 600, height: 800 } });
  for (let n = 0; n < 26; n++) git("branch", `feature/a-rather-long-name-for-branch-number-${n}`, "rounding");
  repo.padlog(["fact", "A fare starts at 250 cents", "--cite", "pricing/fare.py:1"]);
  repo.padlog(["journal", "add", "note", "A note"]);
  repo.padlog(["audit", "init", "--area", "pricing=pricing"]);
  await row("number-25").first().waitFor();
  for (const route of ["/", "/?line=cap", "/pads?pad=1", "/pads?pad=1&history=1", "/facts", "/facts?fact=1", "/journals", "/audits", "/audits?view=findings", "/audits?view=report"]) {
    await go(route);
    await page.waitForTimeout(700);
    const tooWide = await page.evaluate(() => [...document.querySelectorAll("html, main, .top, dialog, .pad, .column, .grid > section")].filter((box) => box.scrollWidth > box.clientWidth + 1).map((box) => box.className || box.tagName));
    assert.deepEqual(tooWide, [], route);
  }
});

test("in 600 px the open pad's tab is in view", async (t) => {
  const repo = sandbox(t);
  for (let n = 1; n <= 12; n++) repo.padlog(["pad", "create", `Pad number ${n}`]);
  const { page } = await open(t, browser, repo, "/pads?pad=6", { viewport: { width: 600, height: 800 } });
  const isInView = async () => {
    const { x, width } = await page.locator(".index [aria-current]").boundingBox();
    return x >= 0 && x + width <= 601;
  };
  assert.equal(await eventually(isInView, true), true);
});
