import type { Entity, Kind, Value, World } from "ordain";
import { formatFor } from "../format.ts";
import { attempt } from "./attempt.ts";
import type { Game } from "./model.ts";
import { type Cell, cell, cut, isEntity } from "./shown.ts";

export const PAGE = 12;

export interface TableView {
  kind?: string;
  sort?: { field: string; isDescending: boolean };
  page: number;
}

export interface Table {
  kind: string;
  count: number;
  page: number;
  /** The first column names the entities. */
  columns: { field: string; isDerived: boolean; isStat: boolean; canSort: boolean }[];
  rows: { entity: Entity; cells: Cell[] }[];
}

/**
 * Formats one column. Numbers keep all their decimal places, unless floating-point error has made
 * them long.
 */
function cells(game: Game, values: (Value | undefined)[]): Cell[] {
  const format = formatFor(values.filter((value) => typeof value === "number"));
  return values.map((value) => cell(game, value, format));
}

/** One page of a kind's entities. */
export function table(game: Game, { name, fields, stats, derived }: Kind, view: TableView): Table {
  const { world, model } = game;
  const count = world.count(name);
  const page = Math.max(0, Math.min(view.page, Math.ceil(count / PAGE) - 1));
  const entities = firstOf(world, name, view.sort, (page + 1) * PAGE).slice(page * PAGE);
  const [key, ...others] = model.kind(name).key;
  const first =
    key && others.length === 0 && model.field(name, key)?.type.class !== "link" ? key : "id";
  const names = [...new Set([first, ...fields, ...derived])];
  const read = (entity: Entity, field: string) =>
    field === "id" ? entity.id : attempt(() => world.get(entity, field)).value;
  const values = names.map((field) => entities.map((entity) => read(entity, field)));
  const columns = values.map((column, at) =>
    at === 0 ? column.map((own) => ({ text: cut(`${own}`) })) : cells(game, column),
  );
  const isOrdered = (value: Value | undefined) => value !== null && !isEntity(value);
  return {
    kind: name,
    count,
    page,
    columns: names.map((field, at) => ({
      field,
      isDerived: derived.includes(field) || stats.includes(field),
      isStat: stats.includes(field),
      canSort: values[at]?.every(isOrdered) ?? false,
    })),
    rows: entities.map((entity, at) => ({
      entity,
      cells: columns.map((column) => column[at] ?? { text: "" }),
    })),
  };
}

/**
 * Returns the first `count` entities in sorted order. A query selects them inside the engine, which
 * avoids creating a million handles to show a dozen.
 */
function firstOf(world: World, kind: string, sort: TableView["sort"], count: number): Entity[] {
  const query = (order: string) =>
    attempt(() => world.evaluate(`map(${kind} ${order} limit ${count}, it)`) as Entity[]).value;
  const sorted = sort && query(`order by it.${sort.field} ${sort.isDescending ? "desc" : ""}`);
  // The queries fail if the game shadows `map` with its own function, so keep a fallback.
  return sorted ?? query("") ?? world.entities(kind).slice(0, count);
}
