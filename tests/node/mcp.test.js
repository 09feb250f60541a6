// The official MCP client against the real server, with and without `initialize`.
import assert from "node:assert/strict";
import { test } from "node:test";

import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

import { sandbox } from "./sandbox.js";

for (const [era, mode] of [["legacy", "legacy"], ["modern", { pin: "2026-07-28" }]]) {
  test(`every tool, in the ${era} protocol`, async (t) => {
    const repo = sandbox(t);
    repo.write("src/a.rs", "one\ntwo\n");
    repo.padlog(["claim", "src"]);
    const client = new Client({ name: "test", version: "1" }, { versionNegotiation: { mode } });
    await client.connect(new StdioClientTransport({ command: "padlog", args: ["mcp"], cwd: repo.cwd, env: { ...repo.env, PADLOG_SESSION: "anna" } }));
    t.after(() => client.close());
    assert.equal(client.getProtocolEra(), era);
    const unused = new Set((await client.listTools()).tools.map((tool) => tool.name));
    const attempt = async (name, input = {}) => {
      unused.delete(name);
      const result = await client.callTool({ name, arguments: input });
      assert.deepEqual(JSON.parse(result.content[0].text), result.structuredContent);
      return result;
    };
    const call = async (name, input) => {
      const result = await attempt(name, input);
      assert.ok(!result.isError, result.content[0].text);
      return result.structuredContent;
    };
    const refusal = async (name, input) => {
      const { isError, structuredContent } = await attempt(name, input);
      assert.ok(isError && structuredContent.error.hint);
      return structuredContent.error.code;
    };

    assert.equal((await call("status")).sessions[0].name, "bob");
    assert.equal((await call("board")).items[0].branch, "main");
    await call("task", { intent: "fix the login" });
    await call("pad_create", { title: "Login", text: "# Plan\n" });
    await call("pad_use", { id: 1 });
    await call("pad_append", { id: "1", section: "Plan", text: "first", revision: null });
    assert.equal(await refusal("pad_edit", { id: 1, section: "Plan", text: "x", revision: 1 }), "stale_revision");
    assert.equal(await refusal("pad_append", { id: 1, text: "x", revison: 1 }), "bad_arguments");
    assert.equal(await refusal("pad_append", { id: 1 }), "bad_arguments");
    await call("pad_edit", { id: 1, section: "Plan", text: "second", revision: "r2" });
    assert.equal((await call("pad_read", { id: 1, tail: 1 })).content, "second\n");
    assert.equal((await call("pad_list", { query: "SECOND" })).items[0].line, 2);
    assert.equal((await call("pad_history", { id: 1, limit: 1 })).omitted, 2);
    await call("pad_patch", { id: 1, old: "second", new: "- [ ] second" });
    assert.equal((await call("next", { list: true })).items[0].state, "ready");
    assert.equal((await call("next", { pad: 1 })).item.by, "anna");
    assert.equal((await call("next", { drop: true })).dropped, true);
    await call("pad_check", { id: 1, item: "second" });
    assert.equal((await call("pad_read", { id: 1, tail: 1 })).content, "- [x] second\n");
    assert.deepEqual((await call("collisions")).items, []);
    assert.equal((await call("claim", { patterns: ["src/a.rs"], ttl: "5m" })).clear, false);
    await call("fact", { text: "Two comes second", cite: ["src/a.rs:2"], tags: ["order"] });
    assert.equal((await call("check", { paths: ["src"] })).facts[0].freshness, "current");
    assert.equal((await call("search", { query: "what comes second", kind: "fact" })).items.length, 1);
    assert.equal((await call("about", { paths: ["src/a.rs"] })).facts[0].body, "Two comes second");
    assert.equal((await call("fact_show", { id: 1 })).body, "Two comes second");
    await call("fact_confirm", { id: 1, cite: ["src/a.rs:1-2"] });
    await call("forget", { id: 1, reason: "obvious" });
    assert.deepEqual((await call("facts")).items, []);
    repo.run("git", ["init", "-q", "--bare", "../origin.git"]);
    repo.run("git", ["config", "padlog.remote", "../origin.git"]);
    assert.deepEqual((await call("sync")).sent.map(({ kind }) => kind), ["pad", "facts"]);
    await call("journal_add", { category: "plan", text: "tests first" });
    await call("ping", { name: "bob", text: "hello" });
    assert.equal((await call("journal_read", { name: "bob" })).items[0].from, "anna");
    assert.equal((await call("resume")).plan.text, "tests first");

    assert.equal(await refusal("scratchpad_status"), "no_run");
    await call("scratchpad_init", { scope: "all", areas: [{ id: "src", path: "src", notes: "small" }] });
    await call("audit_use", { run_id: "anna", session: "helper" });
    assert.equal((await call("audit_next", { worker: "w" })).area_id, "src");
    assert.deepEqual((await call("audit_files", { area_id: "src" })).items, ["src/a.rs"]);
    const line = { area_id: "src", kind: "finding", severity: "HIGH", file: "src/a.rs", line: 2, claim: "Two is odd here" };
    const note = await call("scratchpad_append", { line });
    assert.equal(await refusal("scratchpad_set_area", { area_id: "src", status: "done" }), "audit_gate");
    await call("scratchpad_verify_note", { note_id: note.id });
    assert.equal(await refusal("scratchpad_set_area", { area_id: "src", status: "done", require_min_notes: 2 }), "audit_gate");
    await call("scratchpad_set_area", { area_id: "src", status: "done", notes: "read twice" });
    assert.equal((await call("scratchpad_list_notes", { area_id: "src", limit: 5 })).items[0].status, "verified");
    assert.deepEqual((await call("audit_refresh")).reopened_areas, []);
    assert.match((await call("audit_report")).markdown, /Two is odd here/);

    await call("handoff", { text: "tests are next", to: "cleo" });
    await call("takeover", { name: "anna", session: "cleo" });
    assert.equal(await refusal("takeover", { name: "bob" }), "wrong_state");
    await call("takeover", { name: "cleo", force: true });
    assert.deepEqual((await call("release")).released, ["src/a.rs"]);
    assert.equal((await call("pad_move", { id: 1, action: "archive" })).state, "archived");
    assert.ok((await call("done")).archived);
    assert.deepEqual([...unused], []);
  });
}
