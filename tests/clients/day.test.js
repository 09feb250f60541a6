// One working day in each real client. What counts is what reaches the model.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { sandbox } from "../node/sandbox.js";
import { clients, launch } from "./clients.js";
import { asksForSummary, serve } from "./model.js";

function scene(t, harness) {
  const repo = sandbox(t);
  const git = (...words) => repo.run("git", ["-c", "user.name=Dev", "-c", "user.email=dev@example.com", ...words]);
  for (const name of ["zone", "ticket", "fare"]) repo.write(`src/${name}.py`, `${name} = 3\n`);
  repo.write("CLAUDE.md", "Prices are in pence.\n");
  repo.write(".gitignore", ".claude/worktrees\n");
  repo.padlog(["init", "--hooks", "--mcp", "--harness", harness]);
  git("add", "-A");
  git("commit", "-qm", "Start");
  git("worktree", "add", "-q", "../side");
  repo.write("../side/src/zone.py", "zone = 7\n");
  repo.write("../side/src/fare.py", "fare = 9\n");
  repo.padlog(["-C", "../side", "task", "add more zones"], { PADLOG_SESSION: "cleo" });
  repo.padlog(["claim", "src/ticket.py", "--reason", "moving modules"]);
  repo.padlog(["fact", "Zones are counted from one", "--cite", "src/zone.py:1"]);
  repo.padlog(["fact", "Refunds are rounded to the next coin"]);
  repo.padlog(["fact", "ECONNRESET means that the proxy is asleep"]);
  repo.padlog(["pad", "create", "Fares", "--text", "# Next"]);
  return repo;
}

/** Each step may act first (`before`), and says what must be new in the request after it (`brings`). */
function script(repo, client) {
  const path = (file) => join(repo.cwd, file);
  const own = () => repo.padlog(["status"]).sessions.find((session) => session.intent === "cap the fare");
  const inWorktree = client.enterWorktree
    ? [client.enterWorktree("inner"), { ...client.shell("perl -pi -e s/3/9/ src/fare.py") }, client.mcp("fact", { text: "The fare is nine", cite: ["src/fare.py:1"] })]
    : [client.mcp("fact", { text: "The fare is nine", cite: [path("../side/src/fare.py:1")] })];
  const delegation = client.delegate?.("SUBTASK: look at the zones") ?? [];
  return [
    client.mcp("task", { intent: "cap the fare" }),
    client.mcp("pad_use", { id: "1" }),
    client.mcp("claim", { patterns: ["docs"] }),
    client.mcp("journal_add", { category: "plan", text: "first the cap, then the tests" }),
    { ...client.read(path("src/zone.py")), brings: [/Zones are counted from one/] },
    { ...client.edit(path("src/zone.py"), "zone = 3", "zone = 4"), brings: [/src\/zone.py:1 now conflicts with the branch side/, /stale: the code that it cites/] },
    { ...client.shell("perl -pi -e s/3/5/ src/ticket.py"), brings: [/src\/ticket.py is claimed by bob/] },
    { ...client.shell("sh -c 'echo Error: read ECONNRESET; exit 1'; exit 1"), brings: [/the proxy is asleep/] },
    {
      ...client.shell("ls"),
      before: () => [["ping", own().name, "mind the cap"], ["pad", "append", "1", "--text", "more"]].forEach((words) => repo.padlog(words)),
      brings: [/mind the cap/, /your pad #1 has 1 change/],
    },
    ...delegation,
    { ...client.mcp("claim", { patterns: ["tests"] }), after: () => assert.deepEqual(repo.padlog(["status"]).claims.filter((claim) => claim.by === own().name).map((claim) => claim.pattern).sort(), ["docs", "tests"]) },
    ...inWorktree,
    { ...client.shell("ls src"), tokens: client.fullContext },
    client.shell("ls ."),
    ...(client.hasNoStop ? [] : [{ text: "Finished.", tokens: client.compactsBetweenTurns ? client.fullContext : 100, before: () => repo.padlog(["ping", own().name, "STOP and rebase"]), brings: [/STOP and rebase/] }]),
    client.shell("pwd"),
    { text: "Really finished." },
  ];
}

for (const [harness, client] of Object.entries(clients)) {
  test(harness, { timeout: 300_000 }, async (t) => {
    const repo = scene(t, harness);
    const steps = script(repo, client);
    const subSteps = [
      client.mcp("task", { intent: "a part" }),
      client.mcp("check", { paths: ["docs"] }),
      client.hasReadOnlyShell ? client.mcp("done", {}) : client.shell("padlog done"),
      client.report ?? { text: "Looked." },
    ];
    const [requests, subRequests, failures] = [[], [], []];
    let summarised = -1;
    const url = await serve(t, (text, json) => {
      if (asksForSummary(json)) {
        if (requests.length > 3) summarised = requests.length;
        return { text: "<state_snapshot>MAIN: work went on.</state_snapshot>" };
      }
      if (!text.includes("MAIN")) return subSteps[subRequests.push(text) - 1] ?? { text: "Looked." };
      const step = steps[requests.push(text) - 1] ?? { text: "Nothing more." };
      try {
        steps[requests.length - 2]?.after?.();
        step.before?.();
      } catch (error) {
        failures.push(error);
      }
      return step;
    });

    const output = await launch(repo, client.start(url, "MAIN. How are refunds rounded?", repo.cwd));
    if (process.env.KEEP_REQUESTS) writeFileSync(join(process.env.KEEP_REQUESTS, `${harness}.json`), JSON.stringify({ output, requests, subRequests }));

    const count = (text, pattern) => text.split(pattern).length - 1;
    assert.deepEqual(failures, []);
    assert.equal(requests.length, steps.length, output);
    for (const pattern of [/Look up:/, /moving modules/, /rounded to the next coin/]) assert.equal(count(requests[0], pattern), 1, `${pattern} at the start`);
    if (harness !== "gemini") assert.equal(count(requests[0], /Prices are in pence/), 1, "the user's own rules");
    for (const [n, { brings = [] }] of steps.entries()) {
      for (const pattern of brings) assert.deepEqual([count(requests[n], pattern), count(requests[n + 1], pattern)], [0, 1], `${pattern} at step ${n}`);
    }
    assert.equal(count(requests[8], /padlog holds this/), 1, "one brief");
    if (client.delegate) assert.ok(/a sub-agent of/.test(subRequests[0]) && /clear: 1 path/.test(subRequests[2]), "the sub-agent");
    assert.ok(/fare = 9/.test(repo.run("padlog", ["fact", "--show", "4"])), "the fact from a worktree");
    assert.ok(summarised > 0 && /padlog holds this.*\[plan\][^:]*: first the cap/.test(requests.at(-1)), "the plan after a compaction");
  });
}
