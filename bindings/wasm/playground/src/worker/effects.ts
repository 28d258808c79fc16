// Puts into words what an order would do, and what the rules say.

import type { Change, Entity, Message, Preview, Value } from "ordain";
import { counted, rounded, summed } from "../format.ts";
import { isSame } from "../project.ts";
import { type Game, target } from "./model.ts";
import { cut, shown } from "./shown.ts";

const MOST_EFFECTS = 12;
/** If one field changes for more entities than this, they are counted and not listed. */
const MOST_ALIKE = 3;

export interface Effect {
  text: string;
  amount?: string;
}

export function describeMessage(game: Game, message: Message): string {
  if (message.type === "log") return cut(message.text, 1000);
  if (message.type === "event")
    return cut(message.title) + (message.option ? ` → ${message.option}` : "");
  return cut(`${message.name}(${message.args.map((arg) => shown(game, arg)).join(", ")})`);
}

/** The changes of `actor` come first, and do not repeat its name. */
export function effectsOf(game: Game, preview: Preview, actor?: Entity | null): Effect[] {
  const { changes, omitted, messages } = preview;
  const groups = new Map<string, Change[]>([["", []]]);
  for (const change of changes.filter(({ action }) => action !== "resolve")) {
    const { action, entity, name } = change;
    const key = actor && isSame(entity, actor) ? "" : `${action} ${entity?.kind} ${name}`;
    groups.set(key, [...(groups.get(key) ?? []), change]);
  }
  const all = [
    ...Array.from(groups).flatMap(([key, own]) =>
      key && own.length > MOST_ALIKE
        ? many(own, omitted)
        : own.map((one) => effect(game, one, !key)),
    ),
    ...messages.map((message) => ({ text: `“${describeMessage(game, message)}”` })),
  ];
  if (all.length === 0) return [{ text: "Nothing changes" }];
  const more = all.length - MOST_EFFECTS;
  return more > 0 ? [...all.slice(0, MOST_EFFECTS), { text: `and ${rounded(more)} more` }] : all;
}

/** A preview lists only so many changes of one field, and counts the others as `omitted`. */
const MOST_LISTED = 1000;

function many(changes: Change[], omitted: number): Effect {
  const [{ action, entity, name }] = changes as [Change];
  const isCut = omitted > 0 && changes.length >= MOST_LISTED;
  const verbs = {
    set: `\`${name}\` changes`,
    spawn: "is new",
    destroy: "is gone",
    attach: `gets \`${name}\``,
    detach: `loses \`${name}\``,
    fire: `awaits \`${name}\``,
    resolve: `resolves \`${name}\``,
  };
  const amount = `${isCut ? "at least " : ""}${rounded(changes.length)}×`;
  return { text: `${entity?.kind ?? "The world"} ${verbs[action]}`, amount };
}

function effect(game: Game, change: Change, isActor: boolean): Effect {
  const { action, entity, key, name, before, after, display } = change;
  if (action === "spawn") return { text: `New ${entity?.kind}`, amount: cut(`${key ?? ""}`) };
  const subject = entity ? shown(game, entity) : "";
  if (action === "destroy") return { text: `${subject} is gone` };
  const who = entity && !isActor ? `${subject} ` : "";
  if (action === "set")
    return { text: who + name, amount: difference(game, change, before, after) };
  if (action !== "attach") return { text: cut(display) };
  return {
    text: `${who}gets \`${name}\``,
    amount: typeof after === "number" ? counted(after, "tick") : undefined,
  };
}

function difference(game: Game, { entity, name }: Change, before: Value, after: Value): string {
  const type = game.model.field(entity?.kind ?? null, name)?.type;
  const kind = type && target(type.element ?? type);
  // A change gives a link as its target's key, or else as its id.
  const text = (value: Value) => {
    const isId = kind && typeof value === "number" && game.model.kind(kind).key.length !== 1;
    return shown(game, isId ? { kind, id: value } : value);
  };
  if (!kind && typeof before === "number" && typeof after === "number")
    return summed([before, after]).steps[1] ?? "";
  if (!Array.isArray(before) || !Array.isArray(after)) return `→ ${text(after)}`;
  const [gained, lost] = [beyond(after, before), beyond(before, after)];
  const items = (own: Value[]) =>
    own.length > MOST_ALIKE ? counted(own.length, "item") : cut(own.map(text).join("; "));
  if (gained.length > 0 === lost.length > 0) return `→ ${items(after)}`;
  return gained.length > 0 ? `+ ${items(gained)}` : `− ${items(lost)}`;
}

/** Returns the elements of a list that remain when those of another are each taken out once. */
function beyond(list: Value[], other: Value[]): Value[] {
  const counts = new Map<Value, number>();
  for (const item of other) counts.set(item, (counts.get(item) ?? 0) + 1);
  return list.filter((item) => {
    const left = counts.get(item) ?? 0;
    counts.set(item, left - 1);
    return left <= 0;
  });
}
