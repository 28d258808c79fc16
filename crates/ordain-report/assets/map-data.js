// Decodes the map data that `src/map/pack.rs` encodes.

/**
 * @typedef {[red: number, green: number, blue: number]} Rgb
 * @typedef {{low: number, high: number, logarithmic: boolean}} Spread
 * @typedef {{name: string, spread: Spread | null, labels: string[] | null}} Layer
 *   `spread` is a numeric layer's colour scale, and is null for a layer of groups.
 * @typedef {{time: number, caption: string, layers: number[]}} Frame
 * @typedef {{cell: number, xs: number[], ys: number[]}} Shape
 * @typedef {{
 *   unit: string, digits: number, size: [number, number], cellWidth: number, shapes: string,
 *   names: string, palette: Rgb[], ramp: Rgb[], layers: Layer[], frames: Frame[],
 *   packed: {text: string, marks: number[]}[]
 * }} MapData
 */

const POWER_BIAS = 330;

/** @param {string} text */
export async function unpackBytes(text) {
  const letters = atob(text);
  const bytes = new Uint8Array(letters.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = letters.charCodeAt(at);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

/** @param {string} text */
export async function unpackWords(text) {
  const planes = await unpackBytes(text);
  const count = planes.length / 4;
  /** @param {number} at @param {number} plane */
  const byte = (at, plane) => (planes[plane * count + at] ?? 0) << (8 * plane);
  return new Uint32Array(count).map(
    (_, at) => byte(at, 0) | byte(at, 1) | byte(at, 2) | byte(at, 3),
  );
}

/**
 * Decodes a packed number. `word` must not be 0, which means that there is no value.
 * @param {number} word @param {number} digits
 */
export function unpackNumber(word, digits) {
  if (word === 1) return 0;
  const [size, whole] = [word & 0x7fffffff, 10 ** digits];
  const power = Math.floor(size / whole) - POWER_BIAS - digits + 1;
  return Number(`${word >>> 31 ? "-" : ""}${size % whole}e${power}`);
}

/**
 * Decodes the map's polygons: first the sea, as cell -1, and then the cells.
 * @param {string} text @returns {Promise<Shape[]>}
 */
export async function unpackShapes(text) {
  const words = await unpackWords(text);
  let [at, cell, x, y] = [0, 0, 0, 0];
  const next = () => words[at++] ?? 0;
  /** @param {number} word */
  const signed = (word) => (word >>> 1) ^ -(word & 1);
  const shapes = [];
  while (at < words.length) {
    cell += next();
    /** @type {Shape} */
    const shape = { cell: shapes.length ? cell : -1, xs: [], ys: [] };
    for (let corners = next(); corners > 0; corners--) {
      x += signed(next());
      y += signed(next());
      shape.xs.push(x);
      shape.ys.push(y);
    }
    shapes.push(shape);
  }
  return shapes;
}
