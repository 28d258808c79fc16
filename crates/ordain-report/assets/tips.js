// A browser shows a `title` only to a mouse. This turns each into a tooltip that touch and the
// keyboard reach too. A matrix, a legend or a drawing is one stop for Tab, and has arrow keys.

import { clamp, element, onKeys } from "./dom.js";
import { float, GAP } from "./readout.js";

/** Page Up and Page Down move this many times as far as the arrow keys. */
const LEAP = 10;

const tooltip = document.body.appendChild(element("div", "tip"));
Object.assign(tooltip, { id: "tooltip", role: "tooltip", hidden: true });

/** @type {Element | null} */
let described = null;

/**
 * Shows the tooltip of what `target` is part of, or hides the tooltip if it has none.
 * @param {EventTarget | null} target @param {MouseEvent} [pointer]
 */
function describe(target, pointer) {
  described?.removeAttribute("aria-describedby");
  described = target instanceof Element ? target.closest("[data-tip]") : null;
  tooltip.hidden = !described;
  if (!described) return;
  described.setAttribute("aria-describedby", tooltip.id);
  tooltip.textContent = described.getAttribute("data-tip");
  const box = described.getBoundingClientRect();
  const x = pointer?.clientX ?? box.left + box.width / 2;
  // A shape in a drawing may be far larger than the part that is pointed at.
  const isAtPointer = pointer && described instanceof SVGElement;
  const [top, bottom] = isAtPointer ? [pointer.clientY, pointer.clientY] : [box.top, box.bottom];
  const above = top - GAP - tooltip.offsetHeight;
  float(tooltip, x - tooltip.offsetWidth / 2, above < GAP ? bottom + GAP : above);
}

/**
 * Lets the arrow keys move the focus among items, which lie in rows of `columns`.
 * @param {Element} group @param {(HTMLElement | SVGElement)[]} items @param {number} columns
 */
function rove(group, items, columns) {
  let current = 0;
  /** @param {number} index */
  function focus(index) {
    items[index]?.focus({ preventScroll: true });
    items[index]?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }
  /** @param {number} by */
  const move = (by) => () => focus(current + by);
  /** @param {number} rows */
  const leap = (rows) => () => {
    const column = current % columns;
    focus(clamp(current + rows * columns, column, items.length - columns + column));
  };
  items.forEach((item, index) => {
    item.tabIndex = index === 0 ? 0 : -1;
  });
  group.addEventListener("focusin", ({ target }) => {
    items[current]?.setAttribute("tabindex", "-1");
    current = items.indexOf(/** @type {HTMLElement} */ (target));
    items[current]?.setAttribute("tabindex", "0");
  });
  onKeys(group, {
    ArrowLeft: move(-1),
    ArrowRight: move(1),
    ArrowUp: move(-columns),
    ArrowDown: move(columns),
    PageUp: leap(-LEAP),
    PageDown: leap(LEAP),
    Home: () => focus(0),
    End: () => focus(items.length - 1),
  });
}

for (const item of document.querySelectorAll("main [title]")) {
  item.setAttribute("data-tip", item.getAttribute("title") ?? "");
  item.removeAttribute("title");
}
for (const title of document.querySelectorAll(".drawing title")) {
  title.parentElement?.setAttribute("data-tip", title.textContent);
  title.parentElement?.setAttribute("aria-label", title.textContent);
  title.remove();
}
for (const headline of document.querySelectorAll(".headline"))
  headline.setAttribute("tabindex", "0");
for (const legend of document.querySelectorAll(".chart .legend")) {
  rove(legend, [...legend.querySelectorAll("li")], 1);
}
for (const matrix of document.querySelectorAll(".matrix")) {
  const cells = [...matrix.querySelectorAll("td")].filter((cell) => cell.closest("tbody"));
  rove(matrix, cells, matrix.querySelectorAll("thead th").length);
}
for (const drawing of document.querySelectorAll(".drawing")) {
  const shapes = [...drawing.querySelectorAll("[data-tip]")].filter(
    (it) => it instanceof SVGElement,
  );
  // Shapes that carry a figure, such as territories, come before the lines between them.
  /** @param {Element} shape */
  const rank = (shape) => Number(!shape.querySelector("text"));
  shapes.sort((a, b) => rank(a) - rank(b));
  rove(drawing, shapes, 1);
}

document.addEventListener("pointermove", (event) => describe(event.target, event));
document.addEventListener("click", (event) => event.detail > 0 && describe(event.target, event));
document.addEventListener("focusin", ({ target }) => {
  if (target instanceof Element && target.matches(":focus-visible")) describe(target);
});
document.addEventListener("focusout", () => describe(null));
document.addEventListener("keydown", (event) => event.key === "Escape" && describe(null));
document.addEventListener(
  "scroll",
  () => describe(described?.matches(":focus-visible") ? described : null),
  { capture: true },
);
