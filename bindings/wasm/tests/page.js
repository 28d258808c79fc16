// The playground's tests run in Chromium, or in the Firefox that the variable `FIREFOX` names.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";
import { deflateSync } from "node:zlib";
import { serve } from "../scripts/serve.js";
import { launch, launchFirefox, settled } from "./browser.js";

export const isFirefox = !!process.env.FIREFOX;
export const server = await serve(0);
const usual = await (isFirefox ? launchFirefox(process.env.FIREFOX) : launch());
after(() => Promise.all([server.close(), usual.close()]));

export const json = (path) => JSON.parse(readFileSync(new URL(path, import.meta.url), "utf8"));
export const examples = json("../playground/examples/index.json");

const DESKTOP = { viewport: { width: 1440, height: 900 } };
/** The narrowest phone. Firefox cannot be made to emulate its touch screen. */
export const PHONE = {
  viewport: { width: 320, height: 640 },
  ...(isFirefox ? {} : { isMobile: true, hasTouch: true }),
};

/** Returns the fragment of a link to a game. */
export function link(rules, rest) {
  const files = { "rules.ord": rules };
  const project = { example: "", files, mods: [], seed: 0, charts: [], actions: [], tick: 0 };
  return `v1=${deflateSync(JSON.stringify({ ...project, ...rest })).toString("base64url")}`;
}

export const MINT = `const RATE = 2
global gold = 0
kind Mine { depth: number; yield = depth * RATE }
setup { repeat 30 { spawn Mine {} }; Mine { depth = id } }
rule dig { gold += sum(Mine where id == 1, yield); log "dug" }`;
export const mint = (rest) => link(MINT, { charts: ["gold"], tick: 5, ...rest });

/** Runs in the page. It goes to a fragment even if the address already has it. */
function follow(fragment) {
  document.getElementById("toast").replaceChildren();
  history.replaceState(null, "", "#elsewhere");
  location.hash = fragment;
  return new Promise((done) => addEventListener("hashchange", () => done(), { once: true }));
}

/** What a user does on a page. Each action waits until the page has caught up with it. */
export function userOf(page) {
  const done = (action) => action.then(() => settled(page));
  const press = (name) => done(page.getByRole("button", { name, exact: true }).first().click());
  return {
    page,
    press,
    /** Follows a link without loading the page again. */
    open: (to) => done(page.evaluate(follow, to)),
    /** Loads the page afresh. */
    visit: (to) => done(page.goto("about:blank").then(() => page.goto(`${server.url}#${to}`))),
    reload: () => done(page.reload()),
    text: (selector) => page.locator(selector).first().innerText(),
    all: (selector) => page.locator(selector).allInnerTexts(),
    click: (selector) => done(page.locator(selector).first().click()),
    key: (key) => done(page.keyboard.press(key)),
    type: (text) => done(page.keyboard.insertText(text)),
    /** Replaces the text of an input by key presses, as Firefox ignores some changes by script. */
    async fill(selector, text) {
      await page.focus(selector);
      await page.keyboard.press("ControlOrMeta+a");
      await done(page.keyboard.type(text));
    },
    ask: (line) => done(page.fill("#line", line).then(() => page.press("#line", "Enter"))),
    answer: (line) =>
      done(page.fill("dialog input", line).then(() => page.press("dialog input", "Enter"))),
    /** Replaces the text of the open file. */
    async write(text) {
      await page.focus(".cm-content");
      await page.keyboard.press("ControlOrMeta+a");
      await done(page.keyboard.insertText(text));
    },
    /** Returns the fragment of the link that Share copies. */
    async share() {
      await page.evaluate(() => {
        window.copied = undefined;
        navigator.clipboard.writeText = async (text) => Object.assign(window, { copied: text });
      });
      await press("Share");
      const copied = await page.waitForFunction(() => window.copied);
      return new URL(await copied.jsonValue()).hash.slice(1);
    },
  };
}

/** Opens a tab that notes errors, breaches of its security policy, and requests to other sites. */
async function newTab({ browser = usual, ...options }) {
  const context = await browser.newContext({ ...DESKTOP, ...options });
  const page = await context.newPage();
  const complaints = [];
  const isOwn = (url) => url.replace(/^blob:/, "").startsWith(server.url);
  // Firefox reports the failure of a stream even if the page has caught it.
  const isCaught = (error) =>
    isFirefox && /read data from the ReadableStream/.test(error.stack + error);
  page.on("pageerror", (error) => isCaught(error) || complaints.push(error));
  page.on("console", (message) => message.type() === "error" && complaints.push(message.text()));
  page.on("request", (request) => isOwn(request.url()) || complaints.push(request.url()));
  return { context, user: userOf(page), complaints };
}

/** The tab that the last test has left in good order. A new one costs several times as much. */
let spare;

/**
 * Defines a browser test, which also fails if its tab notes anything. It opens its game in the tab
 * of the test before it, unless it has `options` for the browser or asks for a tab of its own.
 */
export function inPage(name, fragment, body, { skip, hasOwnTab, ...options } = {}) {
  const isShared = !hasOwnTab && Object.keys(options).length === 0;
  test(name, { skip }, async () => {
    const used = isShared ? spare : undefined;
    const tab = used ?? (await newTab(options));
    const { context, user, complaints } = tab;
    if (used) spare = undefined;
    try {
      if (used) {
        await user.page.mouse.move(0, 0);
        await user.open(fragment);
        await user.page.evaluate(() => localStorage.clear());
      } else {
        await user.visit(fragment);
      }
      await body(user);
      assert.deepEqual(complaints, []);
      if (isShared) spare = tab;
    } finally {
      if (spare !== tab) await context.close();
    }
  });
}
