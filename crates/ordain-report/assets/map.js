// The map player: its time slider, layer selector, legend and tooltip.

import { unpackBytes, unpackNumber, unpackShapes, unpackWords } from "./map-data.js";
import { MapView } from "./map-view.js";

/** @import {Layer, MapData, Rgb} from "./map-data.js" */

/** Playback's target duration in milliseconds. FRAME_TIMES bounds the duration of one frame. */
const RUN_TIME = 15_000;
const FRAME_TIMES = /** @type {const} */ ([40, 400]);

const GROUPS_IN_KEY = 12;

/** Pixels between the pointer and its tooltip. */
const TIP_GAP = 16;

/** @type {Rgb} */
const FADED = [200, 203, 208];

/**
 * Creates an element. String children become text nodes, and are never parsed as HTML.
 * @param {string} tag @param {string} className @param {(Node | string)[]} children
 */
function make(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

/** @param {number} value */
function written(value) {
  const size = Math.abs(value);
  const notation = size >= 1e15 || (size > 0 && size < 1e-4) ? "scientific" : "standard";
  return value.toLocaleString("en", { maximumSignificantDigits: 16, notation });
}

/** @param {MapData} data @param {Layer} layer @param {number} word */
function colourOf({ palette, ramp, digits }, { spread }, word) {
  if (word === 0) return undefined;
  if (!spread) return palette[word % palette.length];
  /** @param {number} value */
  const along = (value) => (spread.logarithmic ? Math.log(value) : value / 2);
  const [low, high] = [along(spread.low), along(spread.high)];
  const part = low === high ? 0.5 : (along(unpackNumber(word, digits)) - low) / (high - low);
  return ramp[Math.round(Math.max(0, Math.min(1, part)) * (ramp.length - 1))];
}

/**
 * Builds the legend of a numeric layer: a colour bar between two labels.
 * @param {MapData} data @param {string[]} labels
 */
function colourBar({ ramp }, [low = "", high = ""]) {
  const bar = make("i", "");
  const stops = ramp.filter((_, at) => at % 15 === 0).map((colour) => `rgb(${colour})`);
  bar.style.background = `linear-gradient(90deg, ${stops})`;
  return make("p", "key", make("span", "", low), bar, make("span", "", high));
}

/**
 * Builds the legend of a layer of groups, which lists the groups with the most cells.
 * @param {MapData} data @param {Layer} layer @param {Uint32Array} groups
 */
function groupList(data, layer, groups) {
  /** @type {Map<number, number>} */
  const sizes = new Map();
  for (const group of groups) if (group) sizes.set(group, (sizes.get(group) ?? 0) + 1);
  const largest = [...sizes].sort((a, b) => b[1] - a[1] || a[0] - b[0]).slice(0, GROUPS_IN_KEY);
  const entries = largest.map(([group, size]) => {
    const cells = make("span", "change", `${written(size)} ${size === 1 ? "cell" : "cells"}`);
    const entry = make("li", "", make("span", "name", `${layer.name} ${group}`), cells);
    entry.style.setProperty("--colour", `rgb(${colourOf(data, layer, group)})`);
    entry.dataset.group = String(group);
    return entry;
  });
  return make("ul", "legend", ...entries);
}

/** @param {Element} card @param {HTMLElement} player */
async function attachMap(card, player) {
  /** @template {Element} T @param {string} selector @param {new () => T} type */
  function find(selector, type) {
    const found = card.querySelector(selector);
    if (found instanceof type) return found;
    throw new Error(`the map has no ${selector}`);
  }
  /** @type {MapData} */
  const data = JSON.parse(find("script", HTMLScriptElement).text);
  /** @type {string[]} */
  const names = JSON.parse(new TextDecoder().decode(await unpackBytes(data.names)));
  const [canvas, key] = [find("canvas", HTMLCanvasElement), find(".map-key", HTMLElement)];
  const [slider, choice] = [find("input", HTMLInputElement), find("select", HTMLSelectElement)];
  const [play, rewind] = [find(".play", HTMLElement), find(".rewind", HTMLElement)];
  const view = new MapView(canvas, data, await unpackShapes(data.shapes));
  const tip = find(".stage", HTMLElement).appendChild(make("div", "tip"));
  const last = data.frames.length - 1;

  /**
   * The decoded layers of the current frame, keyed by their index in `data.packed`.
   * @type {Map<number, Uint32Array>}
   */
  let unpacked = new Map();
  let frame = data.frames[last];
  /** @type {{x: number, y: number} | null} */
  let pointer = null;
  let [picked, direction, timer, request] = [0, 0, 0, 0];

  /** @param {number} at */
  const wordsOf = (at) => unpacked.get(frame?.layers[at] ?? -1) ?? new Uint32Array();

  function paint() {
    const [layer, words] = [data.layers[choice.selectedIndex], wordsOf(choice.selectedIndex)];
    if (!layer) return;
    /** @param {number} word */
    const colour = (word) =>
      picked && word && word !== picked ? FADED : colourOf(data, layer, word);
    const marks = data.packed[frame?.layers[choice.selectedIndex] ?? -1]?.marks ?? [];
    view.paint(Array.from(words, colour), layer.spread ? null : words, marks);
    describe();
  }

  function paintSoon() {
    cancelAnimationFrame(request);
    request = requestAnimationFrame(paint);
  }

  function describe() {
    const cell = pointer ? view.cellAt(pointer.x, pointer.y) : -1;
    tip.hidden = cell < 0;
    if (!pointer || cell < 0) return;
    tip.replaceChildren(make("span", "", names[cell] ?? ""));
    data.layers.forEach((layer, at) => {
      const word = wordsOf(at)[cell];
      if (!word) return;
      const value = layer.spread ? written(unpackNumber(word, data.digits)) : String(word);
      const kind = at === choice.selectedIndex ? "nearest" : "";
      const row = make("p", kind, make("span", "name", layer.name), make("b", "", value));
      if (kind) row.style.setProperty("--colour", `rgb(${colourOf(data, layer, word)})`);
      tip.append(row);
    });
    const isOnRight = pointer.x > canvas.clientWidth / 2;
    const left = pointer.x + (isOnRight ? -TIP_GAP - tip.offsetWidth : TIP_GAP);
    const top = Math.min(pointer.y - TIP_GAP, canvas.clientHeight - tip.offsetHeight);
    tip.style.left = `${Math.max(0, canvas.offsetLeft + left)}px`;
    tip.style.top = `${Math.max(0, top)}px`;
  }

  /** Decodes and shows the slider's frame, unless the slider moves on during the decoding. */
  async function show() {
    const wanted = data.frames[slider.valueAsNumber];
    /** @param {number} place @returns {Promise<[number, Uint32Array]>} */
    const load = async (place) => [
      place,
      unpacked.get(place) ?? (await unpackWords(data.packed[place]?.text ?? "")),
    ];
    const layers = await Promise.all(wanted?.layers.map(load) ?? []);
    const layer = data.layers[choice.selectedIndex];
    if (!wanted || !layer || wanted !== data.frames[slider.valueAsNumber]) return;
    [frame, unpacked] = [wanted, new Map(layers)];
    slider.ariaValueText = `${data.unit} ${written(wanted.time)}`;
    find("output", HTMLElement).textContent = slider.ariaValueText;
    find(".caption", HTMLElement).textContent = wanted.caption;
    const words = wordsOf(choice.selectedIndex);
    key.replaceChildren(
      layer.labels ? colourBar(data, layer.labels) : groupList(data, layer, words),
    );
    paint();
  }

  /** @param {number} way 1 plays, -1 rewinds and 0 stops */
  function run(way) {
    direction = way;
    clearTimeout(timer);
    [play.ariaPressed, rewind.ariaPressed] = [String(way > 0), String(way < 0)];
    if (way === 0) return;
    const end = way > 0 ? last : 0;
    const pause = Math.max(FRAME_TIMES[0], Math.min(FRAME_TIMES[1], RUN_TIME / last));
    slider.valueAsNumber = slider.valueAsNumber === end ? last - end : slider.valueAsNumber + way;
    const due = performance.now() + pause;
    show().then(() => {
      if (direction !== way) return;
      clearTimeout(timer);
      if (slider.valueAsNumber === end) run(0);
      else timer = setTimeout(() => run(way), due - performance.now());
    });
  }

  /** @param {number} index */
  function goTo(index) {
    run(0);
    slider.valueAsNumber = index;
    show();
  }

  /** @param {number} by */
  function zoom(by, x = canvas.clientWidth / 2, y = canvas.clientHeight / 2) {
    view.magnify(by, x, y);
    paintSoon();
  }

  /** @param {PointerEvent} event */
  function follow({ offsetX: x, offsetY: y, buttons, type }) {
    if (pointer && buttons === 1 && type === "pointermove" && view.zoom > 1) {
      view.move(x - pointer.x, y - pointer.y);
      paintSoon();
    }
    pointer = { x, y };
    describe();
  }

  /**
   * Fades every group except the one whose legend entry is `entry`.
   * @param {EventTarget | null} entry
   */
  function pick(entry) {
    picked = Number((entry instanceof Element && entry.closest("li")?.dataset.group) || 0);
    paintSoon();
  }

  play.addEventListener("click", () => run(direction > 0 ? 0 : 1));
  rewind.addEventListener("click", () => run(direction < 0 ? 0 : -1));
  find(".start", HTMLElement).addEventListener("click", () => goTo(0));
  find(".closer", HTMLElement).addEventListener("click", () => zoom(2));
  find(".farther", HTMLElement).addEventListener("click", () => zoom(0.5));
  slider.addEventListener("input", () => goTo(slider.valueAsNumber));
  choice.addEventListener("change", () => {
    picked = 0;
    show();
  });
  key.addEventListener("pointerover", (event) => pick(event.target));
  key.addEventListener("pointerleave", () => pick(null));
  canvas.addEventListener("pointermove", follow);
  canvas.addEventListener("pointerdown", follow);
  canvas.addEventListener("pointerleave", (event) => {
    // A finger covers the cell that it touches, so keep the tooltip after the finger lifts.
    if (event.pointerType !== "touch") pointer = null;
    describe();
  });
  canvas.addEventListener("dblclick", (event) => zoom(2, event.offsetX, event.offsetY));
  canvas.addEventListener("wheel", (event) => {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    zoom(2 ** Math.max(-0.5, Math.min(0.5, -event.deltaY / 100)), event.offsetX, event.offsetY);
  });
  player.hidden = false;
  new ResizeObserver(paintSoon).observe(canvas);
  await show();
}

for (const card of document.querySelectorAll(".card.map")) {
  const player = card.querySelector(".player");
  if (player instanceof HTMLElement) attachMap(card, player);
}
