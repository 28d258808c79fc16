import { type Diagnostic, type Entity, OrdainError, type Value, type World } from "ordain";
import { rounded } from "../format.ts";

const WIDEST = 200;
const MOST_ITEMS = 12;

export function isEntity(value: Value | undefined): value is Entity {
  return typeof value === "object" && value !== null && "kind" in value;
}

export function cut(text: string, most = WIDEST): string {
  return text.length > most ? `${text.slice(0, most)}…` : text;
}

/** Formats a value for display: a number is rounded, and an entity is shown by its key. */
export function shown(world: World, value: Value): string {
  if (value === null) return "none";
  if (typeof value === "number") return rounded(value);
  if (isEntity(value)) return cut(String(world.key(value) ?? `${value.kind} ${value.id}`));
  if (!Array.isArray(value)) return cut(String(value));
  const items = value.slice(0, MOST_ITEMS).map((item) => shown(world, item));
  return cut(`[${items.join(", ")}${value.length > MOST_ITEMS ? ", …" : ""}]`);
}

/**
 * Runs `work`, and returns its value or the diagnostics of an `OrdainError`. Any other exception is
 * an engine failure, and is rethrown.
 */
export function attempt<T>(
  work: () => T,
): { value: T; errors?: never } | { value?: never; errors: Diagnostic[] } {
  try {
    return { value: work() };
  } catch (error) {
    if (error instanceof OrdainError) return { errors: error.diagnostics };
    throw error;
  }
}
