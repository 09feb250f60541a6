// The user's allow and deny rules act the same with padlog's hooks as without them.
import assert from "node:assert/strict";
import { test } from "node:test";

import { sandbox } from "../node/sandbox.js";
import { clients, launch } from "./clients.js";
import { serve } from "./model.js";

const rule = (decision, priority, match) => `[[rule]]\n${match}\ndecision = "${decision}"\npriority = ${priority}\n`;
const shellRule = (decision, priority, match) => rule(decision, priority, `toolName = "run_shell_command"\n${match}`);

/** Both allow `padlog task` by its start, `padlog fact exact` as a whole, all of `padlog pad` but `trash`, and one tool of two. */
const withRules = {
  claude(start) {
    const allow = ["Agent", "Bash(padlog task:*)", "Bash(padlog fact exact)", "Bash(padlog pad:*)", "mcp__padlog__claim"];
    const deny = ["Bash(padlog pad trash:*)", "mcp__padlog__forget"];
    const command = [start.command[0], "-p", "--", start.command.at(-1)];
    return { ...start, command, files: { ".claude/settings.json": JSON.stringify({ permissions: { allow, deny } }) } };
  },
  gemini(start) {
    const rules = [
      rule("allow", 100, 'toolName = ["invoke_agent", "generalist", "mcp_padlog_claim"]'),
      shellRule("allow", 100, 'commandPrefix = ["padlog task", "padlog pad"]'),
      shellRule("allow", 100, "commandRegex = 'padlog fact exact\"'"),
      shellRule("deny", 200, 'commandPrefix = "padlog pad trash"'),
      rule("deny", 200, 'toolName = "mcp_padlog_forget"'),
    ];
    const command = start.command.filter((word) => word !== "--yolo");
    return { ...start, command, files: { ...start.files, ".gemini/policies/rules.toml": rules.join("\n") } };
  },
};

/** What a sub-agent's calls leave in the store. */
async function outcome(t, harness, options) {
  const client = clients[harness];
  const repo = sandbox(t);
  repo.padlog(["init", "--mcp", "--harness", harness, ...options]);
  repo.padlog(["pad", "create", "Fares"]);
  repo.padlog(["fact", "old"]);
  const commands = ["task part", "fact exact", "fact other", "pad append 1 --text more", "pad trash 1"];
  const steps = client.delegate("SUBTASK: tidy up");
  const subSteps = [
    ...commands.map((command) => client.shell(`padlog ${command}`)),
    client.mcp("claim", { patterns: ["docs"] }),
    client.mcp("forget", { id: "1", reason: "old" }),
  ];
  let status;
  const url = await serve(t, (text, json) => {
    if (!json.tools?.length) return { text: "Fine." };
    if (text.includes("MAIN")) return steps.shift() ?? { text: "Finished." };
    if (subSteps.length > 0) return subSteps.shift();
    status ??= repo.padlog(["status"]);
    return client.report ?? { text: "Tidied." };
  });
  const output = await launch(repo, withRules[harness](client.start(url, "MAIN", repo.cwd)));
  assert.ok(status, output);
  const pad = repo.padlog(["pad", "read", "1"]);
  const worker = status.sessions.find((session) => session.intent === "part");
  const facts = repo.padlog(["facts"]).map((fact) => fact.body);
  const ran = { task: Boolean(worker), facts, pad: [pad.state, pad.revision], claims: status.claims.map((claim) => claim.pattern) };
  return { ran, isOwnSession: Boolean(worker?.parent) };
}

for (const harness of Object.keys(withRules)) {
  test(`${harness} keeps to the user's rules`, { timeout: 300_000 }, async (t) => {
    const ran = { task: true, facts: ["exact", "old"], pad: ["active", 2], claims: ["docs"] };
    assert.deepEqual(await outcome(t, harness, []), { ran, isOwnSession: false });
    assert.deepEqual(await outcome(t, harness, ["--hooks"]), { ran, isOwnSession: true });
  });
}
