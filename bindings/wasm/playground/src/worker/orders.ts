// Applies, describes and previews the player's orders: scripts, claims and event choices.

import type { Change, Diagnostic, Entity, Message, World } from "ordain";
import { counted, rounded, signed } from "../format.ts";
import type { Order } from "../project.ts";
import { attempt, cut, shown } from "./shown.ts";

const MOST_EFFECTS = 12;
const MOST_CHOICES = 3;

export interface Effect {
  text: string;
  amount?: string;
}

export interface Decision {
  title: string;
  options: { text: string; order?: Order; effects: Effect[] }[];
}

export function give(world: World, order: Order): Diagnostic[] {
  if ("script" in order) return world.apply(order.script);
  if ("claim" in order) world.claim(order.claim, order.isClaimed);
  else world.choose(order.event, order.id, order.option);
  return [];
}

export function describeOrder(world: World, order: Order): string {
  if ("script" in order) return cut(String(order.script));
  if (!("claim" in order)) return cut(`You choose ${order.option} in ${order.event}`);
  const name = attempt(() => shown(world, order.claim)).value;
  return `You ${order.isClaimed ? "rule" : "leave"} ${name}`;
}

export function describeMessage(world: World, message: Message): string {
  if (message.type === "log") return cut(message.text, 1000);
  if (message.type === "event")
    return cut(message.title) + (message.option ? ` → ${message.option}` : "");
  return cut(`${message.name}(${message.args.map((arg) => shown(world, arg)).join(", ")})`);
}

/**
 * Returns the order that toggles the player's claim on an entity, or undefined if its kind has no
 * events with choices.
 */
export function claimOf(world: World, entity: Entity): Order | undefined {
  const [copy, hash] = [world.clone(), world.hash()];
  const order = [true, false]
    .map((isClaimed) => ({ claim: entity, isClaimed }))
    .find((own) => {
      give(copy, own);
      return copy.hash() !== hash;
    });
  copy.free();
  return order;
}

export function preview(world: World, order: Order): { effects: Effect[]; problems: Diagnostic[] } {
  let warnings: Diagnostic[] = [];
  const { changes, omitted, messages, faults } = world.preview((copy) => {
    warnings = give(copy, order);
  });
  const all = [
    ...changes.filter(({ action }) => action !== "resolve").map((change) => effect(world, change)),
    ...messages.map((message) => ({ text: `“${describeMessage(world, message)}”` })),
  ];
  const more = all.length + omitted - MOST_EFFECTS;
  const effects =
    more > 0 ? [...all.slice(0, MOST_EFFECTS), { text: `and ${rounded(more)} more` }] : all;
  return {
    effects: all.length > 0 ? effects : [{ text: "Nothing changes" }],
    problems: [...warnings, ...faults],
  };
}

function effect(world: World, { action, entity, name, before, after, rendered }: Change): Effect {
  const who = entity ? `${shown(world, entity)} ` : "";
  if (action === "set" && typeof before === "number" && typeof after === "number") {
    return { text: who + name, amount: signed(after - before) };
  }
  if (action !== "attach") return { text: cut(rendered) };
  return {
    text: `${who}gets \`${name}\``,
    amount: typeof after === "number" ? counted(after, "tick") : undefined,
  };
}

/** Returns the first few pending choices with each option's effects, and the total pending. */
export function decisions(world: World): { decisions: Decision[]; waiting: number } {
  const { choices } = world;
  const first = choices.slice(0, MOST_CHOICES).map(({ event, id, title, options }) => ({
    title: cut(title),
    options: options.map(({ name, text, isOpen, condition }) => {
      const order = { event, id, option: name };
      if (!isOpen)
        return { text: cut(text), effects: [{ text: `Needs \`${cut(condition?.text ?? "")}\`` }] };
      const { value, errors } = attempt(() => preview(world, order).effects);
      return {
        text: cut(text),
        order,
        effects: value ?? errors.map(({ message }) => ({ text: message })),
      };
    }),
  }));
  return { decisions: first, waiting: choices.length };
}
