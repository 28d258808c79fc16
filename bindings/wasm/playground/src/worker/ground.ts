// Where the tiles of a map lie. A grid is square, unless a set of neighbours shows it to be of hexes.

import type { Entity } from "ordain";
import type { Row } from "./mirror.ts";
import { type Game, type Kind, target } from "./model.ts";

/** The tiles whose neighbours are looked at. */
const SAMPLES = 40;

export interface Point {
  x: number;
  y: number;
}

/** A tile's place on the grid. Its `centre` is 1 away from those of its neighbours. */
export interface Tile extends Point {
  id: number;
  centre: Point;
}

export interface Ground {
  /** Hexes have a flat side or a corner at the top. */
  shape: "square" | "flat" | "pointy";
  tiles: Tile[];
}

interface Layout {
  shape: Ground["shape"];
  centre(place: Point): Point;
}

const ROW = Math.sqrt(3) / 2;
const SQUARE: Layout = { shape: "square", centre: ({ x, y }) => ({ x, y }) };

/** The usual ways to number hexes: with every other column or row shifted, and by slanted axes. */
const HEXES = [0.5, -0.5].flatMap((shift): Layout[] => [
  { shape: "flat", centre: ({ x, y }) => ({ x: x * ROW, y: y + (x & 1) * shift }) },
  { shape: "pointy", centre: ({ x, y }) => ({ x: x + (y & 1) * shift, y: y * ROW }) },
  { shape: "pointy", centre: ({ x, y }) => ({ x: x + y * shift, y: y * ROW }) },
]);

export function placeOf({ grid }: Kind, row: Row | undefined): Point {
  return { x: Number(row?.[grid?.x ?? ""]), y: Number(row?.[grid?.y ?? ""]) };
}

export function groundOf(game: Game, kind: Kind, rows: Map<number, Row>): Ground {
  const { shape, centre } = layoutOf(game, kind, rows);
  const tiles = Array.from(rows, ([id, row]) => {
    const place = placeOf(kind, row);
    return { id, ...place, centre: centre(place) };
  });
  return { shape, tiles };
}

function layoutOf({ world }: Game, kind: Kind, rows: Map<number, Row>): Layout {
  const stride = Math.ceil(rows.size / SAMPLES) | 1;
  const ids = [...rows.keys()].filter((_, at) => at % stride === 0);
  const sets = kind.fields.filter(
    ({ role, by, type }) =>
      role === "stored" && !by && type.element && target(type.element) === kind.name,
  );
  const layouts = sets.flatMap(({ name }) => {
    const samples = ids.map((id) => ({
      place: placeOf(kind, rows.get(id)),
      others: (world.get({ kind: kind.name, id }, name) as (Entity | null)[]).flatMap((other) =>
        other ? placeOf(kind, rows.get(other.id)) : [],
      ),
    }));
    const fits = ({ centre }: Layout) => {
      const isNext = (a: Point, b: Point) => Math.abs(Math.hypot(a.x - b.x, a.y - b.y) - 1) < 0.01;
      const rings = samples.map(({ place, others }) => ({
        all: others.length,
        next: others.filter((other) => isNext(centre(place), centre(other))).length,
      }));
      // A map may wrap round at its edges, but a tile with six neighbours must mostly touch them all.
      const full = rings.filter(({ all }) => all === 6);
      const touching = full.filter(({ next }) => next === 6);
      return rings.every(({ all }) => all <= 6) && touching.length > 0.6 * full.length;
    };
    return HEXES.filter(fits);
  });
  return layouts[0] ?? SQUARE;
}
