// Lets the mouse, a finger and the keyboard choose a cell of a map, and zoom and move the map.

import { cheapest, clamp, element, onKeys } from "./dom.js";
import { Readout } from "./readout.js";

/** @import {MapView} from "./map-view.js" */

/** The least width of the ring around the chosen cell, in CSS pixels. */
const LEAST_RING = 12;

/** A step to the side costs this many times as much as one ahead, in choosing the next cell. */
const SIDE_WEIGHT = 1.5;

export class MapCursor {
  /** The chosen cell, or a negative number. */
  cell = -1;
  /** The cell that the keyboard starts from. */
  #latest = -1;
  /** The cell at which the arrow keys last turned, whose row or column they keep to. */
  #bend = { axis: -1, cell: -1 };
  #ring = element("div", "ring");
  #view;
  #readout;
  #valuesOf;
  #repaint;

  /**
   * @param {MapView} view @param {Element} card
   * @param {(cell: number) => [heading: string, rows: Node[]]} valuesOf
   * @param {() => void} repaint
   */
  constructor(view, card, valuesOf, repaint) {
    this.#view = view;
    this.#valuesOf = valuesOf;
    this.#repaint = repaint;
    const { canvas } = view;
    canvas.after(this.#ring);
    this.#readout = new Readout(canvas.parentElement ?? canvas, card, () => this.choose(-1));
    this.#listenToPointers();
    onKeys(canvas, {
      ArrowLeft: () => this.#step(0, -1),
      ArrowRight: () => this.#step(0, 1),
      ArrowUp: () => this.#step(1, -1),
      ArrowDown: () => this.#step(1, 1),
      "+": () => this.zoom(2),
      "=": () => this.zoom(2),
      "-": () => this.zoom(0.5),
    });
    canvas.addEventListener("focus", () => canvas.matches(":focus-visible") && this.#resume());
  }

  /** @param {number} cell */
  choose(cell) {
    this.cell = cell;
    if (cell >= 0) this.#latest = cell;
    this.#bend = { axis: -1, cell };
    this.update();
  }

  /** Shows the chosen cell's values, for the current frame and view. */
  update() {
    const { canvas, cellWidth } = this.#view;
    const [x, y] = this.#view.centreOf(this.cell);
    this.#ring.hidden = !this.#view.isInView(this.cell);
    if (this.cell < 0) return this.#readout.hide();
    const width = Math.max(LEAST_RING, cellWidth);
    Object.assign(this.#ring.style, { left: `${x}px`, top: `${y}px`, width: `${width}px` });
    const box = canvas.getBoundingClientRect();
    const rim = x + (x > box.width / 2 ? -width : width) / 2;
    this.#readout.show(...this.#valuesOf(this.cell), box, box.left + rim, box.top + y);
  }

  /**
   * Zooms around a point of the canvas, or else around the chosen cell or the middle.
   * @param {number} by @param {[number, number]} [around]
   */
  zoom(by, around) {
    const view = this.#view;
    view.magnify(by, ...(around ?? (this.cell < 0 ? view.middle : view.centreOf(this.cell))));
    this.#repaint();
  }

  #listenToPointers() {
    const view = this.#view;
    const { canvas } = view;
    let [x, y] = [0, 0];
    canvas.addEventListener("pointerdown", (event) => {
      [x, y] = [event.clientX, event.clientY];
    });
    canvas.addEventListener("pointermove", (event) => {
      if (event.buttons === 1 && view.zoom > 1) {
        view.move(event.clientX - x, event.clientY - y);
        this.#repaint();
      } else if (event.pointerType !== "touch") {
        this.choose(view.cellAt(event.offsetX, event.offsetY));
      }
      [x, y] = [event.clientX, event.clientY];
    });
    canvas.addEventListener("click", (event) => {
      this.choose(view.cellAt(event.offsetX, event.offsetY));
      this.#readout.reveal();
    });
    // A finger covers the cell that it touches, so the values stay after it lifts.
    canvas.addEventListener("pointerleave", (event) => {
      if (event.pointerType !== "touch") this.choose(-1);
    });
    canvas.addEventListener("dblclick", (event) => this.zoom(2, [event.offsetX, event.offsetY]));
    canvas.addEventListener("wheel", (event) => {
      if (!event.ctrlKey && !event.metaKey) return;
      event.preventDefault();
      const steps = clamp(-event.deltaY / 100, -0.5, 0.5);
      this.zoom(2 ** steps, [event.offsetX, event.offsetY]);
    });
  }

  /** Chooses the cell that was chosen last, or at first the one nearest to the middle. */
  #resume() {
    const view = this.#view;
    const [middleX, middleY] = view.middle;
    /** @param {number} cell */
    const distance = (cell) => {
      const [x, y] = view.centreOf(cell);
      return Math.hypot(x - middleX, y - middleY);
    };
    this.#go(this.#latest < 0 ? cheapest(0, view.cellCount, distance) : this.#latest);
  }

  /**
   * Moves to the next cell in a direction, across the sea if need be.
   * @param {0 | 1} axis @param {1 | -1} sign
   */
  #step(axis, sign) {
    if (this.cell < 0) return this.#resume();
    const view = this.#view;
    const other = axis === 0 ? 1 : 0;
    if (this.#bend.axis !== axis) this.#bend = { axis, cell: this.cell };
    const start = view.centreOf(this.cell)[axis];
    const line = view.centreOf(this.#bend.cell)[other];
    const next = cheapest(0, view.cellCount, (cell) => {
      const centre = view.centreOf(cell);
      const ahead = (centre[axis] - start) * sign;
      const aside = Math.abs(centre[other] - line);
      return ahead > view.cellWidth / 4 ? ahead + SIDE_WEIGHT * aside : Infinity;
    });
    const bend = this.#bend;
    if (next >= 0) this.#go(next);
    this.#bend = bend;
  }

  /** @param {number} cell */
  #go(cell) {
    if (this.#view.bringIntoView(cell)) this.#repaint();
    this.choose(cell);
  }
}
