// Gives the exact values of line charts, for the mouse, touch and the keyboard.

import { button, cheapest, clamp, element, exact, find, onKeys } from "./dom.js";
import { Readout, valueRow } from "./readout.js";
import { unpackDoubles } from "./unpack.js";

/**
 * @typedef {{name: string, shape: Element | null, xs: Float64Array, ys: Float64Array}} Line
 *   `xs` ascend, and a gap in `ys` is NaN.
 */

/** Vertical distance has this small weight in picking a point, so thin spikes are easy to hit. */
const HEIGHT_WEIGHT = 0.05;

/** Only points within this many pixels to the left or right of the pointer compete for it. */
const REACH = 4;

/** Page Up and Page Down cross a chart in this many steps. */
const PAGES = 20;

/** Returns a function that maps `low` to 0 and `high` to 1. @param {Float64Array} ends */
function axis([low = 0, high = 0]) {
  const scale = Number.isFinite(high - low) ? 1 : 0.5;
  /** @param {number | undefined} value */
  return (value = NaN) =>
    low === high ? 0.5 : (value * scale - low * scale) / (high * scale - low * scale);
}

/** Decodes what `src/chart/values.rs` lists. @param {HTMLElement} plot @param {Element} card */
async function readChart(plot, card) {
  const numbers = await unpackDoubles(plot.dataset.values ?? "");
  let next = 0;
  /** @param {number} count */
  function take(count) {
    next += count;
    return numbers.subarray(next - count, next);
  }
  const [across, up] = [axis(take(2)), axis(take(2))];
  const names = card.querySelectorAll(".name");
  // The lines are drawn from the last to the first.
  const shapes = [...plot.querySelectorAll("[data-line]")].reverse();
  let xs = take(0);
  /** @type {Line[]} */
  const lines = shapes.map((shape, index) => {
    const [count] = take(1);
    if (count) xs = take(count);
    return { name: names[index]?.textContent ?? "", shape, xs, ys: take(xs.length) };
  });
  return { across, up, lines };
}

/** @param {HTMLElement} plot @param {Element} card */
async function attachChart(plot, card) {
  const { across, up, lines } = await readChart(plot, card);
  const crowded = plot.classList.contains("crowded");
  const xLabel = find(card, ".x-label", HTMLElement);
  const cursor = plot.appendChild(element("div", "cursor"));
  const steps = [button("‹", "Earlier", () => step(-1)), button("›", "Later", () => step(1))];
  const readout = new Readout(xLabel, plot, hide, steps);
  let current = { index: 0, at: Infinity };

  /** Fades every line but `picked`, or none if it is omitted. @param {Line} [picked] */
  function pick(picked) {
    for (const line of lines) line.shape?.classList.toggle("picked", line === picked);
  }

  function hide() {
    cursor.replaceChildren();
    readout.hide();
    pick();
  }

  /**
   * Shows the values at one point of a line.
   * @param {number} index The line's index.
   * @param {number} wantedAt The point's index, which is clamped to the line.
   */
  function show(index, wantedAt) {
    const nearest = lines[index];
    if (!nearest) return;
    const at = clamp(wantedAt, 0, nearest.xs.length - 1);
    const x = nearest.xs[at] ?? NaN;
    current = { index, at };

    cursor.replaceChildren(element("div", "rule"));
    cursor.style.left = `${across(x) * 100}%`;
    // A crowded chart has too many lines to list.
    const rows = (crowded ? [nearest] : lines).map((line) => {
      const [y, colour] = [line.ys[at] ?? NaN, line.shape?.classList[0] ?? ""];
      const row = valueRow(line.name, Number.isNaN(y) ? "no value" : exact(y), colour);
      row.classList.toggle("nearest", line === nearest && lines.length > 1);
      if (Number.isNaN(y)) return row;
      cursor.appendChild(element("div", `mark ${colour}`)).style.top = `${(1 - up(y)) * 100}%`;
      return row;
    });
    const box = plot.getBoundingClientRect();
    const heading = `${xLabel.textContent} ${exact(x)}`;
    readout.show(heading, rows, box, box.left + across(x) * box.width, box.top);
    if (crowded) pick(nearest);
  }

  /**
   * Returns the index of a line's first point at or after a part of the way across, or of its last.
   * @param {Line} line @param {number} part
   */
  function firstFrom({ xs }, part) {
    let [low, high] = [0, xs.length - 1];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (across(xs[middle]) < part) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  /** @param {MouseEvent} event */
  function follow(event) {
    const { left, bottom, width, height } = plot.getBoundingClientRect();
    const [x, y] = [event.clientX - left, bottom - event.clientY];
    /** @param {Line} line @returns {[number, number]} */
    const inReach = (line) => [
      Math.max(0, firstFrom(line, (x - REACH) / width) - 1),
      firstFrom(line, (x + REACH) / width) + 1,
    ];
    /** @param {Line} line @param {number} at @returns {[number, number]} */
    const offset = ({ xs, ys }, at) => [across(xs[at]) * width - x, up(ys[at]) * height - y];
    /** The distance to the segment that starts at a point. @param {Line} line @param {number} at */
    function distance(line, at) {
      const [[ax, ay], [bx, by]] = [offset(line, at), offset(line, at + 1)];
      const [dx, dy] = Number.isNaN(by) ? [0, 0] : [bx - ax, by - ay];
      const along = clamp(-(ax * dx + ay * dy) / (dx * dx + dy * dy) || 0, 0, 1);
      return Math.hypot(ax + along * dx, ay + along * dy);
    }
    const distances = lines.map((line) => {
      const segment = cheapest(...inReach(line), (at) => distance(line, at));
      return distance(line, segment);
    });
    const nearest = cheapest(0, lines.length, (index) => distances[index] ?? NaN);
    const index = Math.max(0, nearest);
    const line = lines[index];
    if (!line) return;
    const at = cheapest(...inReach(line), (at) => {
      const [dx, dy] = offset(line, at);
      return Math.abs(dx) + HEIGHT_WEIGHT * (Math.abs(dy) || 0);
    });
    show(index, at);
  }

  /** @param {number} by */
  function step(by) {
    show(current.index, current.at + by);
  }

  /** Moves to another line, staying near the same x. @param {number} by */
  function changeLine(by) {
    const index = (current.index + by + lines.length) % lines.length;
    const line = lines[index];
    if (line) show(index, firstFrom(line, across(lines[current.index]?.xs[current.at])));
  }

  const page = Math.ceil((lines[0]?.xs.length ?? 0) / PAGES);
  onKeys(plot, {
    ArrowLeft: () => step(-1),
    ArrowRight: () => step(1),
    PageUp: () => step(-page),
    PageDown: () => step(page),
    Home: () => step(-Infinity),
    End: () => step(Infinity),
    ArrowUp: () => changeLine(-1),
    ArrowDown: () => changeLine(1),
  });
  plot.addEventListener("pointermove", follow);
  plot.addEventListener("click", (event) => {
    follow(event);
    readout.reveal();
  });
  // A finger covers the point that it touches, so the values stay after it lifts.
  plot.addEventListener("pointerleave", (event) => event.pointerType === "touch" || hide());
  plot.addEventListener("focus", () => plot.matches(":focus-visible") && step(0));
  card.querySelectorAll(".legend li").forEach((entry, index) => {
    for (const type of ["pointerenter", "focus"]) {
      entry.addEventListener(type, () => pick(lines[index]));
    }
    for (const type of ["pointerleave", "blur"]) entry.addEventListener(type, () => pick());
  });
  plot.role = "application";
  plot.ariaLabel = `${card.querySelector("h2")?.textContent}. The arrow keys read its values.`;
  plot.tabIndex = 0;
}

for (const card of document.querySelectorAll(".chart")) {
  const plot = card.querySelector(".plot");
  if (plot instanceof HTMLElement) attachChart(plot, card);
}
