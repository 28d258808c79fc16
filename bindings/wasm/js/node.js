// Node can read the module from disk, so there it is ready on import and `init` has nothing to do.

import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { initFrom } from "./loading.js";

export * from "./index.js";
export { default } from "./index.js";

initFrom(readFileSync(new URL("../pkg/ordain_bg.wasm", import.meta.url)));

/** With any table in `data`, as the engine warns of one that was never saved as CSV. */
const GAME_FILE = /\.(ord|csv|toml|ftl)$|^data\/[^/]+\.(ods|tsv|xlsx?)$/i;

/**
 * @param {string | URL} folder
 * @returns {Record<string, Uint8Array>}
 */
export function readFolder(folder) {
  const root = folder instanceof URL ? fileURLToPath(folder) : folder;
  /** @type {(prefix: string) => [string, Uint8Array][]} */
  const read = (prefix) =>
    readdirSync(join(root, prefix), { withFileTypes: true }).flatMap((entry) => {
      const path = prefix + entry.name;
      if (entry.name.startsWith(".")) return [];
      if (entry.isDirectory()) return read(`${path}/`);
      const isWanted = GAME_FILE.test(path) && statSync(join(root, path)).isFile();
      return isWanted ? [[path, readFileSync(join(root, path))]] : [];
    });
  return Object.fromEntries(read(""));
}
