// How to point each client at a model and run it, and what its tools are called.
import { execFile, execFileSync } from "node:child_process";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const installed = (path) => fileURLToPath(new URL(`node_modules/${path}`, import.meta.url));
const on = (names, prefix = "") => Object.fromEntries(names.split(" ").map((name) => [prefix + name, "1"]));

function environment(repo, { env, files = {} }) {
  Object.entries(files).forEach(([path, text]) => repo.write(`../${path}`, text));
  const TMPDIR = join(repo.env.HOME, "tmp");
  mkdirSync(TMPDIR, { recursive: true });
  return { ...repo.env, TMPDIR, ...env };
}

/** Runs what a client's `start` gave, and resolves to all that it printed. */
export function launch(repo, start, cwd = repo.cwd) {
  const options = { cwd, env: environment(repo, start), timeout: 240_000, maxBuffer: 1e8 };
  return new Promise((ended) => {
    execFile(start.command[0], start.command.slice(1), options, (_, stdout, stderr) => ended(stdout + stderr)).stdin.end();
  });
}

/** Runs it in a terminal of its own, as a person does. Returns a way to call tmux for that terminal. */
export function openTerminal(repo, start) {
  const env = { ...environment(repo, start), TERM: "xterm-256color", LANG: "C.UTF-8" };
  const tmux = (...words) => execFileSync("tmux", ["-S", join(repo.env.HOME, "tmux"), ...words], { cwd: repo.cwd, env, encoding: "utf8" });
  tmux("new-session", "-d", "-x", "160", "-y", "50", "--", ...start.command);
  return tmux;
}

export const clients = {
  claude: {
    fullContext: 990_000,
    start: (url, prompt) => ({
      command: [installed("@anthropic-ai/claude-code-linux-x64/claude"), "-p", "--permission-mode", "acceptEdits", "--allowedTools", "Bash Edit Write Read Agent EnterWorktree mcp__padlog", "--", prompt],
      env: { ANTHROPIC_BASE_URL: url, ANTHROPIC_API_KEY: "dummy", ...on("DISABLE_AUTOUPDATER DISABLE_TELEMETRY DISABLE_ERROR_REPORTING CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC") },
    }),
    interactive: ({ command, env }, repo) => ({
      command: command.filter((word) => word !== "-p"),
      env,
      files: { ".claude.json": JSON.stringify({ hasCompletedOnboarding: true, customApiKeyResponses: { approved: ["dummy"] }, projects: { [repo]: { hasTrustDialogAccepted: true } } }) },
    }),
    read: (file_path) => ({ tool: "Read", input: { file_path } }),
    edit: (file_path, old_string, new_string) => ({ tool: "Edit", input: { file_path, old_string, new_string } }),
    shell: (command) => ({ tool: "Bash", input: { command } }),
    mcp: (name, input) => ({ tool: `mcp__padlog__${name}`, input }),
    delegate: (prompt) => [{ tool: "Agent", input: { description: "Look", subagent_type: "general-purpose", prompt, run_in_background: false } }],
    enterWorktree: (name) => ({ tool: "EnterWorktree", input: { name } }),
  },
  codex: {
    fullContext: 150_000,
    hasReadOnlyShell: true,
    start: (url, prompt, repo) => ({
      command: [process.execPath, installed("@openai/codex/bin/codex.js"), "exec", "-s", "workspace-write", "--dangerously-bypass-hook-trust", prompt],
      env: { MODEL_KEY: "dummy" },
      files: {
        ".codex/config.toml": `model = "gpt-5.5"
model_provider = "scripted"
model_auto_compact_token_limit = 100000
check_for_update_on_startup = false
notice.model_migrations."gpt-5.5" = "gpt-6-sol"
web_search = "disabled"
analytics.enabled = false
feedback.enabled = false
features = { apps = false, plugins = false, multi_agent_v2 = true }
model_providers.scripted = { name = "scripted", base_url = "${url}/v1", env_key = "MODEL_KEY", wire_api = "responses" }
projects."${repo}".trust_level = "trusted"
`,
      },
    }),
    interactive: (start) => ({ ...start, command: start.command.filter((word) => word !== "exec") }),
    read: (file) => ({ tool: "exec_command", input: { cmd: `cat ${file}` } }),
    edit: (file, old, text) => ({ tool: "apply_patch", patch: `*** Begin Patch\n*** Update File: ${file}\n@@\n-${old}\n+${text}\n*** End Patch` }),
    shell: (cmd) => ({ tool: "exec_command", input: { cmd } }),
    mcp: (tool, input) => ({ tool, namespace: "mcp__padlog", input }),
    delegate: (message) => [
      { tool: "spawn_agent", namespace: "collaboration", input: { message, task_name: "look", fork_turns: "none" } },
      { tool: "wait_agent", namespace: "collaboration", input: {} },
    ],
  },
  gemini: {
    fullContext: 900_000,
    compactsBetweenTurns: true,
    start: (url, prompt) => ({
      command: [process.execPath, installed(".bin/gemini"), "--yolo", "-m", "gemini-2.5-pro", "-p", prompt],
      env: { GOOGLE_GEMINI_BASE_URL: url, GEMINI_API_KEY: "dummy", GEMINI_CLI_TRUST_WORKSPACE: "true" },
      files: {
        ".gemini/settings.json": JSON.stringify({
          security: { auth: { selectedType: "gemini-api-key" } },
          general: { enableAutoUpdate: false },
          telemetry: { enabled: false },
          privacy: { usageStatisticsEnabled: false },
        }),
      },
    }),
    read: (file_path) => ({ tool: "read_file", input: { file_path } }),
    edit: (file_path, old_string, new_string) => ({ tool: "replace", input: { file_path, old_string, new_string, instruction: "Edit it" } }),
    shell: (command) => ({ tool: "run_shell_command", input: { command } }),
    mcp: (name, input) => ({ tool: `mcp_padlog_${name}`, input }),
    delegate: (prompt) => [{ tool: "invoke_agent", input: { agent_name: "generalist", prompt } }],
    report: { tool: "complete_task", input: { result: { response: "Looked." } } },
  },
  opencode: {
    fullContext: 199_000,
    hasNoStop: true,
    start: (url, prompt) => ({
      command: [installed("opencode-linux-x64/bin/opencode"), "run", prompt],
      env: { ...on("AUTOUPDATE MODELS_FETCH DEFAULT_PLUGINS LSP_DOWNLOAD SHARE", "OPENCODE_DISABLE_"), npm_config_offline: "true" },
      files: {
        ".config/opencode/opencode.json": JSON.stringify({
          model: "scripted/model",
          permission: { external_directory: "allow" },
          provider: { scripted: { npm: "@ai-sdk/anthropic", options: { baseURL: `${url}/v1`, apiKey: "dummy" }, models: { model: { limit: { context: 200_000, output: 8_000 } } } } },
        }),
      },
    }),
    interactive: (start) => ({ ...start, command: start.command.map((word) => (word === "run" ? "--prompt" : word)) }),
    read: (filePath) => ({ tool: "read", input: { filePath } }),
    edit: (filePath, oldString, newString) => ({ tool: "edit", input: { filePath, oldString, newString } }),
    shell: (command) => ({ tool: "bash", input: { command, description: "Run" } }),
    mcp: (name, input) => ({ tool: `padlog_${name}`, input }),
    delegate: (prompt) => [{ tool: "task", input: { description: "Look", subagent_type: "general", prompt } }],
  },
  copilot: {
    fullContext: 190_000,
    start: (url, prompt, repo) => ({
      command: [installed("@github/copilot-linux-x64/copilot"), "--allow-all", "--no-auto-update", "-p", prompt],
      env: { COPILOT_OFFLINE: "true", COPILOT_PROVIDER_BASE_URL: url, COPILOT_PROVIDER_TYPE: "anthropic", COPILOT_PROVIDER_API_KEY: "dummy", COPILOT_MODEL: "claude-sonnet-4.5" },
      files: { ".copilot/config.json": JSON.stringify({ trustedFolders: [repo] }) },
    }),
    read: (path) => ({ tool: "view", input: { path } }),
    edit: (path, old_str, new_str) => ({ tool: "edit", input: { path, old_str, new_str } }),
    shell: (command) => ({ tool: "bash", input: { command, description: "Run" } }),
    mcp: (name, input) => ({ tool: `padlog-${name}`, input }),
  },
};
