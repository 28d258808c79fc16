// The entry point for Node. It reads the WebAssembly module from disk on import, so calling `init`
// is unnecessary.

import { readdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import { join, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { initFrom } from "./loading.js";

export * from "./index.js";
export { default } from "./index.js";

initFrom(readFileSync(new URL("../pkg/ordain_bg.wasm", import.meta.url)));

const GAME_FILE = /\.(ord|csv|toml|ftl)$|^data[/\\][^/\\]+\.(tsv|json)$/i;

/**
 * Matches paths under `data/`. The engine warns about files of other types there, and needs only
 * their names to do so.
 */
const IN_DATA = /^data[/\\]/i;

/**
 * @param {string | URL} folder
 * @param {{ allowLinks?: boolean }} [options]
 * @returns {Record<string, Uint8Array>}
 */
export function readFolder(folder, { allowLinks = false } = {}) {
  const root = realpathSync(folder instanceof URL ? fileURLToPath(folder) : folder);
  /** @type {(path: string) => string} */
  const resolve = (path) => {
    const real = realpathSync(join(root, path));
    if (allowLinks || (real + sep).startsWith(root + sep)) return real;
    throw new Error(`\`${path}\` leads out of the folder \`${folder}\`; copy it, or allowLinks`);
  };
  /** @type {(prefix: string) => [string, Uint8Array][]} */
  const read = (prefix) =>
    readdirSync(resolve(prefix), { withFileTypes: true }).flatMap((entry) => {
      const path = prefix + entry.name;
      if (entry.name.startsWith(".")) return [];
      const isLinkedFolder = /^(data|locale)$/i.test(path) && statSync(resolve(path)).isDirectory();
      if (entry.isDirectory() || isLinkedFolder) return read(`${path}/`);
      if (!GAME_FILE.test(path)) return IN_DATA.test(path) ? [[path, new Uint8Array()]] : [];
      return statSync(resolve(path)).isFile() ? [[path, readFileSync(resolve(path))]] : [];
    });
  return Object.fromEntries(read(""));
}
