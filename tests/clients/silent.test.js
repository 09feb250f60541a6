// In each real client, an agent that never calls padlog is remembered all the same.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";

import { sandbox } from "../node/sandbox.js";
import { clients, launch } from "./clients.js";
import { asksForSummary, serve } from "./model.js";

const TASK = "Cap the fare at 90, and never use floats";
const WORDS = "The cap is in whole pence.";

for (const [harness, client] of Object.entries(clients)) {
  test(`a silent agent in ${harness}`, { timeout: 300_000 }, async (t) => {
    const repo = sandbox(t);
    const git = (...words) => repo.run("git", ["-c", "user.name=Dev", "-c", "user.email=dev@example.com", ...words]);
    repo.write("fare.js", "exports.cap = 0;\n");
    repo.write("fare.test.js", 'require("node:test")("cap", () => require("node:assert").equal(require("./fare.js").cap, 90));\n');
    repo.padlog(["init", "--hooks", "--harness", harness, ...(harness === "copilot" ? ["claude"] : [])]);
    git("add", "-A");
    git("commit", "-qm", "Start");

    const row = () => repo.padlog(["board"])[0];
    const file = join(repo.cwd, "fare.js");
    const steps = [
      client.shell("node --test"),
      client.read(file),
      client.edit(file, "exports.cap = 0;", "exports.cap = 90;"),
      { ...client.shell("node --test 2>&1 | tail -8"), tokens: client.fullContext },
      client.shell("ls"),
      // A ping gives a second turn to a client that compacts only between two.
      ...(client.compactsBetweenTurns ? [{ text: "Capped.", tokens: client.fullContext, before: () => repo.padlog(["ping", "main", "one more thing"]) }] : []),
      client.shell("pwd"),
      { text: WORDS },
    ];
    const requests = [];
    const results = [];
    const url = await serve(t, (text, json) => {
      if (asksForSummary(json)) return { text: "<state_snapshot>Work went on.</state_snapshot>" };
      const step = steps[requests.push(text) - 1] ?? { text: WORDS };
      results.push(row().tests?.result);
      step.before?.();
      return step;
    });
    const output = await launch(repo, client.start(url, TASK, repo.cwd));

    assert.equal(requests.length, steps.length, output);
    assert.equal(requests[0].split("padlog holds this").length, 2, "one brief");
    assert.equal(results[1], "failed");
    assert.match(requests.at(-1), /Asked: (\\")?Cap the fare at 90/, "the task after a compaction");
    const { task, tests, last_words, sessions } = row();
    assert.ok(task.includes(TASK), task);
    assert.deepEqual([tests.result, tests.current, last_words?.split("\n").at(-1)], ["passed", true, WORDS]);
    assert.deepEqual(sessions.map(({ name, live }) => [name.split("-")[0], live]), [[harness, false]]);
  });
}
