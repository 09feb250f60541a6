// A temporary repository with a sealed environment, as in the Rust suite.
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";

const { target_directory } = JSON.parse(execFileSync("cargo", ["metadata", "--no-deps", "--format-version=1"], { encoding: "utf8" }));

export function sandbox(test) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "padlog-")));
  test.after(() => rmSync(root, { recursive: true }));
  const cwd = join(root, "repo");
  mkdirSync(cwd);
  const env = { HOME: root, TMPDIR: root, GIT_CONFIG_NOSYSTEM: "1", PATH: `${target_directory}/debug:${process.env.PATH}` };
  const run = (program, words, more) => execFileSync(program, words, { cwd, env: { ...env, ...more }, encoding: "utf8", stdio: "pipe" });
  run("git", ["init", "-q", "-b", "main"]);
  return {
    cwd,
    env,
    run,
    padlog: (words, more = { PADLOG_SESSION: "bob" }) => JSON.parse(run("padlog", ["--json", ...words], more)),
    write(path, text) {
      mkdirSync(dirname(join(cwd, path)), { recursive: true });
      writeFileSync(join(cwd, path), text);
    },
  };
}
