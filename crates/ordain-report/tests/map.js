// Tests a report's map player in Chromium, which must be on the PATH or named by CHROMIUM:
//
//   node tests/map.js PAGE.html
//
// PAGE.html must be the report that `ordain globe` writes for the Earth example.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { statSync } from "node:fs";
import { after, beforeEach, test } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const file = process.argv[2];
const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM ?? execFileSync("which", ["chromium"]).toString().trim(),
  args: ["--disable-gpu", "--disable-quic"],
});
const page = await browser.newPage({ viewport: { width: 1280, height: 1000 } });
const complaints = [];
page.on("pageerror", (error) => complaints.push(error.message));
page.on("console", (message) => complaints.push(message.text()));
page.on("request", (sent) => sent.isNavigationRequest() || complaints.push(sent.url()));

const [canvas, slider] = [page.locator("canvas"), page.getByRole("slider")];
const press = (name) => page.getByRole("button", { name, exact: true }).click();
const shows = (turn) => page.locator("output").getByText(turn, { exact: true }).waitFor();

async function picture() {
  await page.evaluate(() => new Promise(requestAnimationFrame));
  const pixels = await canvas.evaluate((element) => element.toDataURL());
  return createHash("sha256").update(pixels).digest("hex");
}

/** Returns the tooltip's text at a position given as fractions of the map's width and height. */
async function valuesAt(across, down) {
  const { width, height } = await canvas.boundingBox();
  await canvas.hover({ position: { x: width * across, y: height * down } });
  const tip = page.locator(".stage .tip");
  return (await tip.isVisible()) ? (await tip.innerText()).replace(/\s+/g, " ") : "";
}

beforeEach(async () => {
  await page.goto(pathToFileURL(file).href);
  await shows("Turn 1,000");
});

after(() => browser.close());

test("the slider plays and rewinds", async () => {
  const [end, last] = [await picture(), Number(await slider.inputValue())];
  await press("To the start");
  await shows("Turn 0");
  const start = await picture();
  assert.notEqual(start, end);
  assert.match(await page.locator(".caption").innerText(), /in 1 pop of 1 identity$/);

  await slider.fill(String(last - 3));
  await press("Play");
  await shows("Turn 1,000");
  assert.equal(await picture(), end);
  await slider.fill("3");
  await press("Rewind");
  await shows("Turn 0");
  assert.equal(await picture(), start);
});

test("the pointer shows the values of land, and nothing at sea", async () => {
  assert.match(
    await valuesAt(0.53, 0.5),
    /^hex \d+ \(lat -?\d\.\d+, lon 2\d.*identity \d+ .*size /,
  );
  assert.equal(await valuesAt(0.1, 0.6), "");
});

test("a property has its own colours and key", async () => {
  const identities = await picture();
  assert.match(await page.locator(".map-key li").first().innerText(), /^identity \d+/);
  await page.getByLabel("Colour by").selectOption("hex.elevation");
  await page.locator(".map-key .key").waitFor();
  assert.notEqual(await picture(), identities);
});

test("zooming in and out comes back to the whole map", async () => {
  const whole = await picture();
  await press("Zoom in");
  assert.notEqual(await picture(), whole);
  await press("Zoom out");
  assert.equal(await picture(), whole);
});

test("the page is small, fetches nothing and logs nothing", () => {
  assert.ok(statSync(file).size < 20_000_000);
  assert.deepEqual(complaints, []);
});
