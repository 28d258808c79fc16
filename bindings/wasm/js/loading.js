// Loads the WebAssembly module. wasm-bindgen's own loaders are wrapped because they return the
// module's memory and all its raw exports.

import fetchModule, { initSync } from "../pkg/ordain.js";
import { misuse } from "./error.js";

let isLoaded = false;

/** @param {import("./types.js").InitOptions} [options] */
export async function init(options = {}) {
  const { module_or_path, ...others } = options;
  if (Object.getPrototypeOf(options) !== Object.prototype || Object.keys(others).length > 0) {
    throw misuse("wrong-arguments", "`init` takes nothing, or `{ module_or_path }`");
  }
  await fetchModule({ module_or_path: /** @type {any} */ (module_or_path) });
  isLoaded = true;
}

/** @param {Uint8Array} module */
export function initFrom(module) {
  initSync({ module: /** @type {any} */ (module) });
  isLoaded = true;
}

/**
 * Wraps a class or function so that using it before the module has loaded throws a clear error.
 * @template {Function} T
 * @param {T} target
 * @returns {T}
 */
export function onceLoaded(target) {
  const loaded = () => {
    if (isLoaded) return Reflect;
    throw misuse("not-loaded", `\`${target.name}\` needs the module: first \`await init()\``);
  };
  return new Proxy(target, {
    apply: (...call) => loaded().apply(...call),
    construct: (...call) => loaded().construct(...call),
  });
}
