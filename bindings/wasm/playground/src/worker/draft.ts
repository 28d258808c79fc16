// Helps the player to fill in the arguments of an action, on the map or in a form.

import type { Entity, Offer, Value } from "ordain";
import type { Take } from "../history.ts";
import { isSame } from "../project.ts";
import { attempt } from "./attempt.ts";
import { type Route, routesOf } from "./board.ts";
import { type Game, isGround, type Type, target } from "./model.ts";
import { type Button, buttonOf } from "./offers.ts";
import { isEntity, shown } from "./shown.ts";

const MOST_OPTIONS = 500;

/** A parameter, and the ways to give it. */
export interface Blank {
  name: string;
  type: "number" | "text" | "choice";
  /** Whether the parameter takes a list of such values. */
  isList: boolean;
  options: { label: string; value: Value }[];
  /**
   * The entities on the map that it can be, by id, and those of them that the action is open for. A
   * `loc` can be any place.
   */
  targets?: "places" | { kind: string; all: number[]; open: number[] };
}

/** What an order would come to. */
export interface Trial {
  button: Button;
  /** The routes on the map that the entity would have afterwards. */
  routes: Route[];
}

/** Describes each parameter of an order in which those that are still to be given are null. */
export function blanksOf(game: Game, order: Take): Blank[] {
  const { world, model } = game;
  const offers = world.offers(order.entity).filter(({ action }) => action === order.take);
  return (model.action(order.take)?.parameters ?? []).map(({ name, type, isListed }, at) => {
    const fits = (arg: Value, other: number) =>
      other === at || arg === null || [null, arg].some((own) => isSame(own, order.args[other]));
    const fitting = offers.filter(({ args }) => args.every(fits));
    const single = isListed ? type : (type.element ?? type);
    const values = isListed ? distinct(fitting, at) : everyValue(game, single);
    const isTyped = single.class === "number" || single.class === "text";
    const isMapped = model.isOnMap(type);
    const kind = target(type);
    // A tile is only ever picked on the map. Other things may share a tile, so they are listed too.
    const isTile = kind !== undefined && isGround(model.kind(kind));
    const listed = isTile ? [] : values.slice(0, MOST_OPTIONS);
    const blank: Blank = {
      name,
      type: !isListed && isTyped ? (single.class as "number" | "text") : "choice",
      isList: single !== type,
      options: listed.map((value) => ({ label: shown(game, value), value })),
    };
    if (!isMapped) return blank;
    if (!kind) return { ...blank, targets: "places" };
    // Whether a target is open is only known once the other arguments are.
    const isLast = order.args.every((arg, other) => other === at || arg !== null);
    const open = () =>
      isListed
        ? distinct(
            fitting.filter((own) => own.open),
            at,
          )
        : openTargets(game, order, at, kind);
    const ids = (own: Value[]) => own.filter(isEntity).map(({ id }) => id);
    return {
      ...blank,
      targets: { kind, all: ids(values), open: ids((isLast && open()) || values) },
    };
  });
}

function distinct(offers: Offer[], at: number): Value[] {
  const values = offers.map(({ args }) => args[at] ?? null);
  return [...new Map(values.map((value) => [JSON.stringify(value), value])).values()];
}

function everyValue({ world, model }: Game, type: Type): Value[] {
  const kind = target(type);
  if (kind) return world.entities(kind);
  if (type.class === "bool") return [false, true];
  const members = model.schema.enums.find(({ name }) => name === type.of)?.members ?? [];
  return members.map(({ name }) => name);
}

/** Asks for all targets in one query. It gives undefined if that takes too much work. */
function openTargets({ world }: Game, { take, entity, args }: Take, at: number, kind: string) {
  const names = args.map((_, other) => (other === at ? "given_target" : `given_${other}`));
  const inputs = args.flatMap((arg, other) => (other === at ? [] : [[names[other], arg]]));
  const call = `${take}(${names.join(", ")})${entity ? ", given_actor" : ""}`;
  const all = Object.fromEntries(entity ? [...inputs, ["given_actor", entity]] : inputs);
  const formula = `${kind} as given_target where can(${call})`;
  return attempt(() => world.evaluate(formula, all) as Entity[]).value;
}

export function trialOf(game: Game, order: Take): Trial {
  const { take, entity, args } = order;
  const { value: offer, errors } = attempt(() => game.world.offer(entity, take, args));
  if (!offer) {
    const reasons = errors?.map(({ message }) => message) ?? ["This is not offered"];
    const button = { title: take, order, reasons, isDraft: false, facts: "", effects: [] };
    return { button, routes: [] };
  }
  const button = buttonOf(game, entity, offer);
  if (!entity || button.reasons.length > 0) return { button, routes: [] };
  const world = game.world.clone();
  world.take(entity, take, args);
  const routes = world.contains(entity) ? routesOf({ world, model: game.model }, entity) : [];
  world.free();
  return { button, routes };
}
