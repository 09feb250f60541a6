// A person sees who needs them, and answers on the spot.
import assert from "node:assert/strict";
import { after, test } from "node:test";

import { eventually, launch, open } from "./browser.js";
import { team } from "./team.js";

const browser = await launch();
after(() => browser.close());

test("the board leads with what needs a person, and a reply reaches the agent", async (t) => {
  const { repo, by } = team(t);
  const { page, keys, problems } = await open(t, browser, repo, "/");
  const need = (...texts) => texts.reduce((rows, hasText) => rows.filter({ hasText }), page.getByRole("region", { name: "Needs you" }).getByRole("listitem"));
  await need("claims overlap", "anna", "bob").waitFor();
  await need("will not merge", "anna and bob", "pricing/fare.py").waitFor();
  await need("handed off", "carl", "The receipt still needs it").waitFor();
  await need("Refunds start", "changed").waitFor();

  await need("before or after").getByRole("textbox").click();
  await keys.type("After tax.\n");
  await page.getByText("You replied: After tax.").waitFor();
  const { pings, sessions } = by("bob", "status");
  assert.deepEqual(pings.map(({ from, text }) => [from, text]), [["human/dashboard", 'Re "Is the cap before or after tax?": After tax.']]);
  assert.ok(sessions.every(({ name }) => name !== "human/dashboard"));
  assert.deepEqual(problems, []);
});

test("a fact is checked against the chosen worktree, confirmed, corrected and retired", async (t) => {
  const { repo } = team(t);
  const { page, button, keys, problems } = await open(t, browser, repo, "/facts");
  const drawer = page.getByRole("dialog", { name: "Fact", exact: true });
  const current = () => repo.padlog(["facts"]).map(({ body, freshness }) => `${body}: ${freshness}`);
  await page.getByRole("link", { name: /Refunds start/ }).click();
  await drawer.locator(".removed", { hasText: "< 30" }).waitFor();
  await drawer.getByLabel("Checked against").selectOption({ label: "anna" });
  await drawer.locator(".cited", { hasText: "< 30" }).waitFor();
  assert.equal(await button("It still holds").count(), 0);
  await drawer.getByLabel("Checked against").selectOption({ label: "main in repo" });
  await button("It still holds").click();
  await button("It still holds").waitFor({ state: "detached" });
  assert.ok(current().includes("Refunds start at 30 minutes late: current"));

  await button("Correct").click();
  await page.getByLabel("What is true").fill("Refunds start at 15 minutes late");
  await button("Record").click();
  await drawer.getByRole("heading", { name: "Fact #3" }).waitFor();
  assert.ok(current().includes("Refunds start at 15 minutes late: current"));
  await button("Retire").click();
  await keys.type("refunds are gone\n");
  await drawer.getByText("retired: refunds are gone").waitFor();
  await button("Close").click();

  await button("New fact").click();
  await keys.type("The base fare is 250 cents");
  await page.getByLabel("Code that shows it").fill("pricing/fare.py:3");
  await button("Record").dblclick();
  await drawer.locator(".cited", { hasText: "250, 120" }).waitFor();
  assert.equal(current().length, 2);
  assert.deepEqual(problems, []);
});

test("a journal is shown as written, takes a ping, and stays put when another agent writes", async (t) => {
  const { repo, by } = team(t);
  by("bob", "journal", "add", "note", "Back to work");
  const { page, keys } = await open(t, browser, repo, "/journals");
  await page.getByText("test **long trips**").waitFor();
  by("anna", "journal", "add", "note", "Rounding is done");
  await page.getByRole("region", { name: "Journals" }).getByRole("link", { name: /^anna/ }).waitFor();
  await page.getByRole("textbox", { name: "Message to bob" }).click();
  await keys.type("Please stop\n");
  assert.equal(await eventually(() => by("bob", "status").pings[0]?.text, "Please stop"), "Please stop");

  by("bob", "journal", "add", "done", "The cap is in");
  await page.getByRole("listitem").filter({ hasText: "update the tariff page" }).getByText("closed").waitFor();
  by("bob", "journal", "archive");
  await page.getByRole("region", { name: "Archives" }).getByRole("link", { name: /^bob/ }).click();
  await page.getByText("archived", { exact: true }).waitFor();
});

test("search is reached by keyboard from any screen, and finds a pad by its number", async (t) => {
  const { page, keys } = await open(t, browser, team(t).repo, "/journals");
  await keys.press("/");
  await keys.type("#2\n");
  await page.getByRole("heading", { name: "Checkout clean-up" }).waitFor();
  await page.getByRole("textbox", { name: "Pad", exact: true }).click();
  await keys.press("ControlOrMeta+k");
  await keys.type("why does halving lose cents\n");
  await page.getByRole("dialog", { name: /Findings/ }).getByText("Odd amounts lose a cent").waitFor();
});

test("a run's findings are one list with their own lines, and its report can be read", async (t) => {
  const { page, button } = await open(t, browser, team(t).repo, "/audits");
  await page.getByText("or BLOCKER, verified").waitFor();
  await page.getByRole("link", { name: "All findings" }).click();
  const drawer = page.getByRole("dialog");
  await drawer.getByText("No currency is stored").waitFor();
  assert.equal(await drawer.locator(".cited").textContent(), "    return paid // 2");
  await button("Close").click();
  await page.getByRole("link", { name: "Report", exact: true }).click();
  await drawer.locator(".markdown").getByText("Odd amounts lose a cent").waitFor();
});

test("a reply says which question it answers, and an answered ping leaves", async (t) => {
  const { repo, by } = team(t);
  by("bob", "journal", "add", "question", "Which currency?");
  by("anna", "ping", "human/dashboard", "May I merge?");
  const { page, keys } = await open(t, browser, repo, "/");
  const need = (hasText) => page.getByRole("region", { name: "Needs you" }).getByRole("listitem").filter({ hasText });
  await need("Which currency?").getByRole("textbox").click();
  await keys.type("Euros\n");
  await need("Which currency?").getByText("You replied: Euros").waitFor();
  assert.equal(await page.getByText("You replied").count(), 1);
  assert.equal(by("bob", "status").pings[0].text, 'Re "Which currency?": Euros');
  await need("May I merge?").getByRole("textbox").click();
  await keys.type("Yes\n");
  await need("May I merge?").waitFor({ state: "detached" });
});

test("a search hit opens a long pad at its section", async (t) => {
  const { repo, by } = team(t);
  by("bob", "pad", "append", "1", "--text", `${"Filler\n\n".repeat(300)}## Far below\n\nThe zeppelin surcharge`);
  const { page, keys } = await open(t, browser, repo, "/");
  await keys.press("/");
  await keys.type("zeppelin\n");
  await page.getByRole("textbox", { name: "Pad", exact: true }).getByText("The zeppelin surcharge").waitFor();
});

test("a renamed agent has one name, and a long journal comes in pages", async (t) => {
  const { repo, by } = team(t);
  for (let n = 0; n < 110; n++) by("bob", "journal", "add", "note", `Step ${n}`);
  by("bob", "task", "cap the fare", "--name", "robert");
  const { page, go, button } = await open(t, browser, repo, "/journals?owner=bob");
  await page.getByRole("heading", { name: "robert" }).waitFor();
  await button("Show more (12 left)").click();
  await page.getByText("update the tariff page").waitFor();
  await go("/");
  await page.getByRole("region", { name: "Recent activity" }).getByText("robert").first().waitFor();
  assert.equal(await page.locator(":is([aria-label='Recent activity'], [aria-label=Sessions], [aria-label=Claims]) .name", { hasText: /^bob$/ }).count(), 0);
});
