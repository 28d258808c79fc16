// What the page shows of the chosen entity, or of the world itself.

import type { Diagnostic, Entity } from "ordain";
import { isSame } from "../project.ts";
import { attempt } from "./attempt.ts";
import { type Route, routesOf } from "./board.ts";
import { ancestors, type Claims, children } from "./claims.ts";
import type { Field, Game } from "./model.ts";
import { type Group, groupsOf } from "./offers.ts";
import { type Cell, cell, isEntity, type Link, linkTo, shown } from "./shown.ts";

const MOST_LINKS = 40;
const MOST_IN_A_FACT = 3;

export interface Links {
  links: Link[];
  omitted: number;
}

export interface Card {
  /** Null for the world. */
  entity: Entity | null;
  title: string;
  /** Its ancestors, the most distant first. */
  owners: Link[];
  /**
   * `own` if the player has taken it over, `inherited` if that is true of an ancestor, `foreign` if
   * it belongs to a rival of the player, and otherwise `free`.
   */
  standing: "own" | "inherited" | "foreign" | "free";
  /** Whether the player can take it over, or hand it back. */
  isPlayable: boolean;
  /** The fields that might tell the rules that a person plays it. */
  flags: { name: string; comment: string }[];
  groups: Group[];
  fields: {
    name: string;
    role: Field["role"];
    /** Stats and facts stand above the offers, as a player needs them to decide. */
    place: "stats" | "facts" | "rest";
    comment: string;
    value: Cell;
    links?: Links;
  }[];
  children: ({ kind: string } & Links)[];
  routes: Route[];
  errors: Diagnostic[];
}

export function cardOf(game: Game, claims: Claims, entity: Entity | null): Card {
  const { world, model } = game;
  const kind = entity && model.kind(entity.kind);
  const owners = entity ? ancestors(game, entity) : [];
  const { value: offers = [], errors = [] } = attempt(() =>
    kind?.isContent ? [] : world.offers(entity),
  );
  const fields = (kind?.fields ?? []).filter(
    ({ name }) => name !== kind?.parent && !kind?.key.includes(name),
  );
  const isFlag = ({ role, type, by }: Field) => role === "stored" && type.class === "bool" && !by;
  return {
    entity,
    title: entity ? shown(game, entity) : "The world",
    owners: owners.toReversed().map((own) => linkTo(game, own)),
    standing: standingOf(game, claims, entity, owners),
    isPlayable: model.isPlayable(entity?.kind ?? null) || claims.has(entity),
    flags: fields.filter(isFlag).map(({ name, comment }) => ({ name, comment })),
    groups: groupsOf(game, entity, offers),
    fields: entity ? fields.flatMap((field) => columnsOf(game, entity, field)) : [],
    children: entity ? childrenOf(game, entity) : [],
    routes: entity ? routesOf(game, entity) : [],
    errors,
  };
}

/** Returns what the player plays, each followed by those of its children that take actions. */
export function rosterOf(game: Game, claims: Claims): Link[] {
  const { model } = game;
  return claims.played(game).flatMap((entity) => {
    const kinds = model.childrenOf(entity.kind).filter(({ name }) => model.actionsOn(name)[0]);
    const members = kinds.flatMap((kind) => children(game, entity, kind).slice(0, MOST_LINKS));
    return [entity, ...members].map((own) => linkTo(game, own));
  });
}

function standingOf(game: Game, claims: Claims, entity: Entity | null, owners: Entity[]) {
  if (claims.has(entity)) return "own";
  if (owners.some((own) => claims.hasWhole(own))) return "inherited";
  const line = entity ? [entity, ...owners] : [];
  const isRival = (played: Entity) =>
    line.some((own) => own.kind === played.kind && !isSame(own, played));
  return claims.played(game).some(isRival) ? "foreign" : "free";
}

function linksTo(game: Game, entities: Entity[]): Links {
  const links = entities.slice(0, MOST_LINKS).map((own) => linkTo(game, own));
  return { links, omitted: entities.length - links.length };
}

function columnsOf(game: Game, entity: Entity, field: Field): Card["fields"] {
  const { columns, role, comment, type } = field;
  return columns.map((name) => {
    const { value } = attempt(() => game.world.get(entity, name));
    const entities = [value].flat().filter(isEntity);
    const links = entities.length > 0 ? linksTo(game, entities) : undefined;
    const isQueue = type.class === "list" && type.element?.class === "link";
    const isBrief = ["number", "link", "enum"].includes(type.class) || isQueue;
    const isFact = isBrief && columns.length === 1 && entities.length <= MOST_IN_A_FACT;
    const place = role === "stat" ? "stats" : isFact ? "facts" : "rest";
    return { name, role, place, comment, value: cell(game, value), links };
  });
}

function childrenOf(game: Game, entity: Entity): Card["children"] {
  return game.model
    .childrenOf(entity.kind)
    .map((kind) => ({ kind: kind.name, ...linksTo(game, children(game, entity, kind)) }))
    .filter(({ links }) => links.length > 0);
}
