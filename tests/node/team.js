// Three agents in three worktrees, partway through a day.
import { readFileSync } from "node:fs";
import { join } from "node:path";

import { sandbox } from "./sandbox.js";

const FARE = `import math

BASE, PER_KM = 250, 120


def fare(km):
    return BASE + PER_KM * km


def refund(paid, minutes_late):
    if minutes_late < 30:
        return 0
    return paid // 2
`;

const PLAN = `# Goal

Cap long trips at **90 euros** before the spring timetable. The rules are in the [tariff](https://example.com/tariff).

## Steps

- [x] Find every caller of \`fare()\`
- [ ] Cap the fare
  - [x] Agree on the amount
  - [ ] Decide whether tax counts
- [ ] Round distances up,
  once the cap has been merged

## Owners

| Part | Owner | State |
| --- | --- | --- |
| Cap | bob | in review |
| Rounding | anna | started |

## Decisions

> Prices are whole cents everywhere. No floats leave \`fare.py\`.

\`\`\`python
return min(BASE + PER_KM * km, 9000)
\`\`\`
`;

export function team(test) {
  const repo = sandbox(test);
  const git = (...words) => repo.run("git", ["-c", "user.name=Dev", "-c", "user.email=dev@example.com", ...words]);
  const by = (name, ...words) => repo.padlog(["-C", `../${name}`, ...words], { PADLOG_SESSION: name });
  const edit = (path, from, to) => repo.write(path, readFileSync(join(repo.cwd, path), "utf8").replace(from, to));
  repo.write("pricing/fare.py", FARE);
  repo.write("web/checkout.js", "export const total = (cents) => cents / 100;\n");
  git("add", ".");
  git("commit", "-m", "Fares");
  for (const name of ["anna", "bob", "carl"]) git("worktree", "add", `../${name}`);

  repo.write("../plan.md", PLAN);
  by("bob", "task", "cap the fare on long trips");
  by("anna", "task", "round distances up");
  by("carl", "task", "show prices with two decimals");
  by("bob", "pad", "create", "Spring fares", "--from", "../plan.md");
  by("anna", "pad", "create", "Checkout clean-up", "--text", "# Ideas\n\nDrop the old coupon field.\n");
  by("bob", "pad", "use", "1");
  by("bob", "claim", "pricing/**", "--reason", "adding the cap");
  // A claim that overlaps is recorded, and exits 1.
  repo.run("sh", ["-c", "padlog -C ../anna claim pricing/fare.py --reason 'rounding in fare()'; true"], { PADLOG_SESSION: "anna" });
  by("anna", "fact", "Refunds start at 30 minutes late", "--cite", "pricing/fare.py:10-13");
  by("bob", "fact", "Prices are whole cents until checkout shows them", "--cite", "web/checkout.js:1", "--pin", "--tag", "money");
  by("bob", "journal", "add", "plan", "Cap in `fare()`, then:\n\n1. test **long trips**\n2. update the tariff page");
  by("bob", "journal", "add", "blocker", "Is the cap before or after tax?");
  edit("../bob/pricing/fare.py", "BASE + PER_KM * km", "min(BASE + PER_KM * km, 9000)");
  edit("../anna/pricing/fare.py", "PER_KM * km", "PER_KM * math.ceil(km)");
  edit("../carl/web/checkout.js", "cents / 100", "(cents / 100).toFixed(2)");
  edit("pricing/fare.py", "< 30", "< 15");
  by("carl", "handoff", "The format is done. The receipt still needs it.");

  const audit = (...words) => by("anna", "audit", ...words);
  audit("init", "--scope", "Money handling", "--area", "pricing=pricing", "--area", "web=web");
  audit("checklist", "write", "Read each area", "Verify the serious findings");
  audit("checklist", "check", "1");
  audit("append", "--area", "pricing", "--severity", "high", "--file", "pricing/fare.py", "--line", "13", "--title", "Odd amounts lose a cent", "--claim", "Halving rounds down, against the customer.", "--status", "verified");
  audit("append", "--area", "_global", "--severity", "low", "--title", "No currency is stored", "--claim", "Every amount is assumed to be in euros.");
  audit("next", "--worker", "scout");
  return { repo, by };
}
