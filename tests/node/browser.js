// The real server in a real Chromium.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { setTimeout } from "node:timers/promises";

import { chromium } from "playwright-core";

export function launch() {
  const find = "command -v chromium || command -v chromium-browser || command -v google-chrome";
  const executablePath = process.env.CHROMIUM ?? execFileSync("sh", ["-c", find], { encoding: "utf8" }).trim();
  return chromium.launch({ executablePath, args: ["--disable-quic"] });
}

/** Starts `padlog ui` in `repo`, and opens `route`. `problems` collects script errors. */
export async function open(test, browser, repo, route, options = {}) {
  const server = spawn("padlog", ["ui", "--no-open"], { cwd: repo.cwd, env: repo.env });
  const [url] = await once(createInterface(server.stdout), "line");
  const context = await browser.newContext({ viewport: { width: 1360, height: 860 }, permissions: ["clipboard-read", "clipboard-write"], ...options });
  test.after(async () => {
    server.kill();
    await context.close();
  });
  const page = await context.newPage();
  page.setDefaultTimeout(15_000);
  const problems = [];
  page.on("pageerror", (error) => problems.push(error.message));
  await page.goto(url);
  await page.waitForURL(/#\/$/);
  const go = (next) => page.evaluate((hash) => (location.hash = hash), next);
  await go(route);
  return { page, go, problems, url };
}

/** Waits until `read` gives `expected`, and returns what it gave last. */
export async function eventually(read, expected) {
  for (let tries = 0; tries < 100 && (await read()) !== expected; tries++) await setTimeout(100);
  return read();
}
