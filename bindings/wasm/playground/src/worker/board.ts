// A map of a kind with places on a grid: its tiles, who holds them, and what stands on them.

import type { Entity, Value } from "ordain";
import { attempt } from "./attempt.ts";
import { type Ground, groundOf, placeOf } from "./ground.ts";
import { Mirror, type Row } from "./mirror.ts";
import { type Game, isGround, type Kind, type Model, target } from "./model.ts";
import { type Shading, shadingOf } from "./shading.ts";
import { isEntity, type Link, linkTo } from "./shown.ts";

const MOST_TILES = 70_000;
const MOST_PIECES = 10_000;

/** Something that stands on a tile. */
export interface Piece extends Link {
  /** The tile's place in `Ground.tiles`. */
  tile: number;
  /** Its kind's place among those that stand on this map. */
  sort: number;
  /** Whether its label is a name of its own. */
  isNamed: boolean;
  /** The place in `Board.sides` of its most distant ancestor. */
  side?: number;
}

export interface Board {
  kind: string;
  /** All kinds that have a map. */
  kinds: string[];
  ground: Ground;
  shading: Shading;
  pieces: Piece[];
  sides: Link[];
  /** For each tile, the side that holds it. */
  holders: (number | undefined)[];
  /** Says what the map leaves out. */
  note: string;
}

/** A list of tiles in a field, such as the way that a unit is to go. */
export interface Route {
  kind: string;
  ids: number[];
}

export function routesOf({ world, model }: Game, entity: Entity): Route[] {
  return model.kind(entity.kind).fields.flatMap(({ name, role, by, type }) => {
    const kind =
      role === "stored" && !by && type.class === "list" && type.element && target(type.element);
    if (!kind || !model.kind(kind).grid) return [];
    const ids = (world.get(entity, name) as Value[]).filter(isEntity).map(({ id }) => id);
    return ids.length > 0 ? { kind, ids } : [];
  });
}

/** Keeps the board of the world that is shown. */
export class Boards {
  private survey?: Survey;
  private last?: { state: string; board: Board };

  /** `hash` is that of the world, and `grid` names the kind to show, if not the first. */
  of(game: Game, hash: string, grid: string | undefined, colour: string): Board | undefined {
    const { model, world } = game;
    // By default the map is that of the largest kind with one entity to a place.
    const size = (own: Kind) => (isGround(own) ? world.count(own.name) : 0);
    const kinds = model.grids
      .filter(({ name }) => world.count(name) <= MOST_TILES)
      .sort((a, b) => size(b) - size(a));
    const kind = kinds.find(({ name }) => name === grid) ?? kinds[0];
    if (!kind) return undefined;
    if (this.survey?.model !== model || this.survey.kind !== kind) {
      this.survey?.free();
      [this.survey, this.last] = [new Survey(model, kind), undefined];
    }
    const { survey } = this;
    const state = `${hash} ${colour}`;
    if (this.last?.state !== state) {
      const board = attempt(() => survey.board(game, colour)).value;
      this.last = board && { state, board: { ...board, kinds: kinds.map(({ name }) => name) } };
    }
    return this.last?.board;
  }
}

/** Follows one map under one set of rules. */
class Survey {
  private readonly mirror: Mirror;
  /** The kinds that stand on the tiles, by a link or else by places of their own. */
  private readonly standing: { kind: Kind; link?: string }[];
  /** The link by which a tile belongs to a side, or to something of a side's. */
  private readonly holding?: string;
  private ground: Ground = { shape: "square", tiles: [] };

  constructor(
    readonly model: Model,
    readonly kind: Kind,
  ) {
    const others = model.schema.kinds.filter((own) => own !== kind && !own.isContent);
    this.standing = others.flatMap((own) => {
      const link = model.linksOf(own.name).find(({ to }) => to === kind)?.field.name;
      return link || own.grid ? { kind: own, link } : [];
    });
    const lines = this.standing.flatMap((own) => this.lineOf(own.kind));
    const isHolder = (to: Kind) => to !== kind && (lines.includes(to) || model.isPlayable(to.name));
    const holding = model.linksOf(kind.name).find(({ to }) => isHolder(to));
    this.holding = holding?.field.name;
    const fields = (own: Kind, ...names: (string | null | undefined)[]) =>
      ["id", ...names].flatMap((name) => (name ? `${own.name}.${name}` : []));
    const parents = [...lines, ...(holding ? this.lineOf(holding.to) : [])];
    this.mirror = new Mirror(model.rules, [
      ...new Set([
        ...fields(kind, kind.grid?.x, kind.grid?.y, this.holding),
        ...this.standing.flatMap(({ kind: own, link }) =>
          fields(own, link, own.grid?.x, own.grid?.y),
        ),
        ...parents.flatMap((own) => fields(own, own.parent)),
      ]),
    ]);
  }

  board(game: Game, colour: string): Omit<Board, "kinds"> {
    const { kind, mirror } = this;
    const changed = mirror.update(game.world);
    const rows = mirror.rows(kind.name);
    if (["id", kind.grid?.x, kind.grid?.y].some((field) => changed.has(`${kind.name}.${field}`)))
      this.ground = groundOf(game, kind, rows);
    const { tiles } = this.ground;
    const sides = new Map<string, { at: number; entity: Entity }>();
    const sideOf = (value: Value | undefined) => {
      if (!isEntity(value)) return undefined;
      const entity = this.rootOf(value);
      const key = `${entity.kind} ${entity.id}`;
      if (!sides.has(key)) sides.set(key, { at: sides.size, entity });
      return sides.get(key)?.at;
    };
    const holders = tiles.map(({ id }) => sideOf(rows.get(id)?.[this.holding ?? ""]));
    const all = this.placed();
    const pieces = all.slice(0, MOST_PIECES).map(({ entity, row, tile, sort }) => {
      const { key, parent } = this.model.kind(entity.kind);
      const owner = row[parent ?? ""];
      const side = isEntity(owner) && owner.kind === kind.name ? holders[tile] : sideOf(owner);
      return { ...linkTo(game, entity), tile, sort, side, isNamed: key.length === 1 };
    });
    return {
      ...{ kind: kind.name, ground: this.ground, pieces, holders },
      shading: shadingOf(game, kind, tiles, colour),
      sides: Array.from(sides.values(), ({ entity }) => linkTo(game, entity)),
      note: all.length > MOST_PIECES ? "The map has no room for all that stands on it." : "",
    };
  }

  free(): void {
    this.mirror.free();
  }

  /** Returns whatever stands on a tile. */
  private placed(): { entity: Entity; row: Row; tile: number; sort: number }[] {
    const { tiles } = this.ground;
    const byId = new Map(tiles.map(({ id }, at) => [id, at]));
    const byPlace = new Map(tiles.map(({ x, y }, at) => [`${x} ${y}`, at]));
    // Another layer of tiles would only hide this one.
    const isLayer = (kind: Kind) =>
      isGround(kind) && this.mirror.rows(kind.name).size >= tiles.length;
    const standing = this.standing.filter(({ kind }) => !isLayer(kind));
    return standing.flatMap(({ kind, link }, sort) =>
      [...this.mirror.rows(kind.name)].flatMap(([id, row]) => {
        const [linked, { x, y }] = [row[link ?? ""], placeOf(kind, row)];
        const tile = isEntity(linked) ? byId.get(linked.id) : byPlace.get(`${x} ${y}`);
        return tile === undefined ? [] : { entity: { kind: kind.name, id }, row, tile, sort };
      }),
    );
  }

  /** Returns a kind and the kinds of its ancestors, short of the tiles themselves. */
  private lineOf(kind: Kind): Kind[] {
    const parent = this.model.parentOf(kind.name);
    return parent && parent !== kind && parent !== this.kind
      ? [kind, ...this.lineOf(parent)]
      : [kind];
  }

  private rootOf(entity: Entity): Entity {
    for (let own = entity; ; ) {
      const parent = this.mirror.rows(own.kind).get(own.id)?.[
        this.model.kind(own.kind).parent ?? ""
      ];
      if (!isEntity(parent)) return own;
      own = parent;
    }
  }
}
