// Paints a board on the canvas: the ground, borders, marks and routes, and then the pieces.

import type { Entity } from "ordain";
import { isSame } from "../project.ts";
import type { Board, Piece, Route } from "../worker/board.ts";
import type { Ground, Point } from "../worker/ground.ts";
import type { Aim } from "./board.ts";
import type { Camera } from "./camera.ts";
import { sideColour } from "./colours.ts";

/** Below this many pixels to a tile, there is no room for letters. */
const LEGIBLE = 20;
const INK = "#151a23";
const HIGHLIGHT = "#ffd84a";

export interface Scene {
  board: Board;
  fills: string[];
  chosen?: { entity: Entity; tile: number };
  /** The tile under the pointer, or the keyboard's cursor. */
  pointed?: number;
  aim?: Aim;
  routes: Route[];
}

/** The corners of a tile, from its centre. */
function cornersOf(shape: Ground["shape"]): Point[] {
  const count = shape === "square" ? 4 : 6;
  const radius = 0.5 / Math.cos(Math.PI / count);
  return Array.from({ length: count }, (_, at) => {
    const angle = ((2 * at + (shape === "flat" ? 0 : 1)) * Math.PI) / count;
    return { x: radius * Math.cos(angle), y: radius * Math.sin(angle) };
  });
}

function grouped<T, Key>(items: T[], keyOf: (item: T) => Key): Map<Key, T[]> {
  const groups = new Map<Key, T[]>();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return groups;
}

export class Painter {
  private readonly corners: Point[];
  /** The tiles that are in view. */
  private readonly seen: number[];

  constructor(
    private readonly pen: CanvasRenderingContext2D,
    private readonly camera: Camera,
    private readonly scene: Scene,
  ) {
    const { shape, tiles } = scene.board.ground;
    this.corners = cornersOf(shape);
    this.seen = tiles.flatMap(({ centre }, at) => (camera.sees(centre, -2) ? at : []));
  }

  paint(): void {
    const { pen, scene, seen } = this;
    const { fills, aim, chosen, pointed, routes } = scene;
    Object.assign(pen, {
      lineJoin: "round",
      lineCap: "round",
      textAlign: "center",
      textBaseline: "middle",
    });
    for (const [fill, tiles] of grouped(seen, (tile) => fills[tile] ?? "")) this.fill(tiles, fill);
    if (this.camera.scale >= LEGIBLE / 2) this.stroke(this.outline(seen), "#00000014", 1);
    this.borders();
    if (aim) this.targets(aim);
    for (const route of routes) this.route(route);
    if (chosen) this.ring(chosen.tile, "#fff", INK);
    if (pointed !== undefined) this.ring(pointed, INK, "#fff");
    this.pieces();
  }

  private centre(tile: number): Point {
    return this.camera.toCanvas(this.scene.board.ground.tiles[tile]?.centre ?? { x: 0, y: 0 });
  }

  private outline(tiles: number[], size = 1): Path2D {
    const path = new Path2D();
    const radius = size * this.camera.scale;
    for (const tile of tiles) {
      const { x, y } = this.centre(tile);
      const points = this.corners.map((own) => [x + own.x * radius, y + own.y * radius] as const);
      // Closing each outline with `closePath` takes quadratic time in some browsers.
      path.moveTo(...(points.at(-1) ?? [x, y]));
      for (const point of points) path.lineTo(...point);
    }
    return path;
  }

  private fill(tiles: number[], colour: string, alpha = 1): void {
    Object.assign(this.pen, { fillStyle: colour, globalAlpha: alpha });
    // Opaque tiles overlap a little, so that no seams show between them.
    this.pen.fill(this.outline(tiles, alpha === 1 ? 1 + 0.7 / this.camera.scale : 1));
    this.pen.globalAlpha = 1;
  }

  private stroke(path: Path2D, strokeStyle: string, lineWidth: number): void {
    Object.assign(this.pen, { strokeStyle, lineWidth }).stroke(path);
  }

  private ring(tile: number, colour: string, edge: string): void {
    const path = this.outline([tile]);
    this.stroke(path, edge, 4.5);
    this.stroke(path, colour, 2.5);
  }

  private colourOf(side: number | undefined): string {
    return sideColour(this.scene.board.sides[side ?? -1]?.entity.id);
  }

  /** Tints each side's land, and draws a line just inside its edge. */
  private borders(): void {
    const { corners, seen } = this;
    const { holders, ground } = this.scene.board;
    const { scale } = this.camera;
    const key = (x: number, y: number) =>
      `${Math.round(4 * x)} ${Math.round((4 * y) / Math.sqrt(3))}`;
    const held = seen.filter((tile) => holders[tile] !== undefined);
    const centres = (tile: number) => ground.tiles[tile]?.centre as Point;
    const sides = new Map(
      held.map((tile) => [key(centres(tile).x, centres(tile).y), holders[tile]]),
    );
    for (const [side, tiles] of grouped(held, (tile) => holders[tile])) {
      const edge = new Path2D();
      for (const tile of tiles) {
        const [own, { x, y }] = [centres(tile), this.centre(tile)];
        corners.forEach((a, at) => {
          const b = corners.at(at - 1) as Point;
          if (sides.get(key(own.x + a.x + b.x, own.y + a.y + b.y)) === side) return;
          edge.moveTo(x + a.x * scale, y + a.y * scale);
          edge.lineTo(x + b.x * scale, y + b.y * scale);
        });
      }
      this.fill(tiles, this.colourOf(side), 0.1);
      this.pen.save();
      this.pen.clip(this.outline(tiles));
      this.stroke(edge, this.colourOf(side), Math.max(2.5, scale / 7));
      this.pen.restore();
    }
  }

  /** Dims what cannot be aimed at. If that is most of the map, it also rings what can. */
  private targets(aim: Aim): void {
    const groups = grouped(this.seen, (tile) => aim.isOpen(tile));
    const [open = [], closed = []] = [groups.get(true), groups.get(false)];
    this.fill(closed, INK, 0.45);
    if (open.length < closed.length / 4) this.stroke(this.outline(open), HIGHLIGHT, 3);
  }

  private route({ kind, ids }: Route): void {
    const { board, chosen } = this.scene;
    if (kind !== board.kind) return;
    const places = new Map(board.ground.tiles.map(({ id }, at) => [id, at]));
    const path = new Path2D();
    for (const tile of [chosen?.tile, ...ids.map((id) => places.get(id))]) {
      if (tile !== undefined) path.lineTo(this.centre(tile).x, this.centre(tile).y);
    }
    this.stroke(path, "#fff", 5);
    this.pen.setLineDash([5, 6]);
    this.stroke(path, INK, 2.5);
    this.pen.setLineDash([]);
  }

  private pieces(): void {
    const { board, chosen } = this.scene;
    const { scale } = this.camera;
    const seen = new Set(this.seen);
    const all = board.pieces.filter(({ tile }) => seen.has(tile));
    const named: Piece[] = [];
    for (const [tile, here] of grouped(all, (piece) => piece.tile)) {
      const stacks = [...grouped(here, ({ sort }) => sort).values()];
      const { x, y } = this.centre(tile);
      stacks.forEach((stack, at) => {
        const top =
          stack.find(({ entity }) => isSame(entity, chosen?.entity)) ?? (stack[0] as Piece);
        // The first kind on a tile has its middle, and the others sit round that.
        const [angle, away] = [at * 1.7 - 2.4, at === 0 ? 0 : 0.4 * scale];
        const middle = { x: x + away * Math.cos(angle), y: y + away * Math.sin(angle) };
        this.piece(top, middle, scale * (at === 0 ? 0.33 : 0.25), stack.length);
        if (at === 0 && top.isNamed && top.sort === 0) named.push(top);
      });
    }
    if (scale >= LEGIBLE) for (const piece of named) this.nameplate(piece);
  }

  private piece(
    { entity, label, sort, side, isNamed }: Piece,
    { x, y }: Point,
    radius: number,
    count: number,
  ) {
    const { pen } = this;
    const shape = new Path2D();
    shape.roundRect(x - radius, y - radius, 2 * radius, 2 * radius, sort % 2 ? radius : radius / 4);
    if (isSame(entity, this.scene.chosen?.entity)) this.stroke(shape, HIGHLIGHT, 8);
    this.stroke(shape, "#fff", Math.min(3, radius / 2));
    Object.assign(pen, { fillStyle: this.colourOf(side) }).fill(shape);
    if (this.camera.scale < LEGIBLE) return;
    this.write(
      [...label].slice(0, isNamed ? 1 : 2).join(""),
      { x, y: y + 0.5 },
      radius * 1.1,
      "#fff",
    );
    if (count === 1) return;
    this.write(
      `${count}`,
      { x: x + radius, y: y + radius * 0.8 },
      Math.max(9, radius),
      INK,
      "#fff",
    );
  }

  private nameplate({ label, tile }: Piece): void {
    const { x, y } = this.centre(tile);
    this.write(label.slice(0, 24), { x, y: y + 0.36 * this.camera.scale + 8 }, 11, INK, "#fff");
  }

  private write(text: string, { x, y }: Point, size: number, colour: string, halo?: string): void {
    const { pen } = this;
    Object.assign(pen, { font: `600 ${size}px system-ui, sans-serif`, fillStyle: colour });
    if (halo) Object.assign(pen, { strokeStyle: halo, lineWidth: 3 }).strokeText(text, x, y);
    pen.fillText(text, x, y);
  }
}
