// An edit changes only what was selected, and ordinary habits write sound Markdown.
import assert from "node:assert/strict";
import { after, test } from "node:test";

import { launch } from "./browser.js";
import { dice, editorState, selections } from "./gestures.js";
import { openPad } from "./pad.js";

const browser = await launch();
after(() => browser.close());

const SEEDS = Number(process.env.SEEDS ?? 3);
const EVERYTHING = `# Plan with \`code\` #

A phrase that is **wrapped
over** two lines, and [a link](https://example.com/a "title") with *more* and ~~less~~ \\* after it.

- first [item](https://example.com/b)
  continued here
  1. nested __strong__
- [ ] F1 a task with <b>html</b>
- [x] F2 done (after F1)

> A quote with ![image](a.png) and <https://example.com/c>
> on two lines

| Name | Owner |
|:--|--:|
| **a** \\| b | [anna](https://example.com/d) |

Title
-----

\`\`\`sh
ls *.rs
\`\`\`

---
The [end][ref].

[ref]: https://example.com/e
`;

for (let seed = 1; seed <= SEEDS; seed++) {
  test(`the stored text outside the selection never changes, seed ${seed}`, async (t) => {
    const { page, editor, keys, copy, clickAfter, stored, problems } = await openPad(t, browser, EVERYTHING);
    const random = dice(seed);
    const gestures = Object.entries(selections(page, editor, random));
    await copy("pasted words");
    await clickAfter("phrase");
    const versions = new Set();
    for (let round = 0; round < 25; round++) {
      const old = await stored();
      const [gesture, select] = random.pick(gestures);
      await select();
      const { text, from, to } = await editor.evaluate(editorState);
      // A click on a box ticks it.
      assert.equal(text.replaceAll("[x]", "[ ]"), old.replaceAll("[x]", "[ ]"), gesture);
      versions.add(old).add(text);
      const edit = random.pick(["type", "type", "paste", "undo", "undo", from < to ? "delete" : "type"]);
      const entered = { type: "q", paste: "pasted words" }[edit] ?? "";
      await keys.press({ type: "q", paste: "ControlOrMeta+v", undo: "ControlOrMeta+z", delete: "Backspace" }[edit]);
      const now = await stored();
      const about = JSON.stringify({ gesture, edit, selected: text.slice(from, to), from, text, now }, null, 1);
      if (edit === "undo") assert.ok(versions.has(now), about);
      else {
        assert.ok(now.startsWith(text.slice(0, from)) && now.endsWith(text.slice(to)), about);
        // Selected marks stay where their other halves are not selected, and line breaks and pipes keep a block whole.
        const inside = now.slice(from, now.length - (text.length - to));
        const kept = inside.replace(entered, "").replaceAll(/\]\([^)]*\)?|\]\[ref\]|```sh|[\s|*_~`[\]:-]/g, "");
        assert.ok(inside.includes(entered) && (kept === "" || text.slice(from, to).includes(kept)), about);
      }
    }
    assert.deepEqual(problems, []);
  });

  test(`the resolver saves what it shows, seed ${seed}`, async (t) => {
    const lines = (word) => `# Plan\nthe ${word} fare\nkeep\nthe ${word} refund\n`;
    const { page, repo, keys, button, clickAfter, becomes } = await openPad(t, browser, lines("old"));
    await clickAfter("old fare");
    await keys.type(" of mine\nmy new line");
    await clickAfter("old refund");
    await keys.type(" of mine");
    repo.padlog(["pad", "replace", "1", "--text", lines("new"), "--revision", "1"]);
    await button("Resolve side by side").click();
    const mine = page.getByRole("textbox", { name: "Your text" });
    const random = dice(seed);
    const choose = (name) => async () => (await button(name).count()) > 0 && button(name).first().click();
    const actions = [
      ...Object.values(selections(page, mine, random)),
      choose("→ Take theirs"),
      choose("Keep both"),
      () => page.getByRole("textbox", { name: "Their text" }).click(),
      () => keys.press("ControlOrMeta+z"),
      () => keys.press("ControlOrMeta+z"),
      () => keys.type("x"),
    ];
    await choose("→ Take theirs")();
    await keys.press("ControlOrMeta+z");
    for (let round = 0; round < 25; round++) await random.pick(actions)();
    const shown = (await mine.locator(".cm-line").allTextContents()).join("\n");
    await button("Save my side").click();
    await becomes(shown);
  });
}

for (const [choice, expected] of [
  ["→ Take theirs", "above, edited\nthe fare is 300\nmy new line\nbelow\n"],
  ["Keep both", "above, edited\nthe fare is 250 cents\nthe fare is 300\nmy new line\nbelow\n"],
]) {
  test(`"${choice}" leaves my other lines alone, and the resolver names the writer`, async (t) => {
    const { page, repo, keys, button, clickAfter, becomes } = await openPad(t, browser, "above\nthe fare is 250\nbelow\n");
    await clickAfter("above");
    await keys.type(", edited");
    await clickAfter("250");
    await keys.type(" cents\nmy new line");
    repo.padlog(["pad", "patch", "1", "--old", "250", "--new", "300"]);
    await button("Resolve side by side").click();
    await page.getByRole("heading", { name: "Theirs: bob" }).waitFor();
    await button(choice).click();
    await button(choice).waitFor({ state: "detached" });
    await button("Save my side").click();
    await becomes(expected);
  });
}

test("their ticks beside a clash stay, and the resolver follows a further write", async (t) => {
  const { page, repo, keys, button, clickAfter, becomes } = await openPad(t, browser, "- [ ] one\n- [ ] two\n- [ ] three\n");
  await clickAfter("two");
  await keys.type(" of mine");
  repo.padlog(["pad", "replace", "1", "--text", "- [x] one\n- [ ] two B\n- [x] three\n", "--revision", "1"]);
  await button("Resolve side by side").click();
  repo.padlog(["pad", "patch", "1", "--old", "two B", "--new", "two C"]);
  await page.getByRole("textbox", { name: "Their text" }).getByText("C", { exact: true }).waitFor();
  await button("Keep both").click();
  await button("Save my side").click();
  await becomes("- [x] one\n- [ ] two of mine\n- [ ] two C\n- [x] three\n");
});

test("undo in History, a dialog or the search box leaves the pad alone", async (t) => {
  const { page, keys, button, clickAfter, stored } = await openPad(t, browser, "text\n");
  await clickAfter("text");
  await keys.type(" typed");
  const undo = async () => {
    for (const _ of [1, 2, 3]) await keys.press("ControlOrMeta+z");
  };
  await button("Rename").click();
  await undo();
  await button("Cancel").click();
  await page.getByLabel("Search pads").click();
  await undo();
  await button("History").click();
  await undo();
  assert.equal(await stored(), "text typed\n");
});

test("typing over a wrapped phrase keeps a later link", async (t) => {
  const { page, keys, pointAfter, becomes } = await openPad(t, browser, "one two\nthree four and [docs](https://example.com)\n");
  await page.mouse.move(...(await pointAfter("one")));
  await page.mouse.down();
  await page.mouse.move(...(await pointAfter("three")), { steps: 4 });
  await page.mouse.up();
  await keys.type(" X");
  await becomes("one X four and [docs](https://example.com)\n");
});

test("an agent's append stays out of a code block that is being written", async (t) => {
  for (const [isSaved, opening] of [[false, "```\n"], [true, "```\n"], [false, "```"], [true, "```"]]) {
    const { repo, keys, editor, clickAfter, stored, becomes } = await openPad(t, browser, "top\n");
    await clickAfter("top");
    await keys.type(`\n${opening}`);
    if (isSaved) await stored();
    repo.padlog(["pad", "append", "1", "--text", "From the agent"]);
    await editor.getByText("From the agent").waitFor();
    await keys.type(opening.endsWith("\n") ? "code\n```" : "\ncode\n```");
    await becomes("top\n```\ncode\n```\nFrom the agent\n");
  }
});

// The text, the words to click after, what is done with {keys}, <buttons> and !clicks, and the result.
const ROW = "| a | b |\n|---|---|\n| one | two |";
const LINK = "[docs](https://example.com)";
const all = "{ControlOrMeta+a}";
const left = (count) => "{ArrowLeft}".repeat(count);
for (const [before, words, done, expected] of [
  ["- first\n- [ ] second\n- third\n", "second", "!triple!X", "- first\n- [ ] X\n- third\n"],
  ["## **Title**\ntext\n", "Title", "!triple!X", "## **X**\ntext\n"],
  [ROW, "one", "!triple!X", ROW.replace("one", "X")],
  ["```\ncode\n```", "code", "!below!after", "```\ncode\n```\nafter"],
  [ROW, "one", "!below!after", `${ROW}\n\nafter`],
  [`${ROW}\n`, "one", "!below!after", `${ROW}\n\nafter`],
  [`- ${LINK}\n`, "docs", `{End}${left(1)}\nnext`, `- ${LINK}\n- next\n`],
  ["- **bold words** end\n", "bold", "\n", "- **bold**\n- **words** end\n"],
  ["- **bold**\n", "bold", `{End}${left(2)} \nX`, "- **bold**\n- X\n"],
  ["one\n", "one", " <Italic>two \nX", "one *two* \nX\n"],
  ["one\n", "one", " <Bold>\nX", "one \nX\n"],
  ["**a** **b**\n", "b", `{End}${left(5)}\n`, "**a** \n**b**\n"],
  ["```\n/* */\n```\n", "/*", "{ArrowRight}<Italic>\n", "```\n/* \n*/\n```\n"],
  ["***both kinds***\n", "both", "\n", "***both***\n***kinds***\n"],
  [ROW, "one", " | x{Shift+Enter}y", ROW.replace("one", "one \\| x<br>y")],
  ["a **b** c\n", "a", `${all}<Bold>`, "**a b c**\n"],
  ["**a b c**\n", "b", "{Shift+ArrowLeft}<Bold>", "**a** b **c**\n"],
  ["a **b c** d\n", "b", "{Shift+Home}<Italic>", "*a **b c*** d\n"],
  [`see ${LINK} now\n`, "docs", "{Shift+Home}<Bold>", `**see ${LINK}** now\n`],
  ...["Bold", "Italic", "Code", "Link", "Code block", "Bullets", "Numbers", "Tasks", "Quote", "Heading"].map((name) => ["one\ntwo\n", "one", `${all}<${name}><${name}>`, "one\ntwo\n"]),
  ...["Bold", "Italic", "Code", "Link", "Code block"].map((name) => ["one\n", "one", ` <${name}><${name}>X`, "one X\n"]),
  [`see ${LINK} now\n`, "docs", "{Shift+End}X", `see ${LINK}X\n`],
  [`see ${LINK} now\n`, "docs", "{Shift+Home}X", `${LINK.replace("docs", "X")} now\n`],
  ["aa **bold** cc\n", "bo", "{Shift+End}X", "aa **boX**\n"],
  ["aa `code` cc\n", "co", "{Shift+Home}X", "X`de` cc\n"],
  ["- **bold**\n", "bold", "!triple!\nX", "- **bold**\n- X\n"],
  ["<https://example.com/x>\n", "example", "\nX", "<https://example.com/x>\nX\n"],
  ["```\ncode\n```\nafter\n", "after", "{Home}{Backspace}", "```\ncode\n```\nafter\n"],
  ["text\n```\ncode\n```\n", "code", "{Delete}", "text\n```\ncode\n```\n"],
  ["text\n```\ncode\n```\n", "text", `${"{Shift+ArrowRight}".repeat(7)}X`, "textX\n```\nde\n```\n"],
  [`${ROW}\n\nafter\n`, "after", "{Home}{Backspace}{Backspace}", `${ROW}\n\nafter\n`],
  [`${ROW}\n| one | two |\n`, "tw", "{Shift+ArrowDown}X", `${ROW.replace("two", "twX")}\n| | o |\n`],
  ["```\ncode\n```\n", "code", "<Bold><Bullets><Link>X", "```\ncodeX\n```\n"],
]) {
  test(`${JSON.stringify(done)} in ${JSON.stringify(before)} writes sound Markdown`, async (t) => {
    const { page, editor, keys, button, pointAfter, clickAfter, stored, problems } = await openPad(t, browser, before);
    await clickAfter(words);
    for (const part of done.split(/(\{.+?\}|<[A-Z].+?>|!\w+!)/)) {
      const name = part.slice(1, -1);
      if (part === "!triple!") await page.mouse.click(...(await pointAfter(words)), { clickCount: 3 });
      else if (part === "!below!") await editor.click({ position: { x: 300, y: 400 } });
      else if (part.startsWith("{")) await keys.press(name);
      else await (/^<[A-Z]/.test(part) ? button(name).click() : keys.type(part));
    }
    assert.deepEqual([await stored(), problems], [expected, []]);
  });
}
