// The plugin that `padlog init` writes, driven as each version of OpenCode drives it.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";

import { sandbox } from "./sandbox.js";

const sessionID = "ses_1";
const outside = process.env;

/** Each version's way to start, edit, compact and end, as functions that return the added text. */
const versions = {
  async 1(plugin, directory) {
    const hooks = await plugin.server({ directory });
    const fire = async (name, input, output) => JSON.stringify((await hooks[name]({ sessionID, ...input }, output), output));
    assert.match(await fire("shell.env", {}, { env: {} }), /"OPENCODE_SESSION_ID":"ses_1"/);
    return {
      start: () => fire("experimental.chat.system.transform", {}, { system: [] }),
      edit: () => fire("tool.execute.after", { tool: "edit", args: { filePath: "src/a.rs" } }, { output: "edited" }),
      compact: () => fire("experimental.session.compacting", {}, { context: [] }),
      end: () => hooks.event({ event: { type: "session.deleted", properties: { info: { id: sessionID } } } }),
    };
  },
  async 2(plugin, directory) {
    const hooks = {};
    const hook = async (name, handler) => void (hooks[name] = handler);
    let end;
    const ended = new Promise((resolve) => (end = resolve));
    async function* subscribe() {
      await ended;
      yield { type: "session.deleted", data: { sessionID } };
    }
    await plugin.setup({ location: { directory }, session: { hook }, tool: { hook }, event: { subscribe } });
    const fire = async (name, event) => JSON.stringify((await hooks[name](Object.assign(event, { sessionID })), event));
    return {
      start: () => fire("context", { system: [] }),
      edit: () => fire("execute.after", { tool: "write", input: { path: "src/a.rs" }, status: "completed", result: { content: "edited" } }),
      compact: () => fire("compaction", { system: [] }),
      end,
    };
  },
};

async function load(t, version, env) {
  const repo = sandbox(t);
  repo.padlog(["claim", "src", "--reason", "moving modules"]);
  repo.padlog(["init", "--hooks", "--harness", "opencode"]);
  process.env = { ...repo.env, ...env };
  t.after(() => (process.env = outside));
  const source = readFileSync(`${repo.cwd}/.opencode/plugins/padlog.js`, "base64");
  const { default: plugin } = await import(`data:text/javascript;base64,${source}`);
  return { repo, opencode: await versions[version](plugin, repo.cwd) };
}

for (const version of [1, 2]) {
  test(`plugin API ${version}: start, edit, compaction and end`, async (t) => {
    const { repo, opencode } = await load(t, version);
    assert.match(await opencode.start(), /moving modules/);
    repo.padlog(["journal", "add", "plan", "split the lexer"], { OPENCODE_SESSION_ID: sessionID });
    assert.match(await opencode.edit(), /edited.*moving modules/);
    assert.doesNotMatch(await opencode.edit(), /moving modules/);
    assert.match(await opencode.compact(), /split the lexer/);
    assert.match(await opencode.start(), /split the lexer/);
    await opencode.end();
    for (let tries = 0; tries < 200 && repo.padlog(["status"]).sessions.length > 0; tries++) await setTimeout(50);
    assert.equal(repo.padlog(["journal", "list", "--archives"]).length, 1);
  });

  test(`plugin API ${version}: a missing binary blocks nothing`, async (t) => {
    const { opencode } = await load(t, version, { PATH: "/nowhere" });
    assert.match(await opencode.start(), /"system":\[\]/);
    assert.match(await opencode.edit(), /"edited"/);
  });
}
