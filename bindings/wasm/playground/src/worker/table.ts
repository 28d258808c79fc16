import type { Entity, Kind, Value, World } from "ordain";
import { formatFor } from "../format.ts";
import { attempt, isEntity, shown } from "./shown.ts";

export const PAGE = 12;

export interface TableView {
  kind?: string;
  sort?: { field: string; isDescending: boolean };
  page: number;
}

export interface Cell {
  text: string;
  /** The unrounded value, if the cell holds a number. */
  exact?: number;
}

export interface Table {
  kind: string;
  count: number;
  page: number;
  columns: { field: string; isDerived: boolean; canSort: boolean }[];
  rows: { entity: Entity; cells: Cell[] }[];
}

export function cell(
  world: World,
  value: Value | undefined,
  format?: (number: number) => string,
): Cell {
  if (value === undefined) return { text: "fault" };
  if (typeof value !== "number") return { text: shown(world, value) };
  return { text: (format ?? formatFor([value]))(value), exact: value };
}

/**
 * Formats one column. Numbers keep all their decimal places, unless floating-point error has made
 * them long.
 */
function cells(world: World, values: (Value | undefined)[]): Cell[] {
  const format = formatFor(values.filter((value) => typeof value === "number"));
  return values.map((value) => cell(world, value, format));
}

/** One page of a kind's entities. */
export function table(
  world: World,
  { name, fields, stats, derived }: Kind,
  view: TableView,
): Table {
  const count = world.count(name);
  const page = Math.max(0, Math.min(view.page, Math.ceil(count / PAGE) - 1));
  const entities = firstOf(world, name, view.sort, (page + 1) * PAGE).slice(page * PAGE);
  const hasKey = entities[0] !== undefined && world.key(entities[0]) !== null;
  const names = [...(hasKey ? [] : ["id"]), ...fields, ...derived];
  const read = (entity: Entity, field: string) =>
    field === "id" ? entity.id : attempt(() => world.get(entity, field)).value;
  const values = names.map((field) => entities.map((entity) => read(entity, field)));
  const columns = values.map((column, at) =>
    names[at] === "id" ? column.map((id) => ({ text: `${id}` })) : cells(world, column),
  );
  const isOrdered = (value: Value | undefined) => value !== null && !isEntity(value);
  return {
    kind: name,
    count,
    page,
    columns: names.map((field, at) => ({
      field,
      isDerived: derived.includes(field) || stats.includes(field),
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
