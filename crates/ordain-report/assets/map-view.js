// Paints a map on a canvas, as `src/map/paint.rs` does. The shapes are rasterised into a buffer of
// cell numbers only when the view changes. Painting a frame then takes one look-up per pixel, and
// finding the cell under the pointer takes one look-up.

/** @import {MapData, Rgb, Shape} from "./map-data.js" */

/** In the buffer of cell numbers, 0 is nothing, 1 is the sea, and cell n is n + FIRST_CELL. */
const FIRST_CELL = 2;

/** The sea and empty cells are translucent, so that they suit both light and dark pages. */
const SEA = pixel([120, 165, 205], 1, 70);
const EMPTY = pixel([165, 155, 130], 1, 130);
const EMPTY_BORDER = pixel([120, 115, 100], 1, 200);

/** The factors that darken a colour at a group's border, and at the edge of a cell. */
const BORDER = 0.62;
const EDGE = 0.88;

/** Cell widths in CSS pixels: the least that gets an outline, and the most that zooming allows. */
const LEAST_OUTLINED_WIDTH = 14;
const WIDEST_CELL = 160;

/**
 * Packs a colour, darkened by the factor `left`, into a little-endian `ImageData` pixel.
 * @param {Rgb} colour @param {number} left @param {number} alpha
 */
function pixel([red, green, blue], left, alpha) {
  return (red * left) | ((green * left) << 8) | ((blue * left) << 16) | (alpha << 24);
}

/** Sets each pixel whose centre is inside the polygon.
 * @param {Uint32Array} pixels @param {number} width @param {number[]} xs @param {number[]} ys
 * @param {number} value */
function fillPolygon(pixels, width, xs, ys, value) {
  if (Math.max(...xs) < 0 || Math.min(...xs) > width) return;
  const bottom = Math.min(pixels.length / width, Math.max(...ys));
  for (let row = Math.max(0, Math.floor(Math.min(...ys))); row < bottom; row++) {
    const crossings = [];
    for (let from = 0; from < xs.length; from++) {
      const to = (from + 1) % xs.length;
      const isDown = (ys[from] ?? 0) < (ys[to] ?? 0);
      const [a, b] = isDown ? [from, to] : [to, from];
      const part = (row + 0.5 - (ys[a] ?? 0)) / ((ys[b] ?? 0) - (ys[a] ?? 0));
      const x = (xs[a] ?? 0) + part * ((xs[b] ?? 0) - (xs[a] ?? 0));
      if (part >= 0 && part < 1) crossings.push(Math.max(0, Math.min(width, Math.round(x))));
    }
    crossings.sort((a, b) => a - b);
    for (let at = 0; at < crossings.length; at += 2) {
      pixels.fill(
        value,
        row * width + (crossings[at] ?? 0),
        row * width + (crossings[at + 1] ?? 0),
      );
    }
  }
}

export class MapView {
  zoom = 1;
  /** The point of the map at the canvas's top left corner. */
  left = 0;
  top = 0;
  shown = new Uint32Array();
  isStale = true;
  /** The size of the canvas in CSS pixels when it was last painted. */
  width = 0;
  height = 0;

  /** @param {HTMLCanvasElement} canvas @param {MapData} data @param {Shape[]} shapes */
  constructor(canvas, data, shapes) {
    this.canvas = canvas;
    this.data = data;
    this.shapes = shapes;
    /** @param {number[]} values */
    const mean = (values) => values.reduce((a, b) => a + b, 0) / values.length;
    /** The centre of each cell, in map units. @type {[number, number][]} */
    this.centres = [];
    for (const { cell, xs, ys } of shapes.slice(1)) this.centres[cell] = [mean(xs), mean(ys)];
    canvas.parentElement?.style.setProperty("--ratio", String(data.size[0] / data.size[1]));
  }

  /** The number of CSS pixels per map unit, at the current zoom. */
  get scale() {
    return (this.width / this.data.size[0]) * this.zoom;
  }

  /** The width of a cell in CSS pixels. */
  get cellWidth() {
    return this.data.cellWidth * this.scale;
  }

  get cellCount() {
    return this.centres.length;
  }

  /** @returns {[number, number]} */
  get middle() {
    return [this.width / 2, this.height / 2];
  }

  /**
   * Returns the centre of a cell as a point of the canvas, or NaNs if there is no such cell.
   * @param {number} cell @returns {[number, number]}
   */
  centreOf(cell) {
    const [x, y] = this.centres[cell] ?? [NaN, NaN];
    return [(x - this.left) * this.scale, (y - this.top) * this.scale];
  }

  /** @param {number} cell */
  isInView(cell) {
    const [x, y] = this.centreOf(cell);
    return x >= 0 && y >= 0 && x <= this.width && y <= this.height;
  }

  /** Centres the map on a cell that is out of view, and says whether it did. @param {number} cell */
  bringIntoView(cell) {
    if (!this.centres[cell] || this.isInView(cell)) return false;
    const [[x, y], [middleX, middleY]] = [this.centreOf(cell), this.middle];
    this.move(middleX - x, middleY - y);
    return true;
  }

  /** Pans the map by a distance in CSS pixels. @param {number} across @param {number} down */
  move(across, down) {
    const [width, height] = this.data.size;
    const hidden = 1 - 1 / this.zoom;
    this.left = Math.max(0, Math.min(width * hidden, this.left - across / this.scale));
    this.top = Math.max(0, Math.min(height * hidden, this.top - down / this.scale));
    this.isStale = true;
  }

  /** Zooms around a point of the canvas. @param {number} by @param {number} x @param {number} y */
  magnify(by, x, y) {
    const [before, most] = [this.zoom, WIDEST_CELL / this.cellWidth];
    this.zoom = Math.max(1, before * Math.min(by, Math.max(1, most)));
    this.move(x - (x * this.zoom) / before, y - (y * this.zoom) / before);
    this.canvas.classList.toggle("zoomed", this.zoom > 1);
  }

  /**
   * Returns the cell at a point of the canvas, or a negative number if there is none.
   * @param {number} x @param {number} y
   */
  cellAt(x, y) {
    const { width, clientWidth } = this.canvas;
    const [column, row] = [
      Math.floor((x * width) / clientWidth),
      Math.floor((y * width) / clientWidth),
    ];
    return column < 0 || column >= width
      ? -1
      : (this.shown[row * width + column] ?? 0) - FIRST_CELL;
  }

  /**
   * Returns the corners of a shape, in canvas pixels.
   * @param {Shape} shape @param {number} scale
   */
  placed({ xs, ys }, scale) {
    return {
      xs: xs.map((x) => (x - this.left) * scale),
      ys: ys.map((y) => (y - this.top) * scale),
    };
  }

  /**
   * @param {(Rgb | undefined)[]} colours Each cell's colour, or undefined if it has no value.
   * @param {Uint32Array | null} groups Each cell's group. Borders are drawn between groups.
   * @param {number[]} marks The cells that get a dot.
   */
  paint(colours, groups, marks) {
    const { canvas } = this;
    const context = canvas.getContext("2d");
    [this.width, this.height] = [canvas.clientWidth, canvas.clientHeight];
    if (!context || this.width < 1 || this.height < 1) return;
    // Render at twice the CSS resolution, so that edges are smooth even on a low-density screen.
    const density = 2;
    const [width, height] = [this.width * density, this.height * density];
    const scale = this.scale * density;
    if (this.isStale || canvas.width !== width || canvas.height !== height) {
      [canvas.width, canvas.height, this.isStale] = [width, height, false];
      this.shown = new Uint32Array(width * height);
      for (const shape of this.shapes) {
        const { xs, ys } = this.placed(shape, scale);
        fillPolygon(this.shown, width, xs, ys, shape.cell + FIRST_CELL);
      }
    }

    const count = colours.length + FIRST_CELL;
    const [plain, edge, border] = [
      new Int32Array(count),
      new Int32Array(count),
      new Int32Array(count),
    ];
    const sides = new Uint32Array(count);
    const edgeLeft = this.cellWidth >= LEAST_OUTLINED_WIDTH ? EDGE : 1;
    plain[1] = SEA;
    colours.forEach((colour, cell) => {
      const at = cell + FIRST_CELL;
      plain[at] = colour ? pixel(colour, 1, 255) : EMPTY;
      edge[at] = colour ? pixel(colour, edgeLeft, 255) : EMPTY + (edgeLeft < 1 ? 40 << 24 : 0);
      border[at] = colour ? pixel(colour, BORDER, 255) : EMPTY_BORDER;
      sides[at] = 1 + (groups?.[cell] ?? 0);
    });
    const image = context.createImageData(width, height);
    const [pixels, shown] = [new Int32Array(image.data.buffer), this.shown];
    for (let at = 0; at < shown.length; at++) {
      const here = shown[at] ?? 0;
      let look = plain;
      if (here >= FIRST_CELL) {
        const west = shown[at - 1] ?? here;
        const east = shown[at + 1] ?? here;
        const north = shown[at - width] ?? here;
        const south = shown[at + width] ?? here;
        if (west !== here || east !== here || north !== here || south !== here) {
          const side = sides[here];
          const isInside =
            sides[west] === side &&
            sides[east] === side &&
            sides[north] === side &&
            sides[south] === side;
          look = isInside ? edge : border;
        }
      }
      pixels[at] = look[here] ?? 0;
    }
    context.putImageData(image, 0, 0);

    const radius = Math.max(3.5, (this.data.cellWidth * scale) / 7);
    [context.fillStyle, context.strokeStyle, context.lineWidth] = ["#151a23", "#fff", 2];
    for (const [x, y] of marks.map((cell) => this.centreOf(cell))) {
      context.beginPath();
      context.arc(x * density, y * density, radius, 0, 2 * Math.PI);
      context.fill();
      context.stroke();
    }
  }
}
