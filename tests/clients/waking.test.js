// In each real client that allows it, an agent at its prompt is woken, and a headless run is not held up.
import assert from "node:assert/strict";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import { sandbox } from "../node/sandbox.js";
import { clients, launch, openTerminal } from "./clients.js";
import { asksForSummary, serve } from "./model.js";

async function until(isTrue, describe) {
  for (const started = Date.now(); !isTrue(); await sleep(50)) {
    if (Date.now() - started > 45_000) assert.fail(describe());
  }
}

async function prepare(t, harness, steps) {
  const repo = sandbox(t);
  const git = (...words) => repo.run("git", ["-c", "user.name=Dev", "-c", "user.email=dev@example.com", ...words]);
  repo.padlog(["init", "--hooks", "--wake", "--harness", harness, ...(clients[harness].hasReadOnlyShell ? ["--mcp"] : [])]);
  mkdirSync(join(repo.cwd, "src"));
  git("add", "-A");
  git("commit", "-qm", "Start");
  const requests = [];
  const url = await serve(t, (text, json) => (asksForSummary(json) ? { text: "A title" } : (steps[requests.push(text) - 1] ?? { text: "I will wait." })));
  const listeners = () => repo.run("sh", ["-c", `for p in /proc/[0-9]*; do [ "$(readlink $p/cwd)" = "$PWD" ] && grep -las '[l]isten' $p/cmdline; done; true`]);
  return { repo, git, requests, listeners, start: clients[harness].start(url, "Work through the plan", repo.cwd) };
}

for (const [harness, client] of Object.entries(clients).filter(([, client]) => client.interactive)) {
  test(`a ping and a ready item wake ${harness}`, { timeout: 400_000 }, async (t) => {
    let tmux;
    t.after(async () => {
      tmux?.("kill-server");
      await until(() => listeners() === "", () => "a listener outlived its client");
      await sleep(2_000);
    });
    const steps = [client.hasReadOnlyShell ? client.mcp("next", {}) : client.shell("cd src && padlog next")];
    const { repo, git, requests, listeners, start } = await prepare(t, harness, steps);
    repo.padlog(["pad", "create", "Plan", "--text", "- [ ] F1 Cap the fare\n- [ ] F2 Show the cap (after F1)"]);
    git("worktree", "add", "-q", "-b", "cap", "../cap");
    repo.padlog(["-C", "../cap", "next"]);
    repo.write("../cap/fare.js", "exports.cap = 90;\n");
    git("-C", "../cap", "add", "-A");
    git("-C", "../cap", "commit", "-qm", "Cap");
    repo.padlog(["-C", "../cap", "done"]);

    tmux = openTerminal(repo, client.interactive(start, repo.cwd));
    const screen = () => tmux("capture-pane", "-p");
    const agent = () => repo.padlog(["board", "main"])[0].sessions.find(({ name }) => name.startsWith(harness));
    const idleAfter = (count) => until(() => requests.length === count && agent()?.state === "resting" && listeners() !== "", screen);
    await idleAfter(2);
    assert.match(requests[1], /F2 waits for F1, done on cap and not merged/);

    const { name } = agent();
    let started = Date.now();
    assert.equal(repo.padlog(["ping", name, "use whole pence"]).woken, true);
    await until(() => requests.length === 3, screen);
    t.diagnostic(`a ping woke it in ${Date.now() - started} ms`);
    assert.match(requests[2], /padlog: there is news for you/);
    await idleAfter(3);

    started = Date.now();
    git("merge", "-q", "cap");
    await until(() => requests.length === 4, screen);
    t.diagnostic(`a merge woke it in ${Date.now() - started} ms`);
    assert.match(requests[3], /use whole pence[^]*an item of plan #1 is ready/);
    await idleAfter(4);

    // Our own sentence is not a person's prompt, so it does not renew the number of wakes.
    for (let count = 5; count < 9; count++) {
      assert.equal(repo.padlog(["ping", name, `round ${count}`]).woken, true);
      await idleAfter(count);
    }
    assert.equal(repo.padlog(["ping", name, "once too often"]).woken, false);
    await sleep(2_000);
    assert.equal(requests.length, 8);
    assert.match(agent().asked, /Work through the plan/);
  });

  test(`a headless ${harness} ends as it would without`, { timeout: 300_000 }, async (t) => {
    const { repo, requests, listeners, start } = await prepare(t, harness, []);
    const output = await launch(repo, start);
    assert.match(output, /I will wait/);
    assert.equal(requests.length, 1, output);
    await until(() => listeners() === "", () => "a listener outlived its client");
  });
}
