// Names entities in orders, and finds them again in a replay.

import type { Entity, Value } from "ordain";
import type { Name } from "../history.ts";
import { Refusal } from "./attempt.ts";
import type { Game } from "./model.ts";
import { isEntity, shown } from "./shown.ts";

/** Keys and parents are followed this far, as they may lead round in a circle. */
const DEEPEST = 4;

export function nameOf(game: Game, entity: Entity | null, depth = 0): Name | null {
  if (entity === null || depth === DEEPEST) return entity;
  const { world, model } = game;
  const { key, parent } = model.kind(entity.kind);
  const name = { kind: entity.kind, id: entity.id, label: shown(game, entity) };
  const parts = key.map((field) => world.get(entity, field));
  // A key that holds none names nobody.
  if (parts.length > 0 && !parts.includes(null))
    return { ...name, key: withNames(game, parts, depth + 1) };
  const owner = parent ? (world.get(entity, parent) as Entity | null) : null;
  return { ...name, parent: nameOf(game, owner, depth + 1) ?? undefined };
}

/** Finds the entity with a name. It refuses to put another in its place. */
export function entityOf(game: Game, name: Name | null): Entity | null {
  if (name === null) return null;
  const { world, model } = game;
  const { kind, id, key, parent, label } = name;
  const missing = () => new Refusal(`there is no ${describe(name)}`);
  if (!model.has(kind)) throw missing();
  const entity = key ? world.find(kind, withEntities(game, key)) : { kind, id };
  if (!entity || !world.contains(entity)) throw missing();
  if (key) return entity;
  const link = model.kind(kind).parent;
  const owner = link ? (world.get(entity, link) as Entity | null) : null;
  if (parent && owner?.id !== entityOf(game, parent)?.id) throw missing();
  if (label !== undefined && label !== shown(game, entity)) throw missing();
  return entity;
}

export function withNames(game: Game, values: readonly Value[], depth = 0): Value[] {
  return replaced(values, (entity) => nameOf(game, entity, depth));
}

export function withEntities(game: Game, values: readonly Value[]): Value[] {
  return replaced(values, (name) => entityOf(game, name));
}

function replaced(values: readonly Value[], replace: (entity: Entity) => Value): Value[] {
  return values.map((value) => {
    if (Array.isArray(value)) return replaced(value, replace);
    return isEntity(value) ? replace(value) : value;
  });
}

export function describe(name: Name | null): string {
  if (name === null) return "the world";
  const { kind, id, label, parent } = name;
  return (label ?? `${kind} ${id}`) + (parent?.label ? ` of ${parent.label}` : "");
}
