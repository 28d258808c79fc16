// A stat's brief tooltip: its lines by title, as a player of the game would see them.

import type { Tooltip } from "ordain";
import { effect } from "./buttons.ts";
import { byId, fill } from "./dom.ts";
import { runningTotals, summed } from "./format.ts";

const MARGIN = 8;

let anchor: Element | undefined;

export async function showTooltip(
  element: Element,
  stat: string,
  asked: Promise<Tooltip | undefined>,
) {
  hideTooltip();
  anchor = element;
  for (const type of ["pointerleave", "blur", "click"])
    element.addEventListener(type, hideTooltip, { once: true });
  const tooltip = await asked;
  if (anchor !== element || typeof tooltip?.value !== "number") return;
  const { lines } = tooltip;
  const { steps, result } = summed(
    runningTotals(lines[0] ? lines.map(({ change }) => change) : [0]),
  );
  const box = byId("tooltip");
  fill(
    box,
    effect({ text: stat, amount: result }),
    ...lines.map(({ title }, at) => effect({ text: title, amount: steps[at] })),
  );
  box.hidden = false;
  element.setAttribute("aria-describedby", box.id);
  const { right, top, bottom } = element.getBoundingClientRect();
  const { offsetWidth: width, offsetHeight: height } = box;
  const fitsBelow = bottom + height + 2 * MARGIN < innerHeight;
  box.style.left = `${Math.max(MARGIN, Math.min(right, innerWidth - MARGIN) - width)}px`;
  box.style.top = `${Math.max(MARGIN, fitsBelow ? bottom + MARGIN : top - MARGIN - height)}px`;
}

export function hideTooltip(): void {
  anchor?.removeAttribute("aria-describedby");
  anchor = undefined;
  byId("tooltip").hidden = true;
}
