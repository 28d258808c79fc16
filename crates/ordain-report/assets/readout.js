// The box that gives the values at a point of a chart or a map. It floats beside the point, but on
// a narrow or a touch screen the style sheet docks it below the picture, and shows its buttons.

import { button, clamp, element } from "./dom.js";

/** Pixels between a floating box and its point, or the edge of the window. */
export const GAP = 12;

/**
 * Moves a floating box to a place in the window, or as near to it as keeps the box in view.
 * @param {HTMLElement} box @param {number} left @param {number} top
 */
export function float(box, left, top) {
  const { clientWidth, clientHeight } = document.documentElement;
  box.style.left = `${scrollX + clamp(left, GAP, clientWidth - GAP - box.offsetWidth)}px`;
  box.style.top = `${scrollY + clamp(top, GAP, clientHeight - GAP - box.offsetHeight)}px`;
}

/** @param {string} name @param {string} value @param {string} className */
export function valueRow(name, value, className) {
  return element("p", className, element("span", "name", name), element("b", "", value));
}

export class Readout {
  #values = element("div", "values");
  #box;

  /**
   * @param {Element} after The element under which the box is docked.
   * @param {Element} scope A click or the focus outside this and the box calls `close`.
   * @param {() => void} close
   * @param {HTMLElement[]} buttons Any buttons besides the one that closes.
   */
  constructor(after, scope, close, buttons = []) {
    const tools = element("div", "tools", ...buttons, button("×", "Close", close));
    this.#box = element("div", "tip readout", tools, this.#values);
    this.#box.hidden = true;
    this.#values.ariaLive = "polite";
    after.after(this.#box);

    /** @param {Event} event */
    const closeIfOutside = (event) => {
      const path = event.composedPath();
      if (!this.#box.hidden && !path.includes(scope) && !path.includes(this.#box)) close();
    };
    document.addEventListener("click", closeIfOutside);
    // Closing at the start of a tap would move what is being tapped, so only Tab's focus counts.
    document.addEventListener("keyup", (event) => event.key === "Tab" && closeIfOutside(event));
    document.addEventListener("keydown", (event) => event.key === "Escape" && close());
  }

  /**
   * Shows rows of values beside a point of the window, on the side that has more room.
   * @param {string} heading @param {Node[]} rows
   * @param {DOMRect} picture @param {number} x @param {number} y
   */
  show(heading, rows, picture, x, y) {
    const box = this.#box;
    this.#values.replaceChildren(element("span", "heading", heading), ...rows);
    box.hidden = false;
    const isOnRight = x > picture.left + picture.width / 2;
    float(box, isOnRight ? x - GAP - box.offsetWidth : x + GAP, y);
  }

  /** Scrolls the page, if that is needed to see the start of a docked box. */
  reveal() {
    (this.#values.children[1] ?? this.#values).scrollIntoView({ block: "nearest" });
  }

  hide() {
    this.#box.hidden = true;
  }
}
