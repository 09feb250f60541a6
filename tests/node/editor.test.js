// What is typed or pasted is what is stored. These tests run in Firefox too.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { setTimeout } from "node:timers/promises";

import { launch } from "./browser.js";
import { openPad } from "./pad.js";

const browser = await launch();
after(() => browser.close());

const STYLED = `---
owner: docs
---
Plan
====

* first _item_ with snake_case
* second [link][ref]
    * nested


<!-- a comment -->

|a|b|
|:-|-:|
|cell|2|

Some __strong__ words
over two lines, and a [link][ref].
## Tight
1) one
1) two

- [ ] open task

~~~sh
ls
~~~

[ref]: https://example.com/a  'Title'
`;

test("opening and switching modes changes nothing, and marks show only at the cursor", async (t) => {
  const { page, repo, editor, button, clickAfter, problems } = await openPad(t, browser, STYLED);
  for (const mode of ["Source", "Rich", "History", "Rich"]) await button(mode).click();
  await page.reload();
  await editor.getByRole("heading", { name: "Tight", exact: true }).waitFor();
  assert.equal(await editor.locator("strong").textContent(), "strong");
  await clickAfter("stro");
  await editor.locator("strong", { hasText: "__strong__" }).waitFor();
  await setTimeout(2_200);
  assert.equal(repo.padlog(["pad", "read", "1"]).revision, 1);
  assert.doesNotMatch(page.url(), /cap/);
  assert.deepEqual(problems, []);
});

test("an edit changes only what was touched", async (t) => {
  const { repo, keys, clickAfter, becomes, problems } = await openPad(t, browser, STYLED);
  let expected = STYLED;
  for (const word of ["first", "cell", "words", "Tight", "open task", "ls"]) {
    await clickAfter(word);
    await keys.type(" and new");
    expected = expected.replace(word, `${word} and new`);
  }
  await becomes(expected);
  assert.deepEqual([repo.padlog(["pad", "history", "1"])[0].actor, problems], ["human/dashboard", []]);
});

test("links, globs and a pasted traceback are stored as they came", async (t) => {
  const { keys, clickAfter, copy, becomes } = await openPad(t, browser, "Start\n");
  const typed = "\n[text](https://example.com/a_b) and https://example.com/?q=1&r=*\nCopy ~/old to ~/new, delete *.tmp and *.log\n<b>__init__</b> \\d+ (\"é\")\n";
  const traceback = 'Traceback (most recent call last):\n  File "app/__main__.py", line 3, in <module>\n\tf(*args, **kwargs)  \n    ^^^^\n\n\nKeyError: \'a|b\'';
  await copy(traceback);
  await clickAfter("Start");
  await keys.type(typed);
  await keys.press("ControlOrMeta+v");
  await becomes(`Start${typed}${traceback}\n`);
});

test("shortcuts and the toolbar add marks, and a URL pasted over words makes a link", async (t) => {
  const { keys, button, clickAfter, copy, becomes } = await openPad(t, browser, "see docs\n\ntitle\n\ntodo\n");
  await copy("https://example.com/docs");
  await clickAfter("docs");
  for (const _ of "docs") await keys.press("Shift+ArrowLeft");
  await keys.press("ControlOrMeta+v");
  await clickAfter("title");
  await button("Heading").click();
  await clickAfter("todo");
  await button("Tasks").click();
  await keys.type(" ");
  for (const words of ["now", " please"]) {
    await keys.press("ControlOrMeta+b");
    await keys.type(words);
  }
  await becomes("see [docs](https://example.com/docs)\n\n## title\n\n- [ ] todo **now** please\n");
});

test("a table keeps its other cells, and grows by rows", async (t) => {
  const table = "| Name | Owner |\n|---|---|\n| a | anna |\n| longer name | bob |\n\nAfter\n";
  const { keys, clickAfter, copy, becomes } = await openPad(t, browser, table);
  await copy("x | y\n");
  await clickAfter("anna");
  await keys.type(" and a long tail");
  await clickAfter("longer name");
  await keys.press("ControlOrMeta+v");
  for (const text of ["carl", "new", "dora"]) {
    await keys.press("Tab");
    await keys.type(text);
  }
  await becomes("| Name | Owner |\n|---|---|\n| a | anna and a long tail |\n| longer namex \\| y | carl |\n| new | dora |\n\nAfter\n");
});

test("tasks tick alone, and Enter and Tab continue a list in its own style", async (t) => {
  const list = "* [x] done\n    * [ ] nested\n    * [X]  odd\n\nThen\n\n- item\n\nAnd\n\n1. first\n";
  const { editor, keys, clickAfter, becomes } = await openPad(t, browser, list);
  await editor.getByRole("checkbox").nth(1).click();
  await becomes(list.replace("[ ]", "[x]"));
  await clickAfter("done");
  await keys.type("\nnext");
  await clickAfter("item");
  await keys.type("\n");
  await keys.press("Tab");
  await keys.type("inner\n\nouter");
  await clickAfter("first");
  await keys.type("\nsecond\n\nplain");
  await becomes("* [x] done\n* [ ] next\n    * [x] nested\n    * [X]  odd\n\nThen\n\n- item\n  - inner\n- outer\n\nAnd\n\n1. first\n2. second\n\nplain\n");
});

test("an agent's change keeps the cursor, the selection, the scroll and undo", async (t) => {
  const filler = Array.from({ length: 80 }, (_, n) => `Line ${n}\n\n`).join("");
  const text = (top, bullet, end) => `# Top\n${top}# Filler\n\n${filler}# Mine\n\n- ${bullet}\n\n# End\n${end}`;
  const { repo, page, editor, keys, clickAfter, becomes, reaches } = await openPad(t, browser, text("", "bullet", ""));
  const agentAppends = async (section, words) => {
    const { revision } = repo.padlog(["pad", "append", "1", "--section", section, "--text", words]);
    await page.locator(".pad > header").getByText(`r${revision}`).waitFor();
  };
  await editor.click();
  await keys.press("ControlOrMeta+End");
  await clickAfter("bullet");
  await keys.type(" one");
  await becomes(text("", "bullet one", ""));
  await reaches("saved");

  const line = editor.getByText("bullet one");
  const { y } = await line.boundingBox();
  await agentAppends("Top", "above\nand more");
  await agentAppends("End", "below");
  await editor.getByText("below").waitFor();
  assert.ok(Math.abs((await line.boundingBox()).y - y) < 3);
  await keys.type(" two");
  for (const _ of "two") await keys.press("Shift+ArrowLeft");
  await agentAppends("End", "last");
  await editor.getByText("last").waitFor();
  await keys.type("three");
  await becomes(text("above\nand more\n", "bullet one three", "below\nlast\n"));
  for (let presses = 0; presses < 8; presses++) await keys.press("ControlOrMeta+z");
  await becomes(text("above\nand more\n", "bullet", "below\nlast\n"));
});

test("random typing beside a writing agent is stored byte for byte", async (t) => {
  let seed = Number(process.env.SEED ?? 18);
  const below = (bound) => (seed = (seed * 48_271) % 2_147_483_647) % bound;
  const pieces = ["word", " ", " ", "*", "**", "_", "~~", "`", "[a](b)", "[", "]", "|", "\\", "<i>", "&amp;", "#", "é", "語", "https://example.com/x"];
  const parts = { Above: "", Below: "" };
  // Each line starts with a letter, so that Enter and Backspace find no list to continue.
  let mine = "start";
  const text = () => `# Above\n${parts.Above}# Mine\n\n${mine}\n\n# Below\n${parts.Below}`;
  const { repo, keys, clickAfter, becomes, problems } = await openPad(t, browser, text());
  await clickAfter("start");
  for (let step = 0; step < 300; step++) {
    const choice = below(20);
    if (choice < 2) {
      const section = ["Above", "Below"][choice];
      repo.padlog(["pad", "append", "1", "--section", section, "--text", `- agent ${step}`]);
      parts[section] += `- agent ${step}\n`;
    } else if (choice < 5 && /[^\n][^\n ]$/.test(mine)) {
      await keys.press("Backspace");
      mine = mine.slice(0, -1);
    } else {
      const piece = choice === 5 ? ".\nnext" : pieces[below(pieces.length)];
      await keys.type(piece, { delay: below(20) });
      mine += piece;
    }
  }
  await becomes(text());
  const actors = repo.padlog(["pad", "history", "1", "--limit", "200"]).map(({ actor }) => actor);
  assert.ok(actors.lastIndexOf("human/dashboard") > actors.indexOf("bob"), "the two wrote in turns");
  assert.deepEqual(problems, []);
});

test("a pad of a megabyte is rich too", async (t) => {
  const large = "# Part\n\nSome **words** in a line\n\n".repeat(29_000);
  const { editor, keys, clickAfter, becomes } = await openPad(t, browser, large);
  await editor.locator("strong").first().waitFor();
  await clickAfter("Part");
  await keys.type(" one");
  await keys.press("ControlOrMeta+End");
  await keys.type("end");
  await becomes(`${large.replace("Part", "Part one")}end`);
});

// The text, the words to click after, what is typed with {keys} between, and the result.
const ROW = "| a | b |\n|---|---|\n| one | two |\n";
for (const [before, words, typed, expected] of [
  [ROW, "one", "{End}X{Home}Y", ROW.replace("one | two", "Yone | twoX")],
  [ROW, "one", "{Delete}{Delete}{ArrowRight}{Backspace}{Backspace}X", ROW.replace("two", "Xtwo")],
  [ROW, "two", "{End}\nX{Tab}{Tab}{Backspace}Y", `${ROW}| X | Y |\n`],
  ["top\n", "top", "\n\n| a | b |\n|-|-|\n| 1 | 2 |\n| 3 | 4 |", "top\n\n| a | b |\n|-|-|\n| 1 | 2 |\n| 3 | 4 |\n"],
  ["- [ ] aa\n- [ ] bb\n", "bb", "{Home}X{ArrowLeft}{ArrowLeft}Y{Shift+Home}{ControlOrMeta+b}", "- [ ] **aaY**\n- [ ] Xbb\n"],
  ["- aa\n- [ ] bb\n", "aa", "{Delete}\n{Backspace}X", "- aa\nXbb\n"],
  ["- [ ] aa\n", "aa", "\n{Backspace}X", "- [ ] aaX\n"],
  ["top\n", "top", "\n\n- a\n- b\n  - c\n\n\n\n> d\n> e\n\nf", "top\n\n- a\n- b\n  - c\n\n\n> d\n> e\n\nf\n"],
  ["top\n", "top", "\n```\nif a:\n    b\n{Tab}c\n```", "top\n```\nif a:\n    b\n\tc\n```\n"],
  ["top\n", "top", " {ControlOrMeta+b}{ControlOrMeta+b}a {ControlOrMeta+b}b {ControlOrMeta+b}c", "top a **b** c\n"],
  ["- see [docs](https://example.com)\n", "docs", "\nnext", "- see [docs](https://example.com)\n- next\n"],
  ["- aa\n- bb\n", "aa", "{ControlOrMeta+a}{ControlOrMeta+b}", "- **aa**\n- **bb**\n"],
]) {
  test(`hidden marks are safe from ${JSON.stringify(typed)}`, async (t) => {
    const { keys, clickAfter, becomes, problems } = await openPad(t, browser, before);
    await clickAfter(words);
    for (const part of typed.split(/(\{.+?\})/)) await (part.startsWith("{") ? keys.press(part.slice(1, -1)) : keys.type(part));
    await becomes(expected);
    assert.deepEqual(problems, []);
  });
}

test("the cursor goes with a line that an agent moves, and never into the heading after a deleted one", async (t) => {
  const { repo, page, keys, clickAfter, becomes, reaches } = await openPad(t, browser, "- aa\n- bb\n- words\n# B\n");
  const agentPatches = async (old, replacement) => {
    await reaches("saved");
    const { revision } = repo.padlog(["pad", "patch", "1", `--old=${old}`, `--new=${replacement}`]);
    await page.locator(".pad > header").getByText(`r${revision}`).waitFor();
    await setTimeout(200);
  };
  await clickAfter("words");
  await agentPatches("- aa\n- bb\n- words\n", "- words\n- aa\n- bb\n");
  await keys.type(" more");
  await becomes("- words more\n- aa\n- bb\n# B\n");
  await clickAfter("bb");
  await agentPatches("- bb\n", "");
  await keys.type(" last");
  await becomes("- words more\n- aa last\n# B\n");
});
