// An entity's offers as buttons: with reasons if they are closed, and with previews if they are open.

import type { Entity, Offer, Value } from "ordain";
import type { Take } from "../history.ts";
import { attempt } from "./attempt.ts";
import { type Effect, effectsOf } from "./effects.ts";
import type { Game } from "./model.ts";
import { whyNot } from "./orders.ts";
import { cut, isEntity, shown } from "./shown.ts";

/** The most open offers of one action that get a button, and the most closed ones. */
const MOST_OFFERS = 60;

export interface Button {
  title: string;
  order: Take;
  /** Why the offer is closed. Empty if it is open. */
  reasons: string[];
  /** Whether the player has yet to give an argument. */
  isDraft: boolean;
  /** The numbers of the items among the arguments, such as a building's cost. */
  facts: string;
  effects: Effect[];
}

/** The offers of one action. */
export interface Group {
  action: string;
  open: Button[];
  closed: Button[];
  /** How many offers have no button. */
  omitted: number;
  /** The order with none of its arguments, if the player can choose among the offers in a draft. */
  draft?: Take;
  /** Whether one of its parameters is on the map. */
  isAimed: boolean;
}

export function groupsOf(game: Game, entity: Entity | null, offers: Offer[]): Group[] {
  const { model } = game;
  return model.actionsOn(entity?.kind ?? null).flatMap(({ name: action, parameters }) => {
    const own = offers.filter((offer) => offer.action === action);
    if (own.length === 0) return [];
    const buttons = (isOpen: boolean) =>
      own
        .filter((offer) => (offer.open || isDraft(game, offer)) === isOpen)
        .slice(0, MOST_OFFERS)
        .map((offer) => buttonOf(game, entity, offer));
    const [open, closed] = [buttons(true), buttons(false)];
    const omitted = own.length - open.length - closed.length;
    const isAimed = parameters.some(({ type }) => model.isOnMap(type));
    const isWhole = open.some((button) => !button.isDraft);
    const draft = { take: action, entity, args: parameters.map(() => null) };
    const hasDraft = omitted > 0 || (isAimed && isWhole);
    return [{ action, open, closed, omitted, isAimed, draft: hasDraft ? draft : undefined }];
  });
}

export function buttonOf(game: Game, entity: Entity | null, offer: Offer): Button {
  const { action, args, title } = offer;
  const button = {
    title: cut(title),
    order: { take: action, entity, args },
    reasons: [],
    isDraft: isDraft(game, offer),
    facts: cut(args.flatMap((arg) => factsOf(game, arg)).join(" · ")),
    effects: [],
  };
  if (button.isDraft) return button;
  const closed = (reasons: string[]) => ({ ...button, reasons: reasons.map((own) => cut(own)) });
  if (!offer.open) return closed(offer.reasons);
  const { value: preview, errors } = attempt(() => game.world.previewAction(entity, action, args));
  if (errors) return closed(errors.map(({ message }) => message));
  if (!preview.taken.done) return closed([whyNot(preview.taken)]);
  return { ...button, effects: effectsOf(game, preview, entity) };
}

function isDraft({ model }: Game, { action, args }: Offer): boolean {
  return !!model
    .action(action)
    ?.parameters.some(({ isListed }, at) => !isListed && args[at] === null);
}

function factsOf(game: Game, item: Value): string[] {
  if (!isEntity(item) || !game.model.kind(item.kind).isContent) return [];
  const { fields } = game.model.kind(item.kind);
  return fields
    .filter(({ type, role }) => type.class === "number" && role === "stored")
    .flatMap(({ columns }) => columns)
    .flatMap((name) => {
      const value = game.world.get(item, name);
      return value === 0 ? [] : `${name}\u00a0${shown(game, value)}`;
    });
}
