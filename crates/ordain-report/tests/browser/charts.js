import assert from "node:assert/strict";
import {
  assertOnScreen,
  boxOf,
  DESKTOP,
  inBrowsers,
  PHONE,
  pointOf,
  press,
  tabTo,
  tap,
  textOf,
} from "./browsers.js";
import { wave } from "./reports.js";

inBrowsers("the arrow keys read every one of 1,200 ticks", "long", DESKTOP, async (page) => {
  await tabTo(page, ".plot");
  await press(page, "Home");
  // The page presses the keys itself, as 1,200 round trips to the browser would be slow.
  const read = await page.$eval(".plot", (plot) =>
    Array.from({ length: 1200 }, () => {
      plot.dispatchEvent(new KeyboardEvent("keydown", { key: "ArrowRight" }));
      return document.querySelector(".readout .values")?.textContent;
    }),
  );
  const ticks = read.map((_, at) => at + 1);
  const expected = ticks.map((tick) => `tick ${tick.toLocaleString("en")}${wave(tick)}`);
  assert.deepEqual(read, expected);
  await press(page, "Escape");
  assert.equal(await textOf(page, ".readout"), "");
});

inBrowsers("a grey line of a crowded chart has all its values", "long", DESKTOP, async (page) => {
  await tabTo(page, ".plot.crowded");
  await press(page, "ArrowUp", "Home", "PageDown", "ArrowRight", "ArrowRight");
  assert.equal(await textOf(page, ".readout"), "tick 63 #1 64");
  await page.mouse.move(...(await pointOf(page, ".plot.crowded", 0.5, 0.05)));
  assert.match(await textOf(page, ".readout"), /^tick (59|60)\d #70 6\d\d$/);
});

inBrowsers("a legend's exact values are reached by keyboard", "long", DESKTOP, async (page) => {
  await tabTo(page, ".legend li");
  await press(page, "ArrowDown");
  assert.equal(await textOf(page, "#tooltip"), "From 69 at tick 0 to 1,269 at tick 1,200");
  await assertOnScreen(page, "#tooltip");
});

inBrowsers(
  "a tap gives values below the chart, which step and close",
  "long",
  PHONE,
  async (page) => {
    await tap(page, ".plot");
    const tick = Number((await textOf(page, ".readout .heading")).split(" ")[1]);
    assert.ok((await boxOf(page, ".readout")).top >= (await boxOf(page, ".plot")).bottom);
    await tap(page, ".readout [aria-label=Later]");
    assert.equal(await textOf(page, ".readout .values"), `tick ${tick + 1} ${wave(tick + 1)}`);
    await tap(page, ".readout [aria-label=Close]");
    assert.equal(await textOf(page, ".readout"), "");
  },
);

inBrowsers("each identity has its own colour, as on the map", "globe", DESKTOP, async (page) => {
  /** @param {string} selector */
  const colours = (selector) =>
    page.$$eval(`${selector} .legend li:has(.name)`, (entries) =>
      entries.map((it) => [
        it.querySelector(".name")?.textContent,
        getComputedStyle(it, "::before").backgroundColor,
      ]),
    );
  const charted = Object.fromEntries(await colours(".chart"));
  assert.equal(new Set(Object.values(charted)).size, 8);
  const shared = (await colours(".map")).filter(([name]) => charted[String(name)]);
  assert.ok(shared.length > 2);
  for (const [name, colour] of shared) assert.equal(colour, charted[String(name)]);
});
