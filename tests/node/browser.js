// The real server in a real browser: Chromium, or Firefox if FIREFOX names its program.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { setTimeout } from "node:timers/promises";

import { chromium, firefox } from "playwright-core";

export function launch() {
  // playwright-core is held at 1.64, as later ones send a command that Firefox ESR 153 lacks.
  if (process.env.FIREFOX) return firefox.launch({ channel: "moz-firefox", executablePath: process.env.FIREFOX });
  const find = "command -v chromium || command -v chromium-browser || command -v google-chrome";
  const executablePath = process.env.CHROMIUM ?? execFileSync("sh", ["-c", find], { encoding: "utf8" }).trim();
  return chromium.launch({ executablePath, args: ["--disable-quic"] });
}

/** Starts `padlog ui` in `repo`. */
export async function serve(test, repo) {
  const server = spawn("padlog", ["ui", "--no-open"], { cwd: repo.cwd, env: repo.env });
  const exit = once(server, "exit");
  const stop = () => {
    server.kill();
    return exit;
  };
  test.after(stop);
  const [url] = await once(createInterface(server.stdout), "line");
  return { url, stop };
}

/** Opens `route` in a new tab. `problems` collects script errors. */
export async function visit(context, url, route) {
  const page = await context.newPage();
  page.setDefaultTimeout(15_000);
  const problems = [];
  page.on("pageerror", (error) => problems.push(error.message));
  await page.goto(url);
  await page.getByRole("navigation").waitFor();
  const go = (next) => page.evaluate((hash) => (location.hash = hash), next);
  await go(route);
  const button = (name) => page.getByRole("button", { name, exact: true });
  return { page, go, problems, button, keys: page.keyboard };
}

export async function open(test, browser, repo, route, options = {}) {
  const server = await serve(test, repo);
  const context = await browser.newContext({ viewport: { width: 1360, height: 860 }, ...options });
  test.after(() => context.close());
  return { ...server, ...(await visit(context, server.url, route)) };
}

/** Waits until `read` gives `expected`, and returns what it gave last. */
export async function eventually(read, expected) {
  for (let tries = 0; tries < 100 && (await read()) !== expected; tries++) await setTimeout(100);
  return read();
}
