import assert from "node:assert/strict";
import { statSync } from "node:fs";
import {
  assertOnScreen,
  boxOf,
  DESKTOP,
  inBrowsers,
  PHONE,
  painted,
  pointOf,
  press,
  tabTo,
  tap,
  textOf,
} from "./browsers.js";
import { report } from "./reports.js";

/** @import {Page} from "puppeteer-core" */

const READOUT = ".map .readout";

/** @param {Page} page */
async function picture(page) {
  await painted(page);
  return page.$eval("canvas", (canvas) => canvas.toDataURL());
}

/** @param {Page} page @param {string} time */
function shows(page, time) {
  return page.waitForFunction(
    (it) => document.querySelector("output")?.textContent === it,
    {},
    time,
  );
}

/** @param {Page} page @param {string} label */
function click(page, label) {
  return page.click(`[aria-label="${label}"]`);
}

/**
 * Chooses the land nearest to the middle by keyboard, and returns where it is on the canvas.
 * @param {Page} page
 */
async function findLand(page) {
  await tabTo(page, "canvas");
  const [ring, map] = [await boxOf(page, ".ring"), await boxOf(page, "canvas")];
  await press(page, "Escape");
  const [x, y] = [ring.left + ring.width / 2 - map.left, ring.top + ring.height / 2 - map.top];
  return [x / map.width, y / map.height];
}

inBrowsers("the slider plays and rewinds", "globe", DESKTOP, async (page) => {
  const end = await picture(page);
  await click(page, "To the start");
  await shows(page, "Turn 0");
  const start = await picture(page);
  assert.ok(start !== end);
  await tabTo(page, "[type=range]");
  await press(page, "End", "ArrowLeft", "ArrowLeft");
  await click(page, "Play");
  await shows(page, "Turn 60");
  assert.ok((await picture(page)) === end);
  await tabTo(page, "[type=range]");
  await press(page, "Home", "ArrowRight", "ArrowRight");
  await click(page, "Rewind");
  await shows(page, "Turn 0");
  assert.ok((await picture(page)) === start);
});

inBrowsers("a property has its own colours and key, and zooms", "globe", DESKTOP, async (page) => {
  const identities = await picture(page);
  assert.match(await textOf(page, ".map-key"), /^identity \d+/);
  await page.select("select", "hex.food");
  await page.waitForSelector(".map-key .key");
  const whole = await picture(page);
  assert.ok(whole !== identities);
  await click(page, "Zoom in");
  assert.ok((await picture(page)) !== whole);
  await click(page, "Zoom out");
  assert.ok((await picture(page)) === whole);
});

inBrowsers(
  "the mouse shows the values of land, and none at sea",
  "globe",
  DESKTOP,
  async (page) => {
    await page.mouse.move(...(await pointOf(page, "canvas", ...(await findLand(page)))));
    assert.match(await textOf(page, READOUT), /^hex \d+ .*hex\.food /);
    await assertOnScreen(page, READOUT);
    await page.mouse.move(...(await pointOf(page, "canvas", 0.003, 0.5)));
    assert.equal(await textOf(page, READOUT), "");
  },
);

inBrowsers("the keyboard goes from cell to cell, and zooms", "globe", DESKTOP, async (page) => {
  await tabTo(page, "canvas");
  const [first, whole] = [await textOf(page, READOUT), await picture(page)];
  assert.match(first, /^hex \d+ /);
  await press(page, "ArrowRight");
  assert.notEqual(await textOf(page, READOUT), first);
  await press(page, "ArrowLeft");
  assert.equal(await textOf(page, READOUT), first);
  await press(page, "+", "+", ...Array(12).fill("ArrowUp"));
  assert.ok((await picture(page)) !== whole);
  await assertOnScreen(page, ".ring");
  await assertOnScreen(page, READOUT);
});

inBrowsers("a tap gives values below the map, which close", "globe", PHONE, async (page) => {
  await tap(page, "canvas", ...(await findLand(page)));
  assert.match(await textOf(page, `${READOUT} .values`), /^hex \d+ /);
  assert.ok((await boxOf(page, READOUT)).top >= (await boxOf(page, "canvas")).bottom);
  await assertOnScreen(page, `${READOUT} [aria-label=Close]`);
  await tap(page, `${READOUT} [aria-label=Close]`);
  assert.equal(await textOf(page, READOUT), "");
});

inBrowsers(
  "the page is small, and its chart agrees with its table",
  "earth",
  DESKTOP,
  async (page) => {
    assert.ok(statSync(report("earth")).size < 12_000_000);
    await page.mouse.move(...(await pointOf(page, "canvas", 0.53, 0.5)));
    assert.match(await textOf(page, READOUT), /^hex \d+ \(lat -?\d\.\d+, lon 2\d.*identity \d+ /);
    const rows = await page.$$eval(".table tbody tr", (all) =>
      all.slice(0, 8).map((row) => [...row.cells].map((cell) => cell.textContent.replace(",", ""))),
    );
    const tips = await page.$$eval(".chart li", (all) => all.map((it) => it.dataset.tip ?? ""));
    assert.deepEqual(
      tips.map((tip) => tip.replaceAll(",", "").replace(/^From \d+ /, "")),
      rows.map((row) => `at turn ${row[2]} to ${row[7]} at turn 300`),
    );
  },
);

inBrowsers(
  "the map's text is readable, and the map can be fitted",
  "conquest",
  PHONE,
  async (page) => {
    const sizes = await page.$$eval(".drawing text", (texts) =>
      texts.map((it) => Number(it.getAttribute("font-size")) * Number(it.getScreenCTM()?.a)),
    );
    assert.ok(sizes.length > 80 && Math.min(...sizes) > 8.5, `${Math.min(...sizes)} px`);
    assert.match(await textOf(page, ".figure .extent"), /^Scroll for more/);
    await tap(page, ".figure .extent button");
    await assertOnScreen(page, ".drawing svg");
  },
);

inBrowsers("the keyboard reaches each territory's figures", "conquest", DESKTOP, async (page) => {
  await tabTo(page, ".territory");
  const first = await textOf(page, "#tooltip");
  await press(page, "ArrowRight");
  const second = await textOf(page, "#tooltip");
  assert.notEqual(first, second);
  assert.match(second, /: wins [\d.]+% of \d+ games/);
  await assertOnScreen(page, "#tooltip");
});

inBrowsers("the map follows the theme", "conquest", DESKTOP, async (page) => {
  const isDark = await page.evaluate(() => matchMedia("(prefers-color-scheme: dark)").matches);
  const paper = await page.$eval(".drawing rect", (it) => getComputedStyle(it).fill);
  assert.equal(paper, isDark ? "rgb(18, 22, 29)" : "rgb(251, 250, 247)");
});

inBrowsers(
  "a tile gives its values and what stands on it, at any tick",
  "strip",
  DESKTOP,
  async (page) => {
    await tabTo(page, "canvas");
    const herd = "Herd #1, <i>Ulm</i>";
    assert.equal(await textOf(page, READOUT), `Plot 2, -1 ${herd} crop * 100 100 soil sand crop 1`);
    assert.equal(await textOf(page, ".piece-key"), "Herd 1 <i>Ulm</i> 1");
    const drawn = await picture(page);
    await page.click(".piece-key input");
    assert.ok((await picture(page)) !== drawn);

    await click(page, "To the start");
    await shows(page, "Tick 0");
    const read = [];
    for (const across of [0.1, 0.3, 0.9]) {
      await page.mouse.move(...(await pointOf(page, "canvas", across)));
      read.push(await textOf(page, READOUT));
    }
    assert.deepEqual(read, [
      `Plot 0, -1 ${herd} crop * 100 0 soil sand crop 0`,
      "Plot 1, -1 crop * 100 0 soil clay crop 0",
      "Plot 4, -1",
    ]);
  },
);

inBrowsers(
  "landscapes and sides have the playground's colours",
  "frontier",
  DESKTOP,
  async (page) => {
    const entries = await page.$$eval(".map .legend li:has(.name)", (all) =>
      all.map((it) => [
        it.querySelector(".name")?.textContent,
        getComputedStyle(it, "::before").backgroundColor,
      ]),
    );
    const { Sea, Woods, Ardesh } = Object.fromEntries(entries);
    assert.deepEqual(
      [Sea, Woods, Ardesh],
      ["rgb(134, 182, 221)", "rgb(111, 160, 109)", "rgb(193, 31, 42)"],
    );
  },
);
