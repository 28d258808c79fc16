// The colours of tiles and of sides, and the legend that explains them.

import {
  landscapeColour,
  paleColour,
  strongColour,
} from "../../../../../crates/ordain-report/assets/map-colours.js";
import { type Child, el } from "../dom.ts";
import { rounded } from "../format.ts";
import type { Shading } from "../worker/shading.ts";

const MOST_IN_LEGEND = 16;
export const NO_VALUE = "#d5d9df";

/** Numbers run from pale yellow to deep blue, in so many steps. */
const STEPS = 24;
const ramp = (share: number) => `hsl(${55 + 165 * share} ${70 - 15 * share}% ${88 - 55 * share}%)`;

export function sideColour(id: number | undefined): string {
  return id === undefined ? "#3d4654" : `rgb(${strongColour(id)})`;
}

export function swatch(background: string, className = ""): HTMLElement {
  const own = el("i", { className });
  own.style.background = background;
  return own;
}

export interface Palette {
  /** The colour of each tile. */
  fills: string[];
  /** The formula's value on a tile, in words. */
  textAt(tile: number): string;
  legend: Child[];
}

export function paletteOf({ values, categories }: Shading): Palette {
  const blank = values.includes(null) && el("span", {}, swatch(NO_VALUE), "none");
  const palette = (colour: (value: number) => string, text: (value: number) => string) => ({
    fills: values.map((value) => (value === null ? NO_VALUE : colour(value))),
    textAt: (tile: number) => (typeof values[tile] === "number" ? text(values[tile]) : "none"),
  });
  if (categories) {
    const colours = categories.map(categoryColour);
    const entries = categories
      .slice(0, MOST_IN_LEGEND)
      .map(({ label }, at) => el("span", {}, swatch(colours[at] ?? ""), label));
    const more = categories.length - entries.length;
    return {
      ...palette(
        (at) => colours[at] ?? NO_VALUE,
        (at) => categories[at]?.label ?? "",
      ),
      legend: [...entries, more > 0 && el("span", {}, `and ${rounded(more)} more`), blank],
    };
  }
  const numbers = values.filter((value) => value !== null);
  const low = numbers.reduce((a, b) => Math.min(a, b), Infinity);
  const high = numbers.reduce((a, b) => Math.max(a, b), -Infinity);
  const share = (value: number) => Math.round((STEPS * (value - low)) / (high - low || 1)) / STEPS;
  const bar = swatch(
    `linear-gradient(to right, ${[0, 0.25, 0.5, 0.75, 1].map(ramp).join()})`,
    "ramp",
  );
  return {
    ...palette((value) => ramp(share(value)), rounded),
    legend: [numbers.length > 0 && el("span", {}, rounded(low), bar, rounded(high)), blank],
  };
}

function categoryColour({ label, rank }: { label: string; rank: number }): string {
  if (/^#([\da-f]{3}){1,2}$/i.test(label)) return label;
  if (label === "true" || label === "false") return ramp(label === "true" ? 0.85 : 0);
  return `rgb(${landscapeColour(label) ?? paleColour(rank + 1)})`;
}
