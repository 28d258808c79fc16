import { type Diagnostic, type Message, World } from "ordain";
import { type Action, isRevision, type Order, sourceBefore } from "../history.ts";
import { isSame, MOST_TICKS, type Project } from "../project.ts";
import { attempt } from "./attempt.ts";
import { Claims } from "./claims.ts";
import { compile } from "./compile.ts";
import { describeMessage } from "./effects.ts";
import { type Game, Model } from "./model.ts";
import { describeOrder, give } from "./orders.ts";
import { Track } from "./track.ts";

const MOST_LOGGED = 100;

export interface LogLine {
  tick: number;
  text: string;
  source: Message["type"] | "you";
}

/** An action, and its place among the project's actions. */
export interface Placed {
  at: number;
  action: Action;
}

/** One run of a game, starting from its `setup`. */
export class Run implements Game {
  world: World;
  /** The rules that are in force at this tick. */
  model: Model;
  /** The world before the last tick, unless the rules have changed since. */
  previous?: World;
  readonly claims = new Claims();
  readonly tracks: Track[];
  log: LogLine[] = [];
  /** The errors that ended the run. Empty while the run can continue. */
  errors: Diagnostic[] = [];
  /** What was cut or dropped when the world was started, or in an edit since the last tick. */
  warnings: Diagnostic[];
  /** The duration of a tick, as an exponential moving average. */
  milliseconds?: number;
  /** The places of the recorded orders that could not be given. */
  readonly misfits: number[] = [];
  /** The orders from an older link that have been given names since this was last emptied. */
  readonly renamed: Placed[] = [];
  private readonly done: Action[] = [];
  private due: Action[];
  /**
   * The world as it was before an edit, until the game goes on. Each further keystroke starts from
   * it, so a field that is briefly misspelt keeps its values.
   */
  private handover?: Uint8Array;

  /** `latest` holds the project's own rules, and belongs to the run once that has started. */
  constructor(
    public project: Project,
    private latest: Model,
  ) {
    this.due = [...project.actions];
    this.model = this.nextRules();
    this.world = new World(this.model.rules, { seed: project.seed });
    this.warnings = this.world.warnings;
    this.tracks = project.charts.map((formula) => new Track(formula));
    this.settle();
  }

  get isOver(): boolean {
    return this.errors.length > 0 || this.world.ticks >= MOST_TICKS;
  }

  /**
   * Goes on under edited rules, if the project differs from this run's only by an edit at the current
   * tick. Returns whether it does.
   */
  revise(project: Project, latest: Model): boolean {
    const { seed, charts, actions } = project;
    const { done, world } = this;
    const at = this.handover ? done.length - 1 : done.length;
    const mark = actions[at];
    const before = this.handover ? done.slice(at) : this.due;
    const isEdit =
      isRevision(mark) &&
      mark.tick === world.ticks &&
      mark.tick <= project.tick &&
      isSame(mark.until, sourceBefore(before, this.project)) &&
      isSame([seed, charts], [this.project.seed, this.project.charts]) &&
      isSame(actions.slice(0, at), done.slice(0, at));
    if (!isEdit) return false;
    if (this.latest !== this.model) this.latest.rules.free();
    Object.assign(this, { project, latest, due: actions.slice(at), errors: [] });
    done.length = at;
    this.settle();
    return true;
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
    this.handover = undefined;
    if (this.done.some(isRevision)) this.warnings = [];
    this.settle();
  }

  /** Gives a new order at the current tick. Returns what to record, or why it cannot be given. */
  act(order: Order): Placed | string {
    const { value: action, errors } = attempt(() => this.give(order));
    if (errors) return errors[0]?.message ?? "";
    this.done.push(action);
    this.settle();
    return { at: this.done.length - 1, action };
  }

  free(): void {
    this.world.free();
    this.previous?.free();
    this.model.rules.free();
    this.latest.rules.free();
  }

  /** Catches up with the actions that are due, and with what the rules have said. */
  private settle(): void {
    this.readMessages();
    while (this.errors.length === 0 && this.due[0] && this.due[0].tick <= this.world.ticks) {
      const action = this.due.shift() as Action;
      if (isRevision(action)) this.errors = attempt(() => this.changeRules()).errors ?? [];
      this.done.push(isRevision(action) ? action : this.replay(action));
    }
    this.claims.renew(this);
    for (const track of this.tracks) track.sample(this);
  }

  private give(given: Order): Action {
    const tick = this.world.ticks;
    const { order, text } = give(this, this.claims, given);
    this.handover = undefined;
    this.log.push({ tick, text, source: "you" });
    this.readMessages();
    return { ...order, tick };
  }

  /** Returns the order as it is to be recorded from now on. */
  private replay(recorded: Action & Order): Action {
    const at = this.done.length;
    this.claims.renew(this);
    const { value: action, errors } = attempt(() => this.give(recorded));
    if (errors) {
      if ("isOptional" in recorded) return recorded;
      const text = `${describeOrder(recorded)} (failed: ${errors[0]?.message})`;
      this.log.push({ tick: this.world.ticks, text, source: "you" });
      this.misfits.push(at);
      return recorded;
    }
    const isNameless = "id" in recorded || ("claim" in recorded && !recorded.claim?.label);
    if (isNameless) this.renamed.push({ at, action });
    return isNameless ? action : recorded;
  }

  private nextRules(): Model {
    const source = this.due.find(isRevision)?.until;
    return source ? new Model(compile(source)) : this.latest;
  }

  /** Carries the world over to the next rules, as a saved game is carried over to a patch. */
  private changeRules(): void {
    if (!this.handover)
      this.log.push({ tick: this.world.ticks, text: "You change the rules", source: "you" });
    this.handover ??= this.world.save();
    const model = this.nextRules();
    const world = new World(model.rules, { save: this.handover, dropUnknown: true });
    for (const old of [this.world, this.previous, this.model.rules]) old?.free();
    Object.assign(this, { model, world, warnings: world.warnings, previous: undefined });
    for (const track of this.tracks) track.retry();
  }

  private readMessages(): void {
    const lines = this.world
      .takeMessages()
      .slice(-MOST_LOGGED)
      .map((own) => ({ tick: own.tick, text: describeMessage(this, own), source: own.type }));
    this.log = [...this.log, ...lines].slice(-MOST_LOGGED);
  }
}
