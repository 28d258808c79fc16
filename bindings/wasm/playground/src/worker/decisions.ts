// The events that wait for the player, with what each option would do.

import type { Order } from "../history.ts";
import { attempt } from "./attempt.ts";
import { type Effect, effectsOf } from "./effects.ts";
import type { Game } from "./model.ts";
import { cut } from "./shown.ts";

const MOST_CHOICES = 3;

export interface Decision {
  title: string;
  /** An option that is closed has no order. */
  options: { text: string; order?: Order; effects: Effect[] }[];
}

/** Returns the first few pending choices, and how many there are in all. */
export function decisions(game: Game): { decisions: Decision[]; waiting: number } {
  const { world } = game;
  const { choices } = world;
  const first = choices.slice(0, MOST_CHOICES).map(({ event, id, title, options }) => ({
    title: cut(title),
    options: options.map(({ name, text, isOpen, condition }) => {
      if (!isOpen)
        return { text: cut(text), effects: [{ text: `Needs \`${cut(condition?.text ?? "")}\`` }] };
      const { value, errors } = attempt(() =>
        world.preview((copy) => copy.choose(event, id, name)),
      );
      return {
        text: cut(text),
        order: { event, id, option: name },
        effects: errors ? errors.map(({ message }) => ({ text: message })) : effectsOf(game, value),
      };
    }),
  }));
  return { decisions: first, waiting: choices.length };
}
