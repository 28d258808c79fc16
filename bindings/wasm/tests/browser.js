import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";

const NAMES = ["chromium", "chromium-browser", "google-chrome"];

/** Starts the browser that `CHROMIUM` names, or else one on the PATH. */
export function launch(...flags) {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const found = NAMES.flatMap((name) => folders.map((folder) => join(folder, name))).find(
    existsSync,
  );
  const executablePath = process.env.CHROMIUM ?? found;
  if (!executablePath) throw new Error("install Chromium, or set CHROMIUM to its path");
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic", ...flags] });
}

/** Waits until the page has finished updating after all earlier actions. */
export function settled(page) {
  return page.locator('body[aria-busy="false"]').waitFor();
}
