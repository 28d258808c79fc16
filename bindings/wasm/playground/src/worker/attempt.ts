import { type Diagnostic, OrdainError } from "ordain";

/** The reason why an order cannot be given, where that is not an error of the engine. */
export class Refusal extends Error {}

/**
 * Runs `work`, and returns its value or the diagnostics of an `OrdainError` or a `Refusal`. Any other
 * exception is an engine failure, and is rethrown.
 */
export function attempt<T>(
  work: () => T,
): { value: T; errors?: never } | { value?: never; errors: Diagnostic[] } {
  try {
    return { value: work() };
  } catch (error) {
    if (error instanceof OrdainError) return { errors: error.diagnostics.map(withTrueHints) };
    if (error instanceof Refusal) return { errors: [problem("error", "refused", error.message)] };
    throw error;
  }
}

export function problem(
  severity: Diagnostic["severity"],
  code: string,
  message: string,
  rest: Partial<Diagnostic> = {},
): Diagnostic {
  return { severity, code, message, hints: [], display: message, rendered: message, ...rest };
}

/** The engine suggests raising a limit in the manifest, but the playground sets its own. */
function withTrueHints(diagnostic: Diagnostic): Diagnostic {
  const hint = "the playground's limits are fixed; `ordain run` has higher ones, after a Download";
  const hints = diagnostic.hints.map((own) => (own.includes("[limits]") ? hint : own));
  return { ...diagnostic, hints };
}
