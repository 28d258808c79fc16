// Gives the player's orders, and says what they were.

import type { Entity, Taken, Value } from "ordain";
import type { Choose, Claim, Order, Take } from "../history.ts";
import { isSame } from "../project.ts";
import { Refusal } from "./attempt.ts";
import type { Claims } from "./claims.ts";
import type { Game } from "./model.ts";
import { describe, entityOf, nameOf, withEntities, withNames } from "./names.ts";
import { cut, isEntity } from "./shown.ts";

export interface Given {
  /** The order with the names of its entities, as it is to be recorded. */
  order: Order;
  text: string;
}

/** Gives an order. If it does not fit the world, this throws and changes nothing. */
export function give(game: Game, claims: Claims, order: Order): Given {
  if (!isOrder(order)) throw new Refusal("it makes no sense");
  if ("claim" in order) return claim(game, claims, order);
  if ("take" in order) return take(game, order);
  if ("event" in order) return choose(game, order);
  game.world.apply(order.script);
  return { order, text: cut(order.script) };
}

/** Describes an order without the world, which it may not fit. */
export function describeOrder(order: Order): string {
  if (!isOrder(order)) return "An order";
  if ("script" in order) return cut(order.script);
  if ("claim" in order)
    return cut(`You ${order.isClaimed ? "take over" : "hand back"} ${describe(order.claim)}`);
  if ("take" in order) return cut(`${describe(order.entity)}: ${order.take}`);
  const subject = "entity" in order ? ` for ${describe(order.entity)}` : "";
  return cut(`You choose ${order.option} in ${order.event}${subject}`);
}

function claim(game: Game, claims: Claims, given: Claim): Given {
  const { isClaimed, isWhole = false, flag } = given;
  const entity = entityOf(game, given.claim);
  if (entity && flag) game.world.set(entity, flag, isClaimed);
  claims.set(game, entity, isClaimed, isWhole);
  const order = { ...given, claim: nameOf(game, entity) };
  return { order, text: describeOrder(order) };
}

function take(game: Game, given: Take): Given {
  const { world } = game;
  const [entity, args] = [entityOf(game, given.entity), withEntities(game, given.args)];
  // The action may destroy what it names.
  const order = { ...given, entity: nameOf(game, entity), args: withNames(game, args) };
  const title = world.offer(entity, given.take, args)?.title;
  const taken = world.take(entity, given.take, args);
  if (!taken.done) throw new Refusal(whyNot(taken));
  return { order, text: cut(`${describe(order.entity)}: ${title}`) };
}

export function whyNot({ reasons, fault }: Taken): string {
  return reasons.join("; ") || fault?.split("\n")[0] || "it is not offered";
}

function choose(game: Game, given: Choose): Given {
  const { event, option } = given;
  const waiting = game.world.choices.filter((choice) => choice.event === event);
  const of = (entity: Entity | null) => waiting.filter((own) => isSame(own.entity, entity));
  const choice =
    "id" in given
      ? waiting.find(({ id }) => id === given.id)
      : of(entityOf(game, given.entity))[given.place];
  if (!choice) throw new Refusal("that event is not waiting");
  const place = of(choice.entity).indexOf(choice);
  const order = { event, option, entity: nameOf(game, choice.entity), place };
  game.world.choose(event, choice.id, option);
  const text = choice.options.find(({ name }) => name === option)?.text;
  return { order, text: cut(`${choice.title}: ${text}`) };
}

/** An order from a link may have any shape. */
function isOrder(order: Order): boolean {
  const isText = (text: unknown) => typeof text === "string";
  const isArgument = (value: unknown): boolean => {
    if (Array.isArray(value)) return value.every(isArgument);
    return !isEntity(value as Value) || isName(value);
  };
  const isName = (value: unknown): boolean => {
    const { kind, id, key = [], parent = null, label = "" } = Object(value);
    const isWhole = () => Array.isArray(key) && isArgument(key) && isName(parent) && isText(label);
    return value === null || (isText(kind) && Number.isInteger(id) && isWhole());
  };
  if ("claim" in order) return isName(order.claim) && typeof order.isClaimed === "boolean";
  if ("take" in order)
    return (
      isText(order.take) &&
      isName(order.entity) &&
      Array.isArray(order.args) &&
      isArgument(order.args)
    );
  if (!("event" in order)) return isText(order.script);
  const isPlaced = "id" in order || (isName(order.entity) && Number.isInteger(order.place));
  return isText(order.event) && isText(order.option) && isPlaced;
}
