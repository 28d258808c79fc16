import type { Entity, Value } from "ordain";
import { attempt } from "./attempt.ts";
import type { Game } from "./model.ts";
import { isEntity, shown } from "./shown.ts";

/** The most series in one chart, which is the number of chart colours. */
const MOST_SERIES = 8;

export interface Chart {
  formula: string;
  /** Each series has a sample for every tick from 0, which is null where it had no value. */
  series: { label: string; entity?: Entity; samples: (number | null)[] }[];
  /** A note for the user on which values are not charted, and why. */
  note: string;
}

/** Records a formula's value at each tick, for a chart. Each element of a list gets a series. */
export class Track {
  private readonly series = new Map<string, Chart["series"][number]>();
  private note = "";
  private isBroken = false;

  constructor(private readonly formula: string) {}

  get chart(): Chart {
    return { formula: this.formula, series: [...this.series.values()], note: this.note };
  }

  /** Records the formula's current value. A second sample in the same tick replaces the first. */
  sample(game: Game): void {
    const tick = game.world.ticks;
    for (const { samples } of this.series.values()) samples[tick] = null;
    if (this.isBroken) return;
    const { errors } = attempt(() => this.record(game, tick));
    const error = errors?.find(({ severity }) => severity === "error");
    if (!error) return;
    this.note = error.message;
    this.isBroken = error.code !== "fault";
  }

  /** Forgets that the formula has an error, as the rules have changed. */
  retry(): void {
    if (this.isBroken) this.note = "";
    this.isBroken = false;
  }

  private record(game: Game, tick: number): void {
    const { world } = game;
    const value = world.evaluate(this.formula);
    const isList = Array.isArray(value);
    const items: Value[] = isList ? value : [value];
    const elements = isList ? world.elementsOf(this.formula) : undefined;
    for (const [at, item] of items.entries()) {
      if (typeof item !== "number" && typeof item !== "boolean") {
        this.note = "only numbers, conditions and lists of them can be charted";
        return;
      }
      const element = elements?.[at];
      const isNamed = isEntity(element) || typeof element === "string";
      const key = JSON.stringify(isNamed ? element : at);
      if (!this.series.has(key) && this.series.size < MOST_SERIES) {
        const label = isNamed ? shown(game, element) : isList ? `[${at}]` : "";
        const entity = isEntity(element) ? element : undefined;
        this.series.set(key, { label, entity, samples: Array(tick).fill(null) });
      }
      const series = this.series.get(key);
      if (series) series.samples[tick] = Number(item);
      else this.note = `only the first ${MOST_SERIES} are charted`;
    }
  }
}
