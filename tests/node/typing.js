// Measures the time from a key to the next frame in a pad of a megabyte. Run it with `node`.
import { launch } from "./browser.js";
import { openPad } from "./pad.js";

const cleanups = [];
const browser = await launch();
const section = `## Part\n\n${"Some **words** in a paragraph of a plan. ".repeat(8)}\n\n${"- An item with `code` and a few words\n".repeat(4)}\n`;
const { page, editor, keys } = await openPad({ after: (cleanup) => cleanups.unshift(cleanup) }, browser, section.repeat(2_000));
await editor.click();
await keys.press("ControlOrMeta+End");
await page.evaluate(() => {
  window.delays = [];
  addEventListener("keydown", ({ timeStamp }) => requestAnimationFrame(() => setTimeout(() => window.delays.push(performance.now() - timeStamp))));
});
await keys.type("some more words here ".repeat(10), { delay: 80 });
const delays = (await page.evaluate(() => window.delays)).toSorted((one, other) => one - other);
const at = (share) => delays[Math.floor((delays.length - 1) * share)].toFixed(0);
console.log(`${delays.length} keys: median ${at(0.5)} ms, 95th percentile ${at(0.95)} ms, longest ${at(1)} ms`);
for (const cleanup of cleanups) await cleanup();
await browser.close();
