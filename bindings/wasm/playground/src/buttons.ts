// The buttons that several parts of the page share.

import type { Entity } from "ordain";
import { button, el, prose } from "./dom.ts";
import type { Order, Take } from "./history.ts";
import { isSame } from "./project.ts";
import type { Effect } from "./worker/effects.ts";
import type { Button } from "./worker/offers.ts";
import type { View } from "./worker/session.ts";
import type { Cell, Link } from "./worker/shown.ts";

/** What the player can do by pressing something. */
export interface Hands {
  look(change: Partial<View>): void;
  /** Shows the card of an entity, or of the world. */
  choose(entity: Entity | null): void;
  give(order: Order): void;
  /** Asks for the arguments that an order lacks. */
  draft(order: Take): void;
  /** Shows a stat's tooltip, until the pointer or the focus leaves its element. */
  tip(element: Element, entity: Entity, stat: string): void;
}

export function effect({ text, amount }: Effect): HTMLElement {
  return el(
    "span",
    { className: "effect" },
    el("span", {}, ...prose(text)),
    amount && el("b", {}, amount),
  );
}

/** A closed offer stays focusable, so that its reasons can be reached by keyboard. */
export function offerButton(offer: Button, onclick: () => void, hint = ""): HTMLElement {
  const { title, reasons, facts, effects } = offer;
  const isOpen = reasons.length === 0;
  return button(
    { className: "offer", ariaDisabled: `${!isOpen}`, onclick: isOpen ? onclick : null },
    el("b", {}, title),
    (facts || hint) && el("small", {}, facts || hint),
    ...reasons.map((reason) => el("span", { className: "reason" }, reason)),
    ...effects.map(effect),
  );
}

export function chip({ entity, label }: Link, chosen: Entity | null | undefined, hands: Hands) {
  const ariaPressed = `${isSame(entity, chosen)}`;
  return button({ className: "chip", ariaPressed, onclick: () => hands.choose(entity) }, label);
}

/** A value that explains itself when it is pressed. */
export function valueButton(
  { text, exact }: Cell,
  { entity, field }: { entity: Entity | null; field: string },
  isStat: boolean,
  view: View,
  hands: Hands,
): HTMLElement {
  const subject = { type: "field", entity, field } as const;
  const tip =
    isStat && entity ? (event: Event) => hands.tip(event.target as Element, entity, field) : null;
  return button(
    {
      className: "value",
      title: tip || exact === undefined ? "" : `${exact}`,
      ariaPressed: `${isSame(subject, view.subject)}`,
      onclick: () => hands.look({ subject }),
      onpointerenter: tip,
      onfocus: tip,
    },
    text,
  );
}
