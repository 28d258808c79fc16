import type { Point, Tile } from "../worker/ground.ts";

/** The most pixels from one tile to the next. */
const CLOSEST = 72;

/** The part of a map that is in view. Lengths on the canvas are in CSS pixels. */
export class Camera {
  width = 1;
  height = 1;
  /** The pixels from one tile to the next. */
  scale = 1;
  /** The point of the map at the middle of the canvas. */
  private middle: Point = { x: 0, y: 0 };
  private bounds = { left: 0, top: 0, right: 1, bottom: 1 };

  frame(tiles: Tile[], width: number, height: number): void {
    const extreme = (pick: typeof Math.min, axis: keyof Point) =>
      tiles.reduce((most, { centre }) => pick(most, centre[axis]), tiles[0]?.centre[axis] ?? 0);
    const [left, top] = [extreme(Math.min, "x") - 0.7, extreme(Math.min, "y") - 0.7];
    const [right, bottom] = [extreme(Math.max, "x") + 0.7, extreme(Math.max, "y") + 0.7];
    // A map that was shown whole stays so when it grows, or when its window shrinks.
    const scale = this.scale > this.wholeScale ? this.scale : 0;
    Object.assign(this, { width, height, bounds: { left, top, right, bottom } });
    this.lookAt(this.middle, scale);
  }

  /** The largest scale at which all of the map is in view. */
  private get wholeScale(): number {
    const { left, top, right, bottom } = this.bounds;
    return Math.min(this.width / (right - left), this.height / (bottom - top));
  }

  toCanvas({ x, y }: Point): Point {
    const { middle, scale, width, height } = this;
    return { x: (x - middle.x) * scale + width / 2, y: (y - middle.y) * scale + height / 2 };
  }

  toMap({ x, y }: Point): Point {
    const { middle, scale, width, height } = this;
    return { x: (x - width / 2) / scale + middle.x, y: (y - height / 2) / scale + middle.y };
  }

  /** Whether a point of the map is in view, by at least `margin` tiles. */
  sees(point: Point, margin: number): boolean {
    const { x, y } = this.toCanvas(point);
    return Math.min(x, y, this.width - x, this.height - y) >= margin * this.scale;
  }

  /** Comes as near to this view as it can without leaving the map. A scale of 0 shows all of it. */
  lookAt({ x, y }: Point, scale = this.scale): void {
    const { left, top, right, bottom } = this.bounds;
    this.scale = Math.min(Math.max(scale, this.wholeScale), CLOSEST);
    const within = (value: number, low: number, high: number, pixels: number) => {
      const half = Math.min(pixels / this.scale, high - low) / 2;
      return Math.max(low + half, Math.min(value, high - half));
    };
    this.middle = { x: within(x, left, right, this.width), y: within(y, top, bottom, this.height) };
  }

  /** Scales the view by a factor, and moves what was at `from` on the canvas to `to`. */
  move(factor: number, from: Point = { x: this.width / 2, y: this.height / 2 }, to = from): void {
    const held = this.toMap(from);
    this.lookAt(this.middle, this.scale * factor);
    const now = this.toMap(to);
    this.lookAt({ x: this.middle.x + held.x - now.x, y: this.middle.y + held.y - now.y });
  }
}
