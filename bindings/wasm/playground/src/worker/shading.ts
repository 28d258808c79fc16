// The value of the colouring formula on each tile.

import type { Value } from "ordain";
import { attempt } from "./attempt.ts";
import type { Tile } from "./ground.ts";
import type { Game, Kind } from "./model.ts";
import { isEntity, shown } from "./shown.ts";

const MOST_SUGGESTIONS = 40;

export interface Shading {
  formula: string;
  /** Formulas to offer in its place. */
  suggestions: string[];
  /** For each tile a number, or a place in `categories`. It is null for none, and for a fault. */
  values: (number | null)[];
  /** The values, unless all are numbers. `rank` picks a colour, and is an entity's id less one. */
  categories?: { label: string; rank: number }[];
  error?: string;
}

export function shadingOf(game: Game, kind: Kind, tiles: Tile[], given: string): Shading {
  const suggestions = suggestionsFor(game, kind);
  const formula = given || (suggestions[0] ?? "true");
  const { value: byId, errors } = attempt(() => evaluate(game, kind, formula));
  const all = tiles.map(({ id }) => byId?.get(id) ?? null);
  const [first] = errors ?? [];
  const error = first && [first.message, ...first.hints].join(": ");
  if (all.every((value) => value === null || typeof value === "number"))
    return { formula, suggestions, values: all, error };
  const keys = all.map((value) => (isEntity(value) ? value.id : JSON.stringify(value)));
  const distinct = new Map(keys.map((key, at) => [key, all[at] ?? null]));
  distinct.delete("null");
  const sorted = [...distinct].sort(([a], [b]) => (a < b ? -1 : 1));
  const places = new Map(sorted.map(([key], at) => [key, at]));
  const categories = sorted.map(([, value], at) => ({
    label: shown(game, value),
    rank: isEntity(value) ? value.id - 1 : at,
  }));
  return { formula, suggestions, values: keys.map((key) => places.get(key) ?? null), categories };
}

/**
 * Runs the formula as a statement in a copy of the world. There a fault, as in `owner.nation` where
 * there is no owner, costs only its own tile, while it would end a whole query.
 */
function evaluate({ world }: Game, { name }: Kind, formula: string): Map<number, Value> {
  const copy = world.clone();
  try {
    copy.apply(`${name} { emit shade(it.id, (\n${formula}\n)) }`);
    const pairs = copy.takeMessages().flatMap((own) => (own.type === "emit" ? [own.args] : []));
    return new Map(pairs as [number, Value][]);
  } finally {
    copy.free();
  }
}

/** Lists a kind's fields, beginning with those that most likely hold its terrain. */
function suggestionsFor({ model }: Game, { name, fields, grid }: Kind): string[] {
  const links = model.linksOf(name);
  const isFixed = (to: Kind) => to.isContent || (!to.parent && !model.childrenOf(to.name)[0]);
  const ofClass = (...classes: string[]) =>
    fields.filter(({ type }) => classes.includes(type.class)).flatMap(({ columns }) => columns);
  const all = new Set([
    ...links.filter(({ to }) => isFixed(to) && to.name !== name).map(({ field }) => field.name),
    ...ofClass("enum", "text"),
    ...links.flatMap(({ field, to }) => [
      field.name,
      ...(to.parent ? [`${field.name}.${to.parent}`] : []),
    ]),
    ...ofClass("number", "bool"),
  ]);
  return [...all].filter((own) => own !== grid?.x && own !== grid?.y).slice(0, MOST_SUGGESTIONS);
}
