export class OrdainError extends Error {
  /**
   * @param {string} message
   * @param {string} code
   * @param {import("./types.js").Diagnostic[]} diagnostics
   */
  constructor(message, code, diagnostics) {
    super(message);
    this.name = "OrdainError";
    this.code = code;
    this.diagnostics = diagnostics;
  }
}

/**
 * @param {string} code
 * @param {string} message
 */
export function misuse(code, message) {
  const display = `error[${code}]: ${message}`;
  return new OrdainError(display, code, [
    { severity: "error", code, message, hints: [], display, rendered: display },
  ]);
}
