// The map on the page: its canvas, its keys, and the bar below it.

import type { Entity } from "ordain";
import { button, byId, el, patch, prose } from "../dom.ts";
import { listed } from "../format.ts";
import { isSame } from "../project.ts";
import type { Board, Route } from "../worker/board.ts";
import type { Point, Tile } from "../worker/ground.ts";
import type { Snapshot } from "../worker/session.ts";
import type { Link } from "../worker/shown.ts";
import { type Aim, piecesOn, thingsOn, tileOf } from "./board.ts";
import { Camera } from "./camera.ts";
import { type Palette, paletteOf, sideColour, swatch } from "./colours.ts";
import { followGestures } from "./gestures.ts";
import { Painter } from "./paint.ts";

/** The pixels to a tile at which a player's own pieces are first shown. */
const PLAYING_SCALE = 30;
/** More sides than this get no legend. */
const MOST_SIDES = 12;
const MOST_NEWS = 3;
const ZOOM = 1.4;
const ARROWS: Record<string, Point> = {
  ArrowLeft: { x: -1, y: 0 },
  ArrowRight: { x: 1, y: 0 },
  ArrowUp: { x: 0, y: -1 },
  ArrowDown: { x: 0, y: 1 },
};

export interface Commands {
  choose(entity: Entity): void;
  point(tile: number | undefined): void;
  /** `isSure` is false for a touch, which has had no preview from hovering. */
  aim(tile: number, isSure: boolean): void;
  colour(formula: string): void;
  /** Shows the map of another kind. */
  show(kind: string): void;
}

export class MapView {
  private readonly canvas = byId<HTMLCanvasElement>("map");
  private readonly formula = byId<HTMLInputElement>("colour");
  private readonly camera = new Camera();
  private snapshot?: Snapshot;
  private palette?: Palette;
  private aim?: Aim;
  private routes?: Route[];
  private pointed?: number;
  /** What the camera was last aimed for. It starts afresh for another map or another player. */
  private framed = "";
  private frame?: number;

  constructor(private readonly commands: Commands) {
    const { canvas, camera, formula } = this;
    followGestures(canvas, {
      move: (...move) => this.look(() => camera.move(...move)),
      point: (at) => this.point(at && this.tileAt(at)),
      pick: (at, isTouch) => this.pick(this.tileAt(at), !isTouch),
    });
    canvas.onkeydown = (event) => this.press(event) && event.preventDefault();
    canvas.onblur = () => this.aim || this.point(undefined);
    byId("zoom-in").onclick = () => this.look(() => camera.move(ZOOM));
    byId("zoom-out").onclick = () => this.look(() => camera.move(1 / ZOOM));
    byId("zoom-all").onclick = () => this.look(() => camera.move(0));
    formula.onchange = () => commands.colour(formula.value.trim());
    const [fields, grids] = [byId<HTMLSelectElement>("colours"), byId<HTMLSelectElement>("grids")];
    fields.onchange = () => commands.colour(fields.value);
    grids.onchange = () => commands.show(grids.value);
    new ResizeObserver(() => this.look(() => this.resize())).observe(canvas);
  }

  private get board(): Board | undefined {
    return this.snapshot?.board;
  }

  private get chosen(): { entity: Entity; tile: number } | undefined {
    const entity = this.snapshot?.card?.entity;
    const tile = this.board && entity ? tileOf(this.board, entity) : undefined;
    return entity && tile !== undefined ? { entity, tile } : undefined;
  }

  /** `routes` are those of an order that is being aimed, which replace the chosen entity's own. */
  draw(snapshot: Snapshot | undefined, aim?: Aim, routes?: Route[]): void {
    const isNew = snapshot !== this.snapshot;
    if (!isNew && aim === this.aim && routes === this.routes) return;
    Object.assign(this, { snapshot, aim, routes });
    const { board } = this;
    this.canvas.classList.toggle("aiming", !!aim);
    if (!board) {
      [this.framed, this.pointed] = ["", undefined];
      return;
    }
    if (isNew) {
      this.palette = paletteOf(board.shading);
      this.drawBar(board);
      this.drawNews();
      this.resize();
    }
    this.look(() => this.describe());
  }

  /** Brings an entity into view, if it is on the map. */
  reveal(entity: Entity): void {
    this.show(this.board && tileOf(this.board, entity));
  }

  private show(tile: number | undefined): void {
    const centre = this.board?.ground.tiles[tile ?? -1]?.centre;
    if (centre && !this.camera.sees(centre, 1.5)) this.look(() => this.camera.lookAt(centre));
  }

  private resize(): void {
    const { board, canvas, camera, snapshot } = this;
    if (!board || !snapshot || canvas.clientWidth === 0) return;
    const { tiles } = board.ground;
    camera.frame(tiles, canvas.clientWidth, canvas.clientHeight);
    const [player] = snapshot.roster;
    const own = board.pieces.find(({ side }) => player && isSame(board.sides[side ?? -1], player));
    const subject = [snapshot.seed, board.kind, tiles.length, own && player?.label].join();
    const home = tiles[own?.tile ?? -1]?.centre;
    // A replay passes through the ticks before the player took over, and must not move the view.
    if (snapshot.isReplaying && this.framed) return;
    if (subject !== this.framed) camera.lookAt(home ?? { x: 0, y: 0 }, home ? PLAYING_SCALE : 0);
    this.framed = subject;
  }

  /** Makes a change, and paints the map before the next frame. */
  private look(change: () => void): void {
    change();
    this.frame ??= requestAnimationFrame(() => {
      this.frame = undefined;
      const { canvas, camera, board, palette, chosen, pointed, aim } = this;
      const pen = canvas.getContext("2d");
      if (!pen || !board || !palette) return;
      canvas.width = Math.round(camera.width * devicePixelRatio);
      canvas.height = Math.round(camera.height * devicePixelRatio);
      pen.scale(devicePixelRatio, devicePixelRatio);
      const routes = this.routes ?? this.snapshot?.card?.routes ?? [];
      new Painter(pen, camera, {
        board,
        fills: palette.fills,
        chosen,
        pointed,
        aim,
        routes,
      }).paint();
    });
  }

  private drawBar({ kind, kinds, shading, sides, note }: Board): void {
    const options = (values: string[]) => values.map((value) => el("option", { value }, value));
    patch(byId("grids"), ...options(kinds));
    Object.assign(byId("grids"), { value: kind, hidden: kinds.length < 2 });
    patch(byId("colours"), ...options(shading.suggestions));
    byId<HTMLSelectElement>("colours").value = shading.formula;
    if (document.activeElement !== this.formula) this.formula.value = shading.formula;
    const problem =
      shading.error && el("span", { className: "objection" }, ...prose(shading.error));
    patch(byId("key"), ...(problem ? [problem] : (this.palette?.legend ?? [])), note);
    const side = ({ entity, label }: Link) =>
      button({ onclick: () => this.commands.choose(entity) }, swatch(sideColour(entity.id)), label);
    const sorted = sides.toSorted((a, b) => a.entity.id - b.entity.id);
    patch(byId("sides"), ...(sides.length <= MOST_SIDES ? sorted.map(side) : []));
  }

  /** Shows what the rules have logged in this tick, as the log itself is far below the map. */
  private drawNews(): void {
    const { log = [], tick } = this.snapshot ?? {};
    const news = log.filter((line) => line.tick === tick && line.source === "log");
    patch(byId("news"), ...news.slice(-MOST_NEWS).map(({ text }) => el("p", {}, text)));
  }

  /** Says what is on the tile that is pointed at, which is also how a screen reader reads the map. */
  private describe(): void {
    const { board, palette } = this;
    const at = this.pointed ?? this.chosen?.tile ?? -1;
    byId("readout").hidden = !board?.ground.tiles[at];
    if (!board?.ground.tiles[at]) return;
    const pieces = piecesOn(board, at).map(({ label }) => label);
    const parts = [
      thingsOn(board, at).at(-1)?.label,
      palette?.textAt(at),
      board.sides[board.holders[at] ?? -1]?.label,
      listed(pieces, 3),
    ];
    patch(byId("readout"), [...new Set(parts.filter(Boolean))].join(" · "));
  }

  private tileAt(point: Point): number | undefined {
    const { x, y } = this.camera.toMap(point);
    return this.nearest(({ centre }) => {
      const distance = Math.hypot(centre.x - x, centre.y - y);
      return distance < 0.75 ? distance : Infinity;
    });
  }

  private nearest(distance: (tile: Tile) => number): number | undefined {
    const distances = this.board?.ground.tiles.map(distance) ?? [];
    const least = distances.reduce((a, b) => Math.min(a, b), Infinity);
    return least < Infinity ? distances.indexOf(least) : undefined;
  }

  private point(tile: number | undefined): void {
    if (tile === this.pointed) return;
    this.pointed = tile;
    this.look(() => this.describe());
    this.commands.point(tile);
  }

  /** Aims at a tile, or chooses what is on it. Picking it again chooses the next thing there. */
  private pick(tile: number | undefined, isSure: boolean): void {
    if (tile === undefined || !this.board) return;
    this.point(tile);
    const things = thingsOn(this.board, tile);
    const at = things.findIndex(({ entity }) => isSame(entity, this.chosen?.entity));
    const next = things[(at + 1) % things.length];
    if (this.aim) this.commands.aim(tile, isSure);
    else if (next) this.commands.choose(next.entity);
  }

  /** Returns whether the key is one of the map's. */
  private press({ key, ctrlKey, metaKey, altKey }: KeyboardEvent): boolean {
    if (ctrlKey || metaKey || altKey) return false;
    const { camera } = this;
    const middle = camera.toMap({ x: camera.width / 2, y: camera.height / 2 });
    const at =
      this.pointed ??
      this.chosen?.tile ??
      this.nearest(({ centre }) => Math.hypot(centre.x - middle.x, centre.y - middle.y));
    const [arrow, from] = [ARROWS[key], this.board?.ground.tiles[at ?? -1]];
    if (arrow && from) {
      // The nearest tile that way is taken, so that a gap in the map is no barrier.
      const next = this.nearest(({ x, y }) => {
        const ahead = (x - from.x) * arrow.x + (y - from.y) * arrow.y;
        const aside = Math.abs((x - from.x) * arrow.y + (y - from.y) * arrow.x);
        return ahead > 0 ? ahead + 3 * aside : Infinity;
      });
      this.point(next ?? at);
      this.show(next);
    } else if (key === "Enter" || key === " ") this.pick(at, true);
    else if ("+=-".includes(key)) this.look(() => camera.move(key === "-" ? 1 / ZOOM : ZOOM));
    else return false;
    return true;
  }
}
