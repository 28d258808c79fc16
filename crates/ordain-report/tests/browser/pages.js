// What must hold for every report.

import assert from "node:assert/strict";
import { assertOnScreen, inBrowsers, PHONE, tap } from "./browsers.js";

/** Runs in the page. Returns the texts whose contrast is below the 4.5:1 that WCAG asks for. */
function faintTexts() {
  /** @param {string} colour */
  function luminance(colour) {
    const parts = colour.match(/[\d.]+/g)?.map((channel) => Number(channel) / 255) ?? [];
    const [red = 0, green = 0, blue = 0] = parts.map((part) =>
      part <= 0.04045 ? part / 12.92 : ((part + 0.055) / 1.055) ** 2.4,
    );
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue;
  }
  /** @param {Element} element @returns {string} */
  function behind(element) {
    const disc = element.closest(".territory")?.querySelector("circle");
    const shape = disc ?? element.closest(".drawing")?.querySelector("rect");
    if (shape) return getComputedStyle(shape).fill;
    const own = getComputedStyle(element).backgroundColor;
    return own === "rgba(0, 0, 0, 0)" && element.parentElement
      ? behind(element.parentElement)
      : own;
  }
  const worded = [...document.querySelectorAll("body *")].filter(
    (it) => it.checkVisibility() && it.firstChild instanceof Text && !it.matches("style"),
  );
  const faint = worded.filter((it) => {
    const { fill, color } = getComputedStyle(it);
    const [a = 0, b = 0] = [it instanceof SVGElement ? fill : color, behind(it)].map(luminance);
    return (Math.max(a, b) + 0.05) / (Math.min(a, b) + 0.05) < 4.5;
  });
  return faint.map((it) => it.outerHTML.slice(0, 200));
}

for (const name of ["fleet", "conquest", "globe", "frontier", "reference"]) {
  inBrowsers("it fits, has contrast, and keeps nothing in a title", name, PHONE, async (page) => {
    const widths = await page.$eval("html", (it) => [it.scrollWidth, it.clientWidth]);
    assert.equal(widths[0], widths[1]);
    assert.equal(await page.$$eval("body [title], body title", (all) => all.length), 0);
    assert.deepEqual(await page.evaluate(faintTexts), []);
    // Firefox has been dark from its start, and cannot change.
    if (await page.evaluate(() => matchMedia("(prefers-color-scheme: dark)").matches)) return;
    await page.emulateMediaFeatures([{ name: "prefers-color-scheme", value: "dark" }]);
    const inTheDark = await page.evaluate(faintTexts);
    await page.emulateMediaFeatures([]);
    assert.deepEqual(inTheDark, []);
  });
}

inBrowsers(
  "links lead from the contents to a kind, and on to another",
  "reference",
  PHONE,
  async (page) => {
    await tap(page, "nav [href$=type-Unit]");
    await assertOnScreen(page, "#type-Unit h3");
    await tap(page, "#type-Unit td [href$=type-UnitType]");
    await assertOnScreen(page, "#type-UnitType h3");
    await tap(page, ".to-contents");
    await assertOnScreen(page, "nav h2");
  },
);
