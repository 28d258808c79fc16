/// <reference lib="esnext.disposable" />

import type { Diagnostic, InitOptions } from "./types.js";

export { check, Formula, Rules, World } from "../pkg/ordain.js";
export type * from "./types.js";

/** Fetches the module, which all else needs. In Node it is there already. */
export default function init(options?: InitOptions): Promise<void>;

/** What Ordain throws. Its message shows every diagnostic, with excerpts and hints. */
export class OrdainError extends Error {
  private constructor();
  /** The stable code of the first error, such as `unknown-name` or `limit`. */
  readonly code: string;
  /** Everything that was found, in the order of the files. */
  readonly diagnostics: Diagnostic[];
}
