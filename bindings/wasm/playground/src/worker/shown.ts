// Values as the page shows them.

import type { Entity, Value } from "ordain";
import { formatFor, rounded } from "../format.ts";
import type { Game, Kind, Model } from "./model.ts";

const WIDEST = 200;
const MOST_ITEMS = 12;

export interface Cell {
  text: string;
  /** The unrounded value, if the cell holds a number. */
  exact?: number;
}

/** An entity that the player can choose. */
export interface Link {
  entity: Entity;
  label: string;
}

export function isEntity(value: Value | undefined): value is Entity {
  return typeof value === "object" && value !== null && "kind" in value;
}

export function cut(text: string, most = WIDEST): string {
  return text.length > most ? `${text.slice(0, most)}…` : text;
}

/** Formats a value for display: a number is rounded, and an entity is shown by its label. */
export function shown(game: Game, value: Value): string {
  if (value === null) return "none";
  if (typeof value === "number") return rounded(value);
  if (isEntity(value)) return cut(label(game, value));
  if (!Array.isArray(value)) return cut(String(value));
  const items = value.slice(0, MOST_ITEMS).map((item) => shown(game, item));
  return cut(`[${items.join(", ")}${value.length > MOST_ITEMS ? ", …" : ""}]`);
}

/** Calls an entity by its key or place, as `Rome` or `Tile 3, 4`, or else by its sort, as `Archer 17`. */
function label(game: Game, entity: Entity): string {
  const { world, model } = game;
  const { kind, id } = entity;
  if (!world.contains(entity)) return `${kind} ${id}`;
  const key = namingFields(model, model.kind(kind)).map((field) => world.get(entity, field));
  if (key.length === 1 && typeof key[0] === "string") return key[0];
  // A key may link to its own kind, so its parts are not followed any further.
  const part = (own: Value) => (isEntity(own) ? (world.key(own) ?? own.id) : own);
  if (key.length > 0) return `${kind} ${key.map(part).join(", ")}`;
  const field = model.sortOf(kind);
  const sort = field && world.get(entity, field.name);
  return `${(sort && part(sort)) || kind} ${id}`;
}

/** A tile without a key is called by its place, as the map calls it. */
function namingFields(model: Model, kind: Kind): string[] {
  const { key, grid } = kind;
  return key.length === 0 && grid && model.isStoodOn(kind) ? [grid.x, grid.y] : key;
}

export function linkTo(game: Game, entity: Entity): Link {
  return { entity, label: shown(game, entity) };
}

export function cell(
  game: Game,
  value: Value | undefined,
  format?: (number: number) => string,
): Cell {
  if (value === undefined) return { text: "fault" };
  if (typeof value !== "number") return { text: shown(game, value) };
  return { text: (format ?? formatFor([value]))(value), exact: value };
}
