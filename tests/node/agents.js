// Agents that never call padlog, played through the hooks of Claude Code.
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";

/** A session in the worktree of the branch `name`. Its own name is `session`. */
export function agent(repo, name, session = name) {
  const cwd = join(repo.cwd, "..", name);
  const env = { ...repo.env, PADLOG_HOOK_BUDGET: "1m", PADLOG_SESSION: session, GIT_AUTHOR_NAME: "Dev", GIT_AUTHOR_EMAIL: "dev@example.com", GIT_COMMITTER_NAME: "Dev", GIT_COMMITTER_EMAIL: "dev@example.com" };
  if (!existsSync(cwd)) repo.run("git", ["worktree", "add", "-q", cwd]);
  const run = (program, words, input) => execFileSync(program, words, { cwd, env, input, encoding: "utf8", stdio: "pipe" });
  const hook = (hook_event_name, more, flags = []) => run("padlog", ["hook", "claude", ...flags], JSON.stringify({ hook_event_name, session_id: session, cwd, ...more }));
  const tool = (command, stdout) => hook("PostToolUse", { tool_name: "Bash", tool_input: { command }, tool_response: { stdout, stderr: "" } });
  hook("SessionStart", { source: "startup" });
  return {
    hook,
    padlog: (...words) => run("padlog", words),
    prompt: (prompt) => hook("UserPromptSubmit", { prompt }),
    shell: (command) => tool(command, run("sh", ["-c", command])),
    tests: (output) => tool("pytest", output),
    failedTests: (output) => hook("PostToolUseFailure", { tool_name: "Bash", tool_input: { command: "pytest" }, error: `Exit code 1\n${output}` }),
    stop: (last_assistant_message) => hook("Stop", { last_assistant_message }),
    end: () => hook("SessionEnd", { reason: "other" }),
  };
}

const PLAN = `# Spring fares

Cap long trips at **90 euros** before the spring timetable.

- [ ] F1 Cap the fare in \`pricing/fare.py\`
- [ ] F2 Show the cap on the receipt (after F1)
- [ ] F3 Show prices with two decimals
- [ ] F4 Update the tariff page (after F1, F3)
- [ ] F5 Announce the change (after F2, F4)
`;

/** One branch to merge, one that conflicts with it, one that waits for an answer and one that is merged. */
export function day(repo) {
  const git = (...words) => repo.run("git", ["-c", "user.name=Dev", "-c", "user.email=dev@example.com", ...words]);
  const fare = (total) => `BASE, PER_KM = 250, 120\n\n\ndef fare(km):\n    return ${total}\n`;
  repo.write("pricing/fare.py", fare("BASE + PER_KM * km"));
  repo.write("web/checkout.js", "export const total = (cents) => cents / 100;\n");
  git("add", ".");
  git("commit", "-m", "Fares");
  repo.padlog(["pad", "create", "Spring fares", "--text", PLAN], { PADLOG_SESSION: "human/dashboard" });
  const [decimals, cap, rounding, refunds] = [["decimals", "dora"], ["cap", "bob"], ["rounding", "anna"], ["refunds", "carl"]].map((names) => agent(repo, ...names));
  const commit = (worker, subject) => worker.shell(`git add -A && git commit -qm '${subject}'`);

  decimals.padlog("next", "--item", "F3");
  repo.write("../decimals/web/checkout.js", "export const total = (cents) => (cents / 100).toFixed(2);\n");
  commit(decimals, "Show two decimals");
  decimals.padlog("done");
  decimals.stop("Prices now have two decimals.");
  git("merge", "--squash", "decimals");
  git("commit", "-m", "Show two decimals");

  cap.prompt("Take the next item of the plan");
  cap.padlog("next");
  repo.write("../cap/pricing/fare.py", fare("min(BASE + PER_KM * km, 9000)"));
  commit(cap, "Cap the fare at 90 euros");
  cap.tests("===== 14 passed in 0.31s =====");
  cap.padlog("done");
  cap.stop("The cap is in `fare()`, and __init__.py exports it. All 14 tests pass.");

  rounding.prompt("Round distances up to whole kilometres");
  repo.write("../rounding/pricing/fare.py", fare("BASE + PER_KM * math.ceil(km)"));
  commit(rounding, "Round distances up");
  rounding.failedTests("===== 1 failed, 13 passed in 0.29s =====");

  refunds.prompt("Refund half the fare when a train is late");
  repo.write("../refunds/pricing/refund.py", "def refund(paid):\n    return paid // 2\n");
  refunds.stop("Does a refund start at 15 or at 30 minutes late?");
  return { git, cap, rounding, refunds };
}
