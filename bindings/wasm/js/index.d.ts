/// <reference lib="esnext.disposable" />

import type { Diagnostic, InitOptions } from "./types.js";

export { ChangeFeed, Checkpoint, check, Formula, Rules, World } from "../pkg/ordain.js";
export type * from "./schema.js";
export type * from "./types.js";

/** Loads the WebAssembly module, which all other exports need. Node loads it on import. */
export default function init(options?: InitOptions): Promise<void>;

/** The error that Ordain throws. Its message shows every diagnostic, with excerpts and hints. */
export class OrdainError extends Error {
  private constructor();
  /** The stable code of the first error, such as `unknown-name` or `limit`. */
  readonly code: string;
  /** All errors and warnings that were found, in file order. */
  readonly diagnostics: Diagnostic[];
}
