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
