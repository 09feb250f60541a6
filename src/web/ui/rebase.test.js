import assert from "node:assert/strict";
import { test } from "node:test";

import { ChangeSet, Text } from "@codemirror/state";

import { clashes } from "./src/editor/clashes";
import { rebase } from "./src/editor/rebase";

let seed = 7;
const below = (bound) => (seed = (seed * 48_271) % 2_147_483_647) % bound;
const applied = (text, { edits }) =>
  ChangeSet.of(edits, text.length, "\n")
    .apply(Text.of(text.split("\n")))
    .toString();
const anyText = () =>
  Array.from({ length: below(12) }, () => ["a", "b", "\n", "\n", "\r", "😀", "😁"][below(7)]).join(
    "",
  );

test("with nothing typed, the text becomes exactly theirs", () => {
  for (let round = 0; round < 5_000; round++) {
    const [base, theirs] = [anyText(), anyText()];
    const rebased = rebase(base, base, theirs);
    assert.deepEqual(
      [applied(base, rebased), rebased.ancestor, rebased.hasClash],
      [theirs, theirs, false],
      JSON.stringify(base),
    );
  }
});

test("edits to different lines both stay, and different edits to one line clash", () => {
  for (let round = 0; round < 5_000; round++) {
    const lines = Array.from({ length: 2 + below(6) }, (_, place) => `line ${place}`);
    const [own, other] = [below(lines.length), below(lines.length)];
    const mine = lines.with(own, `${lines[own]} mine`);
    const replacement = [[], ["theirs"], ["theirs", "too"]][below(3)];
    const rebased = rebase(
      lines.join("\n"),
      mine.join("\n"),
      lines.toSpliced(other, 1, ...replacement).join("\n"),
    );
    const expected = own === other ? mine : mine.toSpliced(other, 1, ...replacement);
    assert.deepEqual(
      [applied(mine.join("\n"), rebased), rebased.hasClash],
      [expected.join("\n"), own === other],
    );
  }
});

test("keeping both loses no line of mine, and brings what taking theirs brings", () => {
  const words = ["fare", "refund", "cap", "tax", "receipt", "tariff"];
  for (let round = 0; round < 2_000; round++) {
    const base = words.map((word) => `${word} is ${word}d`);
    const rewrite = (who) =>
      base.flatMap(
        (line) =>
          [[line], [line], [], [`${line} for ${who}`], [line, `${who}${below(1e6)}`]][below(5)],
      );
    const [mine, theirs] = [rewrite("me"), rewrite("them")].map((lines) => `${lines.join("\n")}\n`);
    const ancestor = `${base.join("\n")}\n`;
    for (const { takeTheirs, keepBoth } of clashes(ancestor, mine, theirs)) {
      const taken = applied(mine, { edits: takeTheirs });
      const both = applied(mine, { edits: keepBoth });
      const about = JSON.stringify({ mine, theirs, taken, both });
      const count = (text) => text.split("them").length;
      assert.equal(count(taken), count(both), about);
      for (const line of mine.split("\n").filter((one) => /^me|for me/.test(one)))
        assert.ok(both.includes(line), about);
    }
  }
});
