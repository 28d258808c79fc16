// Decodes the map data that `src/map/pack.rs` encodes.

import { unpackJson, unpackWords } from "./unpack.js";

/**
 * @typedef {[red: number, green: number, blue: number]} Rgb
 * @typedef {{low: number, high: number, logarithmic: boolean}} Spread
 * @typedef {{name: string, isPieces: boolean, spread: Spread | null, labels: string[] | null}} Layer
 *   `spread` is a numeric layer's colour scale, and is null for a layer of groups.
 * @typedef {{time: number, caption: string, layers: number[]}} Frame
 * @typedef {{cell: number, xs: number[], ys: number[]}} Shape
 * @typedef {{words: string, labels: string, marks: number[]}} Packed
 * @typedef {[cell: number, group: number, label: string]} Piece
 * @typedef {{
 *   words: Uint32Array, marks: number[], names: Record<number, string>, pieces: Piece[]
 * }} LayerValues
 *   `words` has a group or a packed number for each cell, and `names` names the groups.
 * @typedef {{
 *   unit: string, digits: number, size: [number, number], cellWidth: number, shapes: string,
 *   names: string, palette: Rgb[], ramp: Rgb[], layers: Layer[], frames: Frame[],
 *   packed: Packed[], charted: [group: number, colour: number][]
 * }} MapData
 */

const POWER_BIAS = 330;

/** @type {LayerValues} */
export const NO_VALUES = { words: new Uint32Array(), marks: [], names: {}, pieces: [] };

/** @param {MapData} data @param {number} place @returns {Promise<LayerValues>} */
export async function unpackLayer({ packed }, place) {
  const { words, labels, marks } = /** @type {Packed} */ (packed[place]);
  const named = labels ? await unpackJson(labels) : {};
  return { ...NO_VALUES, ...named, words: await unpackWords(words), marks };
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
