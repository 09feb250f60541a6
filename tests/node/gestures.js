// Seeded gestures with the real mouse and keyboard.

export function dice(seed) {
  let state = seed * 7_919 + 1;
  const below = (bound) => (state = (state * 48_271) % 2_147_483_647) % bound;
  return { below, pick: (choices) => choices[below(choices.length)] };
}

/** The text and the selection of the editor whose content is `element`. */
export function editorState(element) {
  const { doc, selection } = element.cmTile.view.state;
  return { text: doc.toString(), from: selection.main.from, to: selection.main.to };
}

/** Ways to select something in `editor`, none of which may change the text. */
export function selections(page, editor, { below, pick }) {
  const point = async () => {
    const { x, y, width, height } = await editor.locator("..").boundingBox();
    return [x + 30 + below(Math.floor(width) - 60), y + 2 + below(Math.floor(height) - 4)];
  };
  return {
    click: async () => page.mouse.click(...(await point())),
    doubleClick: async () => page.mouse.dblclick(...(await point())),
    tripleClick: async () => page.mouse.click(...(await point()), { clickCount: 3 }),
    async drag() {
      const [x, y] = await point();
      // A drag that starts on selected text would move that.
      await page.keyboard.press("ArrowRight");
      await page.mouse.move(x, y);
      await page.mouse.down();
      await page.mouse.move(x + below(200) - 100, y + below(60), { steps: 3 });
      await page.mouse.up();
    },
    async arrows() {
      const key = pick(["ArrowLeft", "ArrowRight", "ArrowUp", "ArrowDown", "End", "Home"]);
      for (let times = 1 + below(4); times > 0; times--) await page.keyboard.press(`Shift+${key}`);
    },
  };
}
