// Draws what stands on the cells of a map. Each kind of piece has a shape, and each group a colour.

/** @import {Piece} from "./map-data.js" */
/** @import {MapView} from "./map-view.js" */

/** The shapes, as SVG path data for a radius of 1: a square, a disc, a triangle and a diamond. */
const OUTLINES = [
  "M-.9-.9H.9V.9H-.9z",
  "M-1 0A1 1 0 0 0 1 0A1 1 0 0 0-1 0",
  "M0-1.1L1.1.9H-1.1z",
  "M0-1.2L1.2 0 0 1.2-1.2 0z",
];

/** The radius of a piece, as a part of its cell's width and at least in CSS pixels. */
const PIECE_RADIUS = 0.27;
const LEAST_RADIUS = 2;

/** A stack shows its count if its radius is at least this many CSS pixels. */
const LEAST_COUNTED_RADIUS = 5.5;

/** @param {number} kind */
export function outlineOf(kind) {
  return OUTLINES[kind % OUTLINES.length] ?? "";
}

/**
 * @param {MapView} view
 * @param {Piece[][]} kinds The pieces of each kind.
 * @param {(group: number) => string} colourOf
 */
export function paintPieces(view, kinds, colourOf) {
  const context = view.canvas.getContext("2d");
  if (!context) return;
  const density = view.canvas.width / view.canvas.clientWidth;
  const whole = Math.max(LEAST_RADIUS, view.cellWidth * PIECE_RADIUS);
  /** The number of kinds that are drawn on each cell so far. @type {Map<number, number>} */
  const crowds = new Map();
  Object.assign(context, { textAlign: "center", textBaseline: "middle", lineJoin: "round" });
  kinds.forEach((pieces, kind) => {
    const outline = new Path2D(outlineOf(kind));
    /** @type {Map<number, {group: number, count: number}>} */
    const stacks = new Map();
    for (const [cell, group] of pieces) {
      stacks.set(cell, { group, count: (stacks.get(cell)?.count ?? 0) + 1 });
    }
    for (const [cell, { group, count }] of stacks) {
      const [crowd, [x, y]] = [crowds.get(cell) ?? 0, view.centreOf(cell)];
      crowds.set(cell, crowd + 1);
      // Each later kind on a cell is smaller and takes a corner, so that the first stays in sight.
      const [radius, shift] = crowd ? [whole * 0.65, whole * 1.2] : [whole, 0];
      const angle = ((2 * crowd - 1) * Math.PI) / 4;
      context.setTransform(density, 0, 0, density, 0, 0);
      context.translate(x + shift * Math.cos(angle), y + shift * Math.sin(angle));
      context.scale(radius, radius);
      const rim = Math.min(0.35, 1.25 / radius);
      Object.assign(context, { strokeStyle: "#fff", lineWidth: 2.4 * rim });
      context.stroke(outline);
      context.fillStyle = colourOf(group);
      context.fill(outline);
      Object.assign(context, { strokeStyle: "#000", lineWidth: rim, fillStyle: "#fff" });
      context.stroke(outline);
      if (count === 1 || radius < LEAST_COUNTED_RADIUS) continue;
      // Browsers do not draw a font that is only a pixel high, however it is scaled.
      context.scale(0.1, 0.1);
      context.font = "bold 14px sans-serif";
      context.fillText(String(count), 0, 1, 16);
    }
  });
  context.resetTransform();
}
