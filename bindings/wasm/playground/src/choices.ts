// Draws the events that wait for the player's choice, with what each option would do.

import { effect } from "./buttons.ts";
import { button, byId, el, patch } from "./dom.ts";
import { counted } from "./format.ts";
import type { Order } from "./history.ts";
import type { Snapshot } from "./worker/session.ts";

export function drawChoices(snapshot: Snapshot | undefined, give: (order: Order) => void): void {
  const { decisions = [], waiting = 0 } = snapshot ?? {};
  const cards = decisions.map(({ title, options }) => {
    const buttons = options.map(({ text, order, effects }) =>
      button(
        { className: "offer", ariaDisabled: `${!order}`, onclick: () => order && give(order) },
        el("b", {}, text),
        ...effects.map(effect),
      ),
    );
    return el("div", { className: "card choice" }, el("h2", {}, title), el("div", {}, ...buttons));
  });
  const isNew = cards.length > byId("choices").querySelectorAll(".choice").length;
  const more = waiting - decisions.length;
  patch(
    byId("choices"),
    ...cards,
    more > 0 && el("p", { className: "note" }, `and ${counted(more, "more choice")}`),
  );
  if (isNew) byId("choices").scrollIntoView({ block: "nearest" });
}
