// Runs each test in Chromium with the light theme, and in Firefox with the dark one.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import puppeteer from "puppeteer-core";
import { report } from "./reports.js";

/** @import {Page, Viewport} from "puppeteer-core" */

export const DESKTOP = { width: 1280, height: 800, hasTouch: false };
export const PHONE = { width: 320, height: 568, hasTouch: true };

/** Returns the program that a variable names, or else one of `names` on the PATH.
 * @param {string} variable @param {string[]} names */
function program(variable, names) {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const paths = names.flatMap((name) => folders.map((folder) => join(folder, name)));
  const found = process.env[variable] ?? paths.find(existsSync);
  if (!found) throw new Error(`install ${names[0]}, or set ${variable} to its path`);
  return found;
}

const browsers = await Promise.all([
  puppeteer.launch({
    executablePath: program("CHROMIUM", ["chromium", "chromium-browser", "google-chrome"]),
    // Chromium's sandbox does not start as root.
    args: [
      "--disable-gpu",
      "--disable-quic",
      ...(process.getuid?.() === 0 ? ["--no-sandbox"] : []),
    ],
  }),
  puppeteer.launch({
    browser: "firefox",
    executablePath: program("FIREFOX", ["firefox", "firefox-esr"]),
    extraPrefsFirefox: { "layout.css.prefers-color-scheme.content-override": 0 },
  }),
]);
after(() => Promise.all(browsers.map((browser) => browser.close())));

const tabs = await Promise.all(
  browsers.map(async (browser, at) => {
    const page = await browser.newPage();
    /** @type {string[]} */
    const complaints = [];
    page.on("pageerror", (error) => complaints.push(String(error)));
    page.on("console", (message) => complaints.push(message.text()));
    page.on("request", (sent) => /^(file|data):/.test(sent.url()) || complaints.push(sent.url()));
    return { browser: at === 0 ? "Chromium" : "Firefox", page, complaints };
  }),
);

/**
 * Declares a test of a report. It also fails if the page logs or fetches anything.
 * @param {string} title @param {string} name @param {Viewport} viewport
 * @param {(page: Page) => Promise<void>} body
 */
export function inBrowsers(title, name, viewport, body) {
  test(`${name}, ${viewport.width} px: ${title}`, { concurrency: true }, async (context) => {
    const address = pathToFileURL(report(name)).href;
    const runs = tabs.map(({ browser, page, complaints }) =>
      context.test(browser, async () => {
        if (page.viewport()?.width !== viewport.width) {
          // A change of the viewport would paint the last report again, or even reload it.
          await page.goto("about:blank");
          await page.setViewport(viewport);
        }
        await page.mouse.move(0, 0);
        await page.goto(address);
        await page.waitForFunction(
          () => !document.querySelector(".plot:not([tabindex]), .map output:empty"),
        );
        await body(page);
        assert.deepEqual(complaints.splice(0), []);
      }),
    );
    await Promise.all(runs);
  });
}

/** Waits until the page has been painted. @param {Page} page */
export function painted(page) {
  return page.evaluate(() => new Promise((done) => requestAnimationFrame(() => setTimeout(done))));
}

/** Returns the text of the visible elements that match. @param {Page} page @param {string} selector */
export async function textOf(page, selector) {
  const texts = await page.$$eval(selector, (all) =>
    // biome-ignore lint/performance/useDomNodeTextContent: only rendered text separates the boxes
    all.map((it) => (it instanceof HTMLElement && it.checkVisibility() ? it.innerText : "")),
  );
  return texts.join(" ").replace(/\s+/g, " ").trim();
}

/** @param {Page} page @param {string} selector */
export function boxOf(page, selector) {
  return page.$eval(selector, (it) => {
    const { left, top, right, bottom, width, height } = it.getBoundingClientRect();
    return { left, top, right, bottom, width, height };
  });
}

/**
 * Scrolls an element into view, and returns the point that lies at fractions of its size.
 * @param {Page} page @param {string} selector @param {number} across @param {number} down
 * @returns {Promise<[number, number]>}
 */
export async function pointOf(page, selector, across = 0.5, down = 0.5) {
  await page.$eval(selector, (it) => it.scrollIntoView({ block: "center" }));
  await painted(page);
  const { left, top, width, height } = await boxOf(page, selector);
  return [Math.round(left + width * across), Math.round(top + height * down)];
}

/** @param {Page} page @param {string} selector @param {number[]} fractions */
export async function tap(page, selector, ...fractions) {
  await page.touchscreen.tap(...(await pointOf(page, selector, ...fractions)));
  await painted(page);
}

/** Presses Tab until an element that matches has the focus. @param {Page} page @param {string} selector */
export async function tabTo(page, selector) {
  for (let presses = 0; presses < 40; presses++) {
    await page.keyboard.press("Tab");
    if (await page.evaluate((wanted) => document.activeElement?.matches(wanted), selector)) return;
  }
  assert.fail(`Tab does not reach ${selector}`);
}

/** @param {Page} page @param {import("puppeteer-core").KeyInput[]} keys */
export async function press(page, ...keys) {
  for (const key of keys) await page.keyboard.press(key);
  await painted(page);
}

/** @param {Page} page @param {string} selector */
export async function assertOnScreen(page, selector) {
  const { left, top, right, bottom, width } = await boxOf(page, selector);
  const [across, down] = await page.evaluate(() => [innerWidth, innerHeight]);
  const isInside = left >= 0 && top >= 0 && right <= Number(across) && bottom <= Number(down) + 1;
  assert.ok(width > 0 && isInside, `${selector} lies at ${[left, top, right, bottom]}`);
}
