// The transcripts in the manual, replayed against the real binary. UPDATE_DOCS=1 rewrites their output.
//
// A transcript is a `console` block. `anna$ COMMAND` runs as the session anna in the worktree of that
// name, and `you$ COMMAND` in the main checkout. Stdout and stderr follow, then `[exit N]` unless N
// is 0. Steps that a page leaves out stand in a `<!-- unseen` comment, where `+30m` moves the clock,
// and `anna> asked TEXT` plays one of EVENTS through the hooks, as Claude Code would.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync, renameSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { sandbox } from "./sandbox.js";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const BLOCK = /^```console\n(?<shown>.*?)^```$|^<!-- unseen\n(?<unseen>.*?)^-->$/gms;
const COMMAND = /^(?<who>[a-z]+)\$ (?<command>(?:.*\\\n)*.*)$/gm;
const EVENT = /^(?<who>[a-z]+)> (?<event>[a-z]+) ?(?<text>.*)$/;
const PYTEST = { tool_name: "Bash", tool_input: { command: "pytest" } };
const EVENTS = {
  asked: (prompt) => ({ hook_event_name: "UserPromptSubmit", prompt }),
  edited: (file_path) => ({ hook_event_name: "PostToolUse", tool_name: "Edit", tool_input: { file_path } }),
  passed: (stdout) => ({ hook_event_name: "PostToolUse", ...PYTEST, tool_response: { stdout, stderr: "" } }),
  failed: (output) => ({ hook_event_name: "PostToolUseFailure", ...PYTEST, error: `Exit code 1\n${output}` }),
  said: (last_assistant_message) => ({ hook_event_name: "Stop", last_assistant_message }),
};
const FARE = `BASE = 250
PER_KM = 120


def fare(km):
    return BASE + PER_KM * km


def refund(paid, minutes_late):
    if minutes_late < 30:
        return 0
    return paid // 2
`;

/** A project with three worktrees, seen from the page as /work/taxi, /work/anna and /work/bob. */
function project(context) {
  const { cwd, env, run, write } = sandbox(context);
  const root = dirname(cwd);
  write("fare.py", FARE);
  run("git", ["config", "--global", "user.name", "You"]);
  run("git", ["config", "--global", "user.email", "you@example.com"]);
  renameSync(cwd, join(root, "taxi"));
  let now = Date.parse("2026-03-02T09:00:00Z");

  function type(who, command, input = "") {
    now += 100;
    const cwd = join(root, who === "you" ? "taxi" : who);
    const time = new Date(now).toISOString();
    const { stdout, status } = spawnSync("bash", ["-c", `exec 2>&1\n${command}`], {
      cwd,
      env: { ...env, PADLOG_SESSION: who, PADLOG_NOW: time, GIT_AUTHOR_DATE: time, GIT_COMMITTER_DATE: time },
      encoding: "utf8",
      input,
    });
    // An edit is as old as its file, and the real clock is far ahead of the page's.
    for (const file of readdirSync(cwd).map((name) => join(cwd, name))) {
      if (statSync(file).mtimeMs > now) utimesSync(file, new Date(now), new Date(now));
    }
    const output = stdout.replaceAll(root, "/work");
    return status === 0 ? output : `${output}[exit ${status}]\n`;
  }

  function typeUnseen(line) {
    const minutes = line.match(/^\+(\d+)m$/)?.[1];
    if (minutes) {
      now += minutes * 60_000;
      return;
    }
    const { who, event, text } = line.match(EVENT)?.groups ?? {};
    if (event) {
      type(who, "padlog hook claude", JSON.stringify({ session_id: who, ...EVENTS[event](text) }));
      return;
    }
    const [{ groups }] = line.matchAll(COMMAND);
    assert.doesNotMatch(type(groups.who, groups.command), /\[exit \d+\]\n$/, line);
  }

  typeUnseen("you$ git add . && git commit -m 'Add fares' && git worktree add ../anna && git worktree add ../bob");
  return { type, typeUnseen };
}

/** The page as it would read with today's output. */
function replay(page, { type, typeUnseen }) {
  return page.replace(BLOCK, (block, shown, unseen) => {
    if (unseen) {
      unseen.trimEnd().split("\n").forEach(typeUnseen);
      return block;
    }
    const steps = [...shown.matchAll(COMMAND)].map(([line, who, command]) => `${line}\n${type(who, command)}`);
    return `\`\`\`console\n${steps.join("")}\`\`\``;
  });
}

/** Commit ids of revisions differ from run to run. The clock is fixed, so ages do not. */
const withoutIds = (text) => text.replace(/\b[0-9a-f]{8,40}\b/g, "ID");

const read = (name) => readFileSync(join(ROOT, name), "utf8");
const pages = ["README.md", ...readdirSync(join(ROOT, "docs")).map((name) => `docs/${name}`)];
const withTranscripts = pages.filter((name) => name.endsWith(".md") && read(name).includes("```console\n"));

test("the README and the guide have transcripts", () => {
  for (const name of ["README.md", "docs/guide.md"]) assert.ok(withTranscripts.includes(name), name);
});

for (const name of withTranscripts) {
  test(`the transcripts in ${name} are what padlog prints`, (context) => {
    const replayed = replay(read(name), project(context));
    if (process.env.UPDATE_DOCS) writeFileSync(join(ROOT, name), replayed);
    assert.equal(withoutIds(replayed), withoutIds(read(name)));
  });
}
