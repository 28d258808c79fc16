// Says which part of a table or a drawing is in view, when its box cannot show all of it.

import { button, element, exact } from "./dom.js";

/** A table of up to this many rows is shown whole if it is narrow enough, and scrolls with the page. */
const MOST_ROWS_UNBOXED = 60;

/**
 * Words the range of rows or columns that lie between two edges, unless that is all of them.
 * @param {string} noun @param {Element[]} items @param {(box: DOMRect) => number} middleOf
 * @param {number} low @param {number} high
 */
function inView(noun, items, middleOf, low, high) {
  const middles = items.map((item) => middleOf(item.getBoundingClientRect()));
  const first = middles.filter((middle) => middle < low).length + 1;
  const last = Math.max(first, middles.filter((middle) => middle <= high).length);
  const range =
    first === last ? `${noun} ${exact(first)}` : `${noun}s ${exact(first)}–${exact(last)}`;
  return first === 1 && last >= items.length ? "" : `${range} of ${exact(items.length)}`;
}

/** @param {HTMLElement} box @param {Element} extent */
function attachScroll(box, extent) {
  const rows = [...box.querySelectorAll("tbody tr")];
  const [rowName, ...columns] = rows[0]?.children ?? [];
  const drawing = box.querySelector(".drawing");
  const status = element("span", "");
  const fit = button("Fit to the screen", "Fit to the screen", () => {
    fit.ariaPressed = String(drawing?.classList.toggle("fitted"));
    box.scrollIntoView({ block: "nearest" });
    update();
  });
  fit.ariaPressed = "false";
  extent.replaceChildren(status, ...(drawing ? [fit] : []));

  function update() {
    const isWide = (box.firstElementChild?.scrollWidth ?? 0) > box.clientWidth + 1;
    box.classList.toggle("unboxed", !isWide && rows.length <= MOST_ROWS_UNBOXED);
    const isTall = box.scrollHeight > box.clientHeight + 1;
    const { left, top, right, bottom } = box.getBoundingClientRect();
    // The names of the rows and columns stay in place, and cover what scrolls beneath them.
    const names = rowName?.getBoundingClientRect().width ?? 0;
    const header = box.querySelector("thead")?.getBoundingClientRect().height ?? 0;
    box.style.scrollPadding = `${header}px 0 0 ${names}px`;
    const parts = [
      isTall && inView("row", rows, (it) => it.top + it.height / 2, top + header, bottom),
      isWide && inView("column", columns, (it) => it.left + it.width / 2, left + names, right),
    ];
    const shown = parts.filter(Boolean).join(", ");
    const scrolls = isWide || isTall;
    status.textContent = scrolls ? `${shown && `Showing ${shown}. `}Scroll for more.` : "";
    fit.hidden = !scrolls && fit.ariaPressed === "false";
    box.classList.toggle("more-right", box.scrollLeft + box.clientWidth < box.scrollWidth - 1);
    box.classList.toggle("more-below", box.scrollTop + box.clientHeight < box.scrollHeight - 1);
    if (scrolls && !box.querySelector("[tabindex]")) box.tabIndex = 0;
    else box.removeAttribute("tabindex");
  }

  box.addEventListener("scroll", update);
  addEventListener("resize", update);
  update();
}

for (const box of document.querySelectorAll(".scroll")) {
  if (box instanceof HTMLElement && box.nextElementSibling)
    attachScroll(box, box.nextElementSibling);
}
