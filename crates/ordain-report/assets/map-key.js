// The keys under a map: a colour bar for numbers, a list for groups, and one for each kind of piece.

import { element, exact } from "./dom.js";
import { outlineOf } from "./map-pieces.js";

/** @import {MapData} from "./map-data.js" */

const GROUPS_IN_KEY = 12;

/** @param {MapData} data @param {string[]} labels */
export function colourBar({ ramp }, [low = "", high = ""]) {
  const bar = element("i", "");
  const stops = ramp.filter((_, at) => at % 15 === 0).map((colour) => `rgb(${colour})`);
  bar.style.background = `linear-gradient(90deg, ${stops})`;
  return element("p", "key", element("span", "", low), bar, element("span", "", high));
}

/**
 * Lists the groups that occur most often, each with its count.
 * @param {Iterable<number>} groups @param {string} noun What is counted, or nothing.
 * @param {(group: number) => string} nameOf @param {(group: number) => string} colourOf
 */
export function groupList(groups, noun, nameOf, colourOf) {
  /** @type {Map<number, number>} */
  const sizes = new Map();
  for (const group of groups) if (group) sizes.set(group, (sizes.get(group) ?? 0) + 1);
  const largest = [...sizes].sort((a, b) => b[1] - a[1] || a[0] - b[0]).slice(0, GROUPS_IN_KEY);
  const entries = largest.map(([group, size]) => {
    const name = element("span", "name", nameOf(group));
    const count = `${exact(size)} ${noun}${noun && size > 1 ? "s" : ""}`;
    const entry = element("li", "", name, element("span", "change", count));
    entry.style.setProperty("--colour", colourOf(group));
    entry.dataset.group = String(group);
    return entry;
  });
  const more = sizes.size - entries.length;
  if (more > 0) entries.push(element("li", "more", `and ${exact(more)} more`));
  return element("ul", "legend", ...entries);
}

/**
 * Builds the key of one kind of piece: a box that shows or hides it, and a place for its groups.
 * @param {string} name @param {number} kind
 */
export function pieceKey(name, kind) {
  const namespace = "http://www.w3.org/2000/svg";
  const icon = document.createElementNS(namespace, "svg");
  icon.setAttribute("viewBox", "-1.4 -1.4 2.8 2.8");
  icon.appendChild(document.createElementNS(namespace, "path")).setAttribute("d", outlineOf(kind));
  const box = Object.assign(element("input", ""), { type: "checkbox", checked: true });
  const [count, groups] = [element("span", "change"), element("div", "")];
  const label = element("label", "", box, icon, element("b", "", name), count);
  return { root: element("div", "", label, groups), box, count, groups };
}
