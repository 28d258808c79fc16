import assert from "node:assert/strict";
import {
  assertOnScreen,
  DESKTOP,
  inBrowsers,
  PHONE,
  painted,
  press,
  tabTo,
  tap,
  textOf,
} from "./browsers.js";
import { LONG_NAMES } from "./reports.js";

/** @import {Page} from "puppeteer-core" */

/**
 * Scrolls a card's table to its last cell, and asserts that this cell and the names of its row and
 * column are all in view, with nothing on top of them.
 * @param {Page} page @param {string} card
 */
async function assertNamesStay(page, card) {
  const hidden = await page.$eval(`${card} table`, (table) => {
    const [head, last] = [table.rows[0], table.rows[table.rows.length - 1]];
    last?.lastElementChild?.scrollIntoView({ block: "end", inline: "end" });
    const cells = [head?.lastElementChild, last?.firstElementChild, last?.lastElementChild];
    return cells.map((cell) => {
      const { left, top, width, height } = cell?.getBoundingClientRect() ?? new DOMRect();
      return !cell?.contains(document.elementFromPoint(left + width / 2, top + height / 2));
    });
  });
  assert.deepEqual(hidden, [false, false, false]);
  await painted(page);
}

inBrowsers("no win looks like a tie", "fleet", DESKTOP, async (page) => {
  const cells = await page.$$eval(".matrix td[data-tip]", (all) =>
    all.map((it) => ({ value: Number(it.textContent), colour: it.style.backgroundColor })),
  );
  const beats = await page.$$eval(".table td:nth-child(2)", (all) =>
    all.map((it) => it.textContent),
  );
  const wins = beats.reduce((sum, count) => sum + Number(count), 0);
  assert.equal(cells.filter(({ value }) => value > 0).length, wins);
  assert.ok(cells.some(({ value }) => value > 0 && value < 0.5));
  for (const { value, colour } of cells) {
    const [red = 0, , blue = 0] = colour.match(/\d+/g)?.map(Number) ?? [];
    assert.equal(Math.abs(blue - red) < 25 ? 0 : Math.sign(blue - red), Math.sign(value), colour);
  }
});

inBrowsers("the arrow keys read each duel", "fleet", DESKTOP, async (page) => {
  const names = await page.$$eval(".matrix [scope=col]", (all) => all.map((it) => it.textContent));
  await tabTo(page, ".matrix td");
  await press(page, "ArrowRight", "ArrowRight", "ArrowDown");
  assert.match(
    await textOf(page, "#tooltip"),
    RegExp(`^\\d+ ${names[1]} against \\d+ ${names[2]}: `),
  );
  await press(page, "End", "ArrowLeft");
  assert.match(await textOf(page, "#tooltip"), RegExp(`^\\d+ ${names.at(-1)} against`));
  await assertOnScreen(page, "#tooltip");
  await press(page, "Escape");
  assert.equal(await textOf(page, "#tooltip"), "");
});

inBrowsers("the matrix and the table keep their names in view", "fleet", PHONE, async (page) => {
  assert.match(await textOf(page, ".heat .extent"), /^Showing rows 1–\d+ of \d+, columns 1–\d of/);
  await tap(page, ".matrix td[data-tip]");
  assert.match(await textOf(page, "#tooltip"), / won, /);
  await assertOnScreen(page, "#tooltip");
  await assertNamesStay(page, ".heat");
  assert.match(await textOf(page, ".heat .extent"), /–(\d+) of \1, columns \d+–\1 of \1\./);
  await assertNamesStay(page, ".table");
});

inBrowsers("long names are shown whole", "names", PHONE, async (page) => {
  const names = await page.$$eval(".matrix span", (spans) =>
    spans
      .filter(
        (it) => it.scrollWidth <= it.clientWidth + 2 && it.scrollHeight <= it.clientHeight + 2,
      )
      .map((it) => it.textContent),
  );
  assert.deepEqual(names.sort(), [...LONG_NAMES, ...LONG_NAMES].sort());
});

inBrowsers("a table of 42 rows is shown whole", "conquest", DESKTOP, async (page) => {
  const table = ".cards:last-child .table:last-child";
  assert.ok(await page.$eval(`${table} .scroll`, (it) => it.scrollHeight === it.clientHeight));
  await assertNamesStay(page, table);
});

inBrowsers(
  "a longer table says that it has more, and scrolls by key",
  "long",
  DESKTOP,
  async (page) => {
    assert.match(await textOf(page, ".extent"), /^Showing rows 1–\d\d of 71\. Scroll for more\.$/);
    await tabTo(page, ".scroll");
    await press(page, "End");
    await page.waitForFunction(() =>
      document.querySelector(".extent")?.textContent.includes("–71 of"),
    );
  },
);
