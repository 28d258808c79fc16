/// <reference lib="esnext.disposable" />

import type { Diagnostic } from "./types.js";

export { check, default, Formula, initSync, Rules, World } from "../pkg/ordain.js";
export type * from "./types.js";

/** What Ordain throws. Its message shows every diagnostic, with excerpts and hints. */
export class OrdainError extends Error {
  private constructor();
  /** The stable code of the first error, such as `unknown-name` or `limit`. */
  readonly code: string;
  /** Everything that was found, in the order of the files. */
  readonly diagnostics: Diagnostic[];
}
