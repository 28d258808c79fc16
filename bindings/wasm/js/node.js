// The entry point for Node. It reads the WebAssembly module from disk on import, so calling `init`
// is unnecessary.

import { lstatSync, readdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import { join, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { listFolder } from "../pkg/ordain.js";
import { initFrom } from "./loading.js";

export * from "./index.js";
export { default } from "./index.js";

initFrom(readFileSync(new URL("../pkg/ordain_bg.wasm", import.meta.url)));

/** @param {string} path */
const withSlashes = (path) => path.replaceAll(sep, "/");

/** The calls with which the engine walks a folder. It knows only `/` as a separator. */
const disk = {
  /** @param {string} folder */
  readDir: (folder) => readdirSync(folder),
  /** @param {string} path */
  resolve: (path) => withSlashes(realpathSync(path)),
  /**
   * @param {"folder" | "file" | "link"} sort
   * @param {string} path
   */
  is(sort, path) {
    if (sort === "link") return lstatSync(path).isSymbolicLink();
    return sort === "file" ? statSync(path).isFile() : statSync(path).isDirectory();
  },
};

/**
 * @param {string | URL} folder
 * @param {{ allowLinks?: boolean }} [options]
 * @returns {Record<string, Uint8Array>}
 */
export function readFolder(folder, { allowLinks = false } = {}) {
  const root = disk.resolve(folder instanceof URL ? fileURLToPath(folder) : folder);
  const files = listFolder(disk, root, allowLinks).map(({ path, isRead }) => [
    path,
    isRead ? readFileSync(join(root, path)) : new Uint8Array(),
  ]);
  return Object.fromEntries(files);
}
