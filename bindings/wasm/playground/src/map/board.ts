// Questions about a board. A tile is given by its place in the ground's list.

import type { Entity, Value } from "ordain";
import { isSame } from "../project.ts";
import type { Board, Piece } from "../worker/board.ts";
import type { Blank } from "../worker/draft.ts";
import type { Link } from "../worker/shown.ts";

/** The tiles that an action can be aimed at. */
export interface Aim {
  /** The argument that a tile stands for, if any. */
  valueAt(tile: number): Value | undefined;
  isOpen(tile: number): boolean;
}

/** Returns the tile that an entity is, or stands on. */
export function tileOf({ kind, ground, pieces }: Board, entity: Entity): number | undefined {
  if (entity.kind !== kind) return pieces.find((piece) => isSame(piece.entity, entity))?.tile;
  const at = ground.tiles.findIndex(({ id }) => id === entity.id);
  return at < 0 ? undefined : at;
}

export function piecesOn({ pieces }: Board, tile: number): Piece[] {
  return pieces.filter((piece) => piece.tile === tile);
}

/** Returns what stands on a tile, and last the tile itself. */
export function thingsOn(board: Board, at: number): Link[] {
  const { kind, ground } = board;
  const { id = 0, x, y } = ground.tiles[at] ?? {};
  return [...piecesOn(board, at), { entity: { kind, id }, label: `${kind} ${x}, ${y}` }];
}

/** Returns undefined if the targets are not of this map. */
export function aimOf(board: Board, targets: NonNullable<Blank["targets"]>): Aim | undefined {
  const { tiles } = board.ground;
  if (targets === "places") {
    const valueAt = (at: number) => tiles[at] && [tiles[at].x, tiles[at].y];
    return { valueAt, isOpen: () => true };
  }
  const { kind } = targets;
  const [all, open] = [new Set(targets.all), new Set(targets.open)];
  const placed =
    kind === board.kind
      ? tiles.map(({ id }, tile) => ({ id, tile }))
      : board.pieces.flatMap(({ entity, tile }) =>
          entity.kind === kind ? { id: entity.id, tile } : [],
        );
  // Where several share a tile, the first open one is meant.
  const ids = new Map<number, number>();
  for (const { id, tile } of placed.filter((own) => all.has(own.id)))
    if (!open.has(ids.get(tile) ?? 0)) ids.set(tile, id);
  if (ids.size === 0) return undefined;
  return {
    valueAt: (tile) => (ids.has(tile) ? { kind, id: ids.get(tile) as number } : undefined),
    isOpen: (tile) => open.has(ids.get(tile) ?? 0),
  };
}
