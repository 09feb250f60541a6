// What each client has of padlog when it is started below the top of the checkout.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";

import { sandbox } from "../node/sandbox.js";
import { clients, launch } from "./clients.js";
import { serve } from "./model.js";

const ALL = { instructions: true, hooks: true };
// `padlog init` and the manual say so.
const FROM_THE_PROJECT = { claude: { instructions: false, hooks: false }, gemini: { instructions: true, hooks: false } };

for (const [harness, client] of Object.entries(clients)) {
  test(`${harness} in a subdirectory`, { timeout: 300_000 }, async (t) => {
    const reach = async (scope) => {
      const repo = sandbox(t);
      repo.write("src/fare.py", "fare = 3\n");
      const requests = [];
      const url = await serve(t, (text) => requests.push(text) && { text: "Finished." });
      const { files = {}, ...start } = client.start(url, "MAIN", repo.cwd);
      Object.entries(files).forEach(([path, text]) => repo.write(`../${path}`, text));
      repo.padlog(["init", scope, "--hooks", "--mcp", "--harness", harness]);
      repo.padlog(["claim", "src/fare.py", "--reason", "moving modules"]);
      await launch(repo, start, join(repo.cwd, "src"));
      const has = (pattern) => requests.some((text) => pattern.test(text));
      return { instructions: has(/Look up:/), hooks: has(/moving modules/) };
    };
    assert.deepEqual(await reach("--project"), FROM_THE_PROJECT[harness] ?? ALL);
    assert.deepEqual(await reach("--global"), ALL);
  });
}
