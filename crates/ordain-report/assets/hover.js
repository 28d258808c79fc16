// Adds tooltips with exact values to line charts, for the mouse, touch and the arrow keys.

/**
 * @typedef {[low: number, high: number]} Span
 * @typedef {{x: Span, y: Span, lines: {xs?: number[], ys: (number | null)[]}[]}} Points
 * @typedef {{x: number, y: number | null, across: number, down: number}} Point
 *   `across` and `down` run from 0 to 1 over the plot.
 * @typedef {{name: string, colour: string, shape: Element | null, points: Point[]}} Line
 */

/** Pixels between a tooltip and its point, or the edge of the window. */
const GAP = 12;

/** Vertical distance has this small weight in picking a point, so thin spikes are easy to hit. */
const HEIGHT_WEIGHT = 0.05;

/** @param {Span} span @param {number} value */
function share([low, high], value) {
  const scale = Number.isFinite(high - low) ? 1 : 0.5;
  return low === high ? 0.5 : (value * scale - low * scale) / (high * scale - low * scale);
}

/** @param {number} value */
function exact(value) {
  const digits = String(value).replace("e+", "e").replace(/^-/, "−");
  return digits.replace(/\d+/, (whole) => whole.replace(/\B(?=(\d{3})+$)/g, ","));
}

/**
 * Creates an element. String children become text nodes, and are never parsed as HTML.
 * @param {string} tag @param {string} className @param {(Node | string)[]} children
 */
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

/**
 * Returns the index of the item with the lowest cost.
 * @template T @param {T[]} items @param {(item: T, index: number) => number} cost
 */
function cheapest(items, cost) {
  const costs = items.map(cost);
  return costs.indexOf(costs.reduce((a, b) => Math.min(a, b), Infinity));
}

/** @param {HTMLElement} plot @param {Element} card @returns {Line[]} */
function readLines(plot, card) {
  /** @type {Points} */
  const data = JSON.parse(plot.dataset.points ?? "");
  const names = card.querySelectorAll(".name");
  /** @type {number[]} */
  let xs = [];
  return data.lines.map((line, index) => {
    xs = line.xs ?? xs;
    const shape = plot.querySelector(`[data-line="${index}"]`);
    const points = xs.map((x, at) => {
      const y = line.ys[at] ?? null;
      return { x, y, across: share(data.x, x), down: y === null ? 0.5 : 1 - share(data.y, y) };
    });
    const name = names[index]?.textContent ?? "";
    return { name, colour: shape?.classList[0] ?? "", shape, points };
  });
}

/**
 * Returns the distance in pixels from the pointer at (x, y) to the nearest segment of a line.
 * @param {Line} line @param {DOMRect} box @param {number} x @param {number} y
 */
function distance({ points }, { width, height }, x, y) {
  return points.reduce((least, from, at) => {
    if (from.y === null) return least;
    const next = points[at + 1];
    const to = next && next.y !== null ? next : from;
    const [dx, dy] = [(to.across - from.across) * width, (to.down - from.down) * height];
    const [px, py] = [x - from.across * width, y - from.down * height];
    const along = Math.max(0, Math.min(1, (px * dx + py * dy) / (dx * dx + dy * dy) || 0));
    return Math.min(least, Math.hypot(px - along * dx, py - along * dy));
  }, Infinity);
}

/**
 * Positions a tooltip beside the vertical cursor line, on the side that has more room, and keeps it
 * inside the window.
 * @param {HTMLElement} tip @param {DOMRect} box @param {number} across
 */
function placeTip(tip, box, across) {
  const rule = box.left + across * box.width;
  const wanted = across > 0.5 ? rule - GAP - tip.offsetWidth : rule + GAP;
  const limit = document.documentElement.clientWidth - GAP - tip.offsetWidth;
  tip.style.left = `${Math.max(GAP, Math.min(wanted, limit)) - box.left}px`;
}

/** @param {HTMLElement} plot @param {Element} card */
function attach(plot, card) {
  const lines = readLines(plot, card);
  const crowded = plot.classList.contains("crowded");
  const xLabel = card.querySelector(".x-label")?.textContent ?? "";
  const readout = plot.appendChild(element("div", "readout"));
  readout.ariaLive = "polite";
  let current = { index: 0, at: Infinity };

  /** Fades every line but `picked`, or none if it is omitted. @param {Line} [picked] */
  function pick(picked) {
    for (const line of lines) line.shape?.classList.toggle("picked", line === picked);
  }

  function hide() {
    readout.replaceChildren();
    pick();
  }

  /**
   * Shows the tooltip for one point of a line.
   * @param {number} index The line's index.
   * @param {number} wantedAt The point's index, which is clamped to the line.
   */
  function show(index, wantedAt) {
    const nearest = lines[index];
    const at = Math.max(0, Math.min(wantedAt, (nearest?.points.length ?? 0) - 1));
    const point = nearest?.points[at];
    if (!point) return;
    current = { index, at };

    const rule = element("div", "rule");
    rule.style.left = `${point.across * 100}%`;
    const tip = element("div", "tip", element("span", "", `${xLabel} ${exact(point.x)}`));
    readout.replaceChildren(rule, tip);
    // In a crowded chart each line has its own x values, so list only the nearest line.
    for (const line of crowded ? [nearest] : lines) {
      const { y, down } = line.points[at] ?? point;
      const row = element("p", line.colour, element("b", "", y === null ? "no value" : exact(y)));
      if (line.name) row.prepend(element("span", "name", line.name));
      row.classList.toggle("nearest", line === nearest && lines.length > 1);
      tip.append(row);
      if (y === null) continue;
      const mark = readout.appendChild(element("div", `mark ${line.colour}`));
      mark.style.left = rule.style.left;
      mark.style.top = `${down * 100}%`;
    }
    placeTip(tip, plot.getBoundingClientRect(), point.across);
    if (crowded) pick(nearest);
  }

  /** @param {PointerEvent} event */
  function follow(event) {
    const box = plot.getBoundingClientRect();
    const [x, y] = [event.clientX - box.left, event.clientY - box.top];
    const index = cheapest(lines, (line) => distance(line, box, x, y));
    const at = cheapest(
      lines[index]?.points ?? [],
      ({ across, down }) =>
        Math.abs(across * box.width - x) + HEIGHT_WEIGHT * Math.abs(down * box.height - y),
    );
    show(index, at);
  }

  /** Moves the tooltip to another line, staying near the same x. @param {number} by */
  function changeLine(by) {
    const index = (current.index + by + lines.length) % lines.length;
    const across = lines[current.index]?.points[current.at]?.across ?? 1;
    const at = cheapest(lines[index]?.points ?? [], (point) => Math.abs(point.across - across));
    show(index, at);
  }

  /** @type {Record<string, () => void>} */
  const keys = {
    ArrowLeft: () => show(current.index, current.at - 1),
    ArrowRight: () => show(current.index, current.at + 1),
    ArrowUp: () => changeLine(-1),
    ArrowDown: () => changeLine(1),
    Home: () => show(current.index, 0),
    End: () => show(current.index, Infinity),
    Escape: hide,
  };

  plot.tabIndex = 0;
  plot.addEventListener("pointermove", follow);
  plot.addEventListener("pointerdown", follow);
  plot.addEventListener("pointercancel", hide);
  // A finger covers the point that it touches, so keep the tooltip until the next touch elsewhere.
  plot.addEventListener("pointerleave", (event) => event.pointerType === "touch" || hide());
  plot.addEventListener("focus", () => show(current.index, current.at));
  plot.addEventListener("blur", hide);
  plot.addEventListener("keydown", (event) => {
    const action = keys[event.key];
    if (!action || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    action();
  });
  card.querySelectorAll(".legend li").forEach((entry, index) => {
    entry.addEventListener("pointerenter", () => pick(lines[index]));
    entry.addEventListener("pointerleave", () => pick());
  });
}

for (const card of document.querySelectorAll(".chart")) {
  const plot = card.querySelector(".plot");
  if (plot instanceof HTMLElement) attach(plot, card);
}
