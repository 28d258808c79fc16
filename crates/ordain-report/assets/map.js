// The map player: its time slider, its choice of layers, and the values of a cell.

import { clamp, element, exact, find } from "./dom.js";
import { landscapeColour, paleColour, strongColour } from "./map-colours.js";
import { MapCursor } from "./map-cursor.js";
import { NO_VALUES, unpackLayer, unpackNumber, unpackShapes } from "./map-data.js";
import { colourBar, groupList, pieceKey } from "./map-key.js";
import { paintPieces } from "./map-pieces.js";
import { MapView } from "./map-view.js";
import { valueRow } from "./readout.js";
import { unpackJson } from "./unpack.js";

/** @import {Layer, LayerValues, MapData, Rgb} from "./map-data.js" */

/** Playback's target duration in milliseconds. FRAME_TIMES bounds the duration of one frame. */
const RUN_TIME = 15_000;
const FRAME_TIMES = /** @type {const} */ ([40, 400]);

/** The most pieces of one kind that the values of a cell list. */
const PIECES_LISTED = 6;

/** @type {Rgb} */
const FADED = [200, 203, 208];
const SIDELESS = [61, 70, 84];

/**
 * Returns the colour of each group that a chart shows, which depends on the theme.
 * @param {MapData} data @returns {Map<number, Rgb>}
 */
function chartedColours({ charted }) {
  const probe = document.body.appendChild(element("i", ""));
  const colours = charted.map(([group, colour]) => {
    probe.style.color = `var(--c${colour})`;
    return [group, getComputedStyle(probe).color.match(/\d+/g)?.map(Number)];
  });
  probe.remove();
  return new Map(/** @type {[number, Rgb][]} */ (colours));
}

/**
 * Connects the slider and its buttons.
 * @param {Element} card @param {HTMLInputElement} slider @param {() => Promise<void>} show
 */
function attachClock(card, slider, show) {
  const [play, rewind] = [find(card, ".play", HTMLElement), find(card, ".rewind", HTMLElement)];
  const last = Number(slider.max);
  let [direction, timer] = [0, 0];

  /** @param {number} way 1 plays, -1 rewinds and 0 stops */
  function run(way) {
    direction = way;
    clearTimeout(timer);
    [play.ariaPressed, rewind.ariaPressed] = [String(way > 0), String(way < 0)];
    if (way === 0) return;
    const end = way > 0 ? last : 0;
    slider.valueAsNumber = slider.valueAsNumber === end ? last - end : slider.valueAsNumber + way;
    const due = performance.now() + clamp(RUN_TIME / last, ...FRAME_TIMES);
    show().then(() => {
      if (direction !== way) return;
      clearTimeout(timer);
      if (slider.valueAsNumber === end) run(0);
      else timer = window.setTimeout(() => run(way), due - performance.now());
    });
  }

  /** @param {number} index */
  function goTo(index) {
    run(0);
    slider.valueAsNumber = index;
    show();
  }

  play.addEventListener("click", () => run(direction > 0 ? 0 : 1));
  rewind.addEventListener("click", () => run(direction < 0 ? 0 : -1));
  find(card, ".start", HTMLElement).addEventListener("click", () => goTo(0));
  slider.addEventListener("input", () => goTo(slider.valueAsNumber));
}

/** @param {Element} card @param {HTMLElement} player */
async function attachMap(card, player) {
  /** @type {MapData} */
  const data = JSON.parse(find(card, "script", HTMLScriptElement).text);
  /** @type {string[]} */
  const cellNames = await unpackJson(data.names);
  const canvas = find(card, "canvas", HTMLCanvasElement);
  const slider = find(card, "input", HTMLInputElement);
  const choice = find(card, "select", HTMLSelectElement);
  const key = find(card, ".map-key", HTMLElement);
  const view = new MapView(canvas, data, await unpackShapes(data.shapes));
  const cursor = new MapCursor(view, card, valuesOfCell, paintSoon);
  const colourings = data.layers.filter((layer) => !layer.isPieces);
  const kinds = data.layers
    .filter((layer) => layer.isPieces)
    .map((layer, kind) => ({ layer, ...pieceKey(layer.name, kind) }));
  find(card, ".piece-key", HTMLElement).append(...kinds.map((kind) => kind.root));

  /**
   * The decoded layers of the current frame, keyed by their index in `data.packed`.
   * @type {Map<number, LayerValues>}
   */
  let unpacked = new Map();
  let frame = data.frames.at(-1);
  let charted = chartedColours(data);
  let [picked, request] = [0, 0];

  const chosen = () => colourings[choice.selectedIndex];
  /** @param {Layer} layer */
  const valuesOf = (layer) =>
    unpacked.get(frame?.layers[data.layers.indexOf(layer)] ?? -1) ?? NO_VALUES;
  /** An entity's group is one more than its id. @param {number} group */
  const sideCss = (group) => `rgb(${group ? strongColour(group - 1) : SIDELESS})`;

  /** @param {Layer} layer @param {number} group */
  function groupColour(layer, group) {
    const name = valuesOf(layer).names[group];
    const expected = charted.get(group) ?? (name ? landscapeColour(name) : undefined);
    if (expected) return expected;
    return kinds.length > 0 ? paleColour(group - 1) : data.palette[group % data.palette.length];
  }

  /** @param {Layer} layer @param {number} word */
  function colourOf(layer, word) {
    const { spread } = layer;
    if (word === 0) return undefined;
    if (!spread) return groupColour(layer, word);
    /** @param {number} value */
    const along = (value) => (spread.logarithmic ? Math.log(value) : value / 2);
    const [low, high] = [along(spread.low), along(spread.high)];
    const part = low === high ? 0.5 : (along(unpackNumber(word, data.digits)) - low) / (high - low);
    return data.ramp[Math.round(clamp(part, 0, 1) * (data.ramp.length - 1))];
  }

  function paint() {
    const layer = chosen();
    if (!layer) return;
    const { words, marks } = valuesOf(layer);
    /** @param {number} word */
    const shown = (word) => (picked && word && word !== picked ? FADED : colourOf(layer, word));
    const byWord = new Map(Array.from(new Set(words), (word) => [word, shown(word)]));
    const colours = cellNames.map((_, cell) => byWord.get(words[cell] ?? 0));
    view.paint(colours, layer.spread ? null : words, marks);
    const pieces = kinds.map(({ layer, box }) => (box.checked ? valuesOf(layer).pieces : []));
    paintPieces(view, pieces, sideCss);
    cursor.update();
  }

  function paintSoon() {
    cancelAnimationFrame(request);
    request = requestAnimationFrame(paint);
  }

  /** @param {Layer} layer @param {number} cell */
  function pieceRows(layer, cell) {
    const here = valuesOf(layer).pieces.filter((piece) => piece[0] === cell);
    const rows = here.slice(0, PIECES_LISTED).map(([, group, label]) => {
      const row = valueRow(layer.name, label, "piece");
      row.style.setProperty("--colour", sideCss(group));
      return row;
    });
    const more = here.length - rows.length;
    return more > 0 ? [...rows, valueRow(layer.name, `and ${exact(more)} more`, "piece")] : rows;
  }

  /** @param {Layer} layer @param {number} cell */
  function colouringRows(layer, cell) {
    const { words, names } = valuesOf(layer);
    const word = words[cell];
    if (!word) return [];
    const value = layer.spread ? exact(unpackNumber(word, data.digits)) : (names[word] ?? word);
    const row = valueRow(layer.name, String(value), layer === chosen() ? "nearest" : "");
    if (layer === chosen()) row.style.setProperty("--colour", `rgb(${colourOf(layer, word)})`);
    return [row];
  }

  /** @param {number} cell @returns {[string, Node[]]} */
  function valuesOfCell(cell) {
    const pieces = kinds.flatMap(({ layer }) => pieceRows(layer, cell));
    const values = colourings.flatMap((layer) => colouringRows(layer, cell));
    return [cellNames[cell] ?? "", [...pieces, ...values]];
  }

  /** @param {Layer} layer @param {Iterable<number>} groups */
  function legendOf(layer, groups) {
    /** @param {number} group */
    const nameOf = (group) => valuesOf(layer).names[group] ?? `${layer.name} ${group}`;
    if (layer.isPieces) return groupList(groups, "", nameOf, sideCss);
    return groupList(groups, "cell", nameOf, (group) => `rgb(${colourOf(layer, group)})`);
  }

  /** Decodes and shows the slider's frame, unless the slider moves on during the decoding. */
  async function show() {
    const wanted = data.frames[slider.valueAsNumber];
    /** @param {number} place @returns {Promise<[number, LayerValues]>} */
    const load = async (place) => [place, unpacked.get(place) ?? (await unpackLayer(data, place))];
    const layers = await Promise.all(wanted?.layers.map(load) ?? []);
    const layer = chosen();
    if (!wanted || !layer || wanted !== data.frames[slider.valueAsNumber]) return;
    [frame, unpacked] = [wanted, new Map(layers)];
    slider.ariaValueText = `${data.unit} ${exact(wanted.time)}`;
    find(card, "output", HTMLElement).textContent = slider.ariaValueText;
    find(card, ".caption", HTMLElement).textContent = wanted.caption;
    key.replaceChildren(
      layer.labels ? colourBar(data, layer.labels) : legendOf(layer, valuesOf(layer).words),
    );
    for (const { layer, count, groups } of kinds) {
      const sides = valuesOf(layer).pieces.map(([, group]) => group);
      count.textContent = exact(sides.length);
      groups.replaceChildren(legendOf(layer, sides));
    }
    paint();
  }

  /**
   * Fades every group except the one whose legend entry is `entry`.
   * @param {EventTarget | null} entry
   */
  function pick(entry) {
    picked = Number((entry instanceof Element && entry.closest("li")?.dataset.group) || 0);
    paintSoon();
  }

  attachClock(card, slider, show);
  find(card, ".closer", HTMLElement).addEventListener("click", () => cursor.zoom(2));
  find(card, ".farther", HTMLElement).addEventListener("click", () => cursor.zoom(0.5));
  choice.addEventListener("change", () => {
    picked = 0;
    show();
  });
  for (const { box } of kinds) box.addEventListener("change", paintSoon);
  key.addEventListener("pointerover", (event) => pick(event.target));
  key.addEventListener("pointerleave", () => pick(null));
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => {
    charted = chartedColours(data);
    show();
  });
  player.hidden = false;
  new ResizeObserver(paintSoon).observe(canvas);
  await show();
}

for (const card of document.querySelectorAll(".card.map")) {
  const player = card.querySelector(".player");
  if (player instanceof HTMLElement) attachMap(card, player);
}
