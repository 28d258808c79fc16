import { existsSync } from "node:fs";
import { delimiter, resolve } from "node:path";
import { chromium, firefox } from "playwright-core";

const NAMES = ["chromium", "chromium-browser", "google-chrome"];

function onPath(names) {
  const folders = (process.env.PATH ?? "").split(delimiter);
  return names.flatMap((name) => folders.map((folder) => resolve(folder, name))).find(existsSync);
}

/** Starts the browser that `CHROMIUM` names, or else one on the PATH. */
export function launch(...flags) {
  const executablePath = process.env.CHROMIUM ?? onPath(NAMES);
  if (!executablePath) throw new Error("install Chromium, or set CHROMIUM to its path");
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic", ...flags] });
}

/** Starts an ordinary Firefox, by its name or its path, and drives it over WebDriver BiDi. */
export function launchFirefox(name) {
  const executablePath = onPath([name]);
  if (!executablePath) throw new Error(`there is no Firefox called ${name}`);
  return firefox.launch({ executablePath, channel: "moz-firefox" });
}

/** Waits until the page has finished updating after all earlier actions. */
export function settled(page) {
  return page.locator('body[aria-busy="false"]').waitFor();
}
