import { type Diagnostic, type Message, type Rules, World } from "ordain";
import { type Action, MOST_TICKS, type Project } from "../project.ts";
import { describeMessage, describeOrder, give } from "./orders.ts";
import { attempt } from "./shown.ts";
import { Track } from "./track.ts";

const MOST_LOGGED = 100;

export interface LogLine {
  tick: number;
  text: string;
  source: Message["type"] | "you";
}

/** One run of a game, starting from its `setup`. */
export class Run {
  world: World;
  /** The world before the last tick. */
  previous?: World;
  readonly tracks: Track[];
  log: LogLine[] = [];
  /** The errors that ended the run. Empty while the run can continue. */
  errors: Diagnostic[] = [];
  /** The duration of a tick, as an exponential moving average. */
  milliseconds?: number;
  private readonly due: Action[];

  constructor(rules: Rules, { seed, charts, actions }: Project) {
    this.world = new World(rules, { seed });
    this.tracks = charts.map((formula) => new Track(formula));
    this.due = [...actions];
    this.settle();
  }

  get isOver(): boolean {
    return this.errors.length > 0 || this.world.ticks >= MOST_TICKS;
  }

  tick(): void {
    const before = this.world.clone();
    const start = performance.now();
    this.errors = attempt(() => this.world.tick()).errors ?? [];
    const time = performance.now() - start;
    this.milliseconds = 0.9 * (this.milliseconds ?? time) + 0.1 * time;
    if (this.errors.length > 0) {
      // Roll back the half-done tick, because its state is one that the rules could never produce.
      this.world.free();
      this.world = before;
      return;
    }
    this.previous?.free();
    this.previous = before;
    this.settle();
  }

  act(action: Action): void {
    this.due.push(action);
    this.settle();
  }

  free(): void {
    this.world.free();
    this.previous?.free();
  }

  private settle(): void {
    this.readMessages();
    const { world } = this;
    while (this.due[0] && this.due[0].tick <= world.ticks) {
      const order = this.due.shift() as Action;
      const [error] = attempt(() => give(world, order)).errors ?? [];
      const text = describeOrder(world, order) + (error ? ` (failed: ${error.message})` : "");
      this.log.push({ tick: world.ticks, text, source: "you" });
      this.readMessages();
    }
    for (const track of this.tracks) track.sample(world);
  }

  private readMessages(): void {
    const lines = this.world
      .takeMessages()
      .slice(-MOST_LOGGED)
      .map((own) => ({ tick: own.tick, text: describeMessage(this.world, own), source: own.type }));
    this.log = [...this.log, ...lines].slice(-MOST_LOGGED);
  }
}
