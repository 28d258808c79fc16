// What the player did in a game: orders, and changes of the rules along the way.

import type { Entity, Value } from "ordain";
import type { Source } from "./project.ts";

/**
 * An entity as an order names it. An edit of the rules can give its id to another entity, so it is
 * found by its key, or else by its id together with its parent. An order that the player has just
 * given, or that is from an older link, has only the id, and the worker adds the rest.
 */
export type Name = Entity & {
  readonly key?: Value[];
  readonly parent?: Name;
  /** What the log calls it, also once it cannot be found. */
  readonly label?: string;
};

export interface Claim {
  /** Null for the events of the whole world. */
  claim: Name | null;
  isClaimed: boolean;
  /** Whether the claim covers whatever has this entity as an ancestor, now or later. */
  isWhole?: boolean;
  /** The `bool` field that tells the rules that a person plays this entity. */
  flag?: string;
  /** An example or a reset gave this order, so nothing is said where it does not fit. */
  isOptional?: boolean;
}

export interface Take {
  take: string;
  entity: Name | null;
  args: readonly Value[];
}

/**
 * Decides an event. The page and older links give the event's running `id`, which the worker
 * replaces with its entity, and its `place` among that entity's waiting events of this name.
 */
export type Choose = { event: string; option: string } & (
  | { id: number }
  | { entity: Name | null; place: number }
);

export type Order = { script: string } | Claim | Choose | Take;

/** Marks an edit in mid-game, and holds the rules that were in force until then. */
export interface Revision {
  until: Source;
}

/** An order or an edit, with the tick after which it came. */
export type Action = (Order | Revision) & { tick: number };

export function isRevision(action: Action | undefined): action is Revision & { tick: number } {
  return action !== undefined && "until" in action;
}

/** Returns the rules that are in force before these actions, of which `last` follows them all. */
export function sourceBefore(actions: Action[], last: Source): Source {
  const { files, mods } = actions.find(isRevision)?.until ?? last;
  return { files, mods };
}

/** Returns the actions with a mark that the rules change at a tick. `last` holds the latest rules. */
export function withRevision(actions: Action[], tick: number, last: Source): Action[] {
  // At tick 0 an edit starts the game afresh, so that a change of `setup` or of the data shows.
  if (tick === 0) return withoutRevisions(actions);
  const past = actions.filter((action) => action.tick <= tick);
  const future = actions.slice(past.length);
  const orders = withoutRevisions(future);
  const previous = past.at(-1);
  if (isRevision(previous) && previous.tick === tick) return [...past, ...orders];
  return [...past, { tick, until: sourceBefore(future, last) }, ...orders];
}

export function withoutRevisions(actions: Action[]): Action[] {
  return actions.filter((action) => !isRevision(action));
}

/** Returns the claims that are in force after these actions, as orders of tick 0. */
export function standingClaims(actions: Action[]): (Claim & { tick: number })[] {
  const claims = actions.filter((action) => "claim" in action);
  const latest = new Map(claims.map((own) => [`${own.claim?.kind} ${own.claim?.id}`, own]));
  const standing = [...latest.values()].filter((own) => own.isClaimed);
  return standing.map((own) => ({ ...own, tick: 0, isOptional: true }));
}

/** Whether an action is an order that the player gave in this game. */
export function isOwnOrder(action: Action): boolean {
  return !isRevision(action) && !("isOptional" in action);
}
