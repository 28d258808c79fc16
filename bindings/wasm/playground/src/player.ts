// Keeps the worker's run in step with the project, one request at a time.

import type { Diagnostic } from "ordain";
import { Engine } from "./engine.ts";
import { type Action, type Order, withRevision } from "./history.ts";
import { BLANK, MOST_TICKS, type Project, type Source } from "./project.ts";
import type { Placed } from "./worker/run.ts";
import type { Session, Snapshot, View } from "./worker/session.ts";

const FRAME_MILLISECONDS = 50;
/** How long after a keystroke the rules are compiled. */
const TYPING_MILLISECONDS = 250;
/** How long edited rules wait for a busy worker before the worker is terminated. */
const PATIENCE_MILLISECONDS = 2000;

/** The requests that change nothing, and so need not wait for their turn. */
type Question = "tooltip" | "blanks" | "trial";

export class Player {
  project = BLANK;
  view: View = { table: { page: 0 } };
  /** The latest state of the world, under the last rules that compiled. */
  snapshot?: Snapshot;
  names: string[] = [];
  /** The checker's errors and warnings for the current files. */
  problems: Diagnostic[] = [];
  isCompiled = false;
  isPlaying = false;
  failure?: string;
  private isWorking = false;
  private questions = 0;
  /** Whether the rules have been edited since they last compiled. */
  private isUnproven = false;
  /** The names that the worker has found for an older link's orders, until the project changes. */
  private renamed: Placed[] = [];
  private typing?: ReturnType<typeof setTimeout>;
  private patience?: ReturnType<typeof setInterval>;
  private readonly engine = new Engine();
  private readonly pending = { clear: false, start: false, look: false, pause: false };
  private orders: Order[] = [];

  constructor(
    private readonly onUpdate: () => void,
    private readonly onRefusal: (reason: string) => void,
  ) {}

  get isTyping(): boolean {
    return this.typing !== undefined;
  }

  /** Whether the worker has yet to catch up with what the user has done. */
  get isBusy(): boolean {
    return this.isWorking || this.isTyping || this.questions > 0;
  }

  get canTick(): boolean {
    return this.isCompiled && this.snapshot?.isOver === false;
  }

  get isBehind(): boolean {
    return this.canTick && (this.snapshot?.tick ?? 0) < this.project.tick;
  }

  /** The project's actions, with all that is known of the entities in them. */
  get actions(): Action[] {
    const { actions } = this.project;
    const renamed = new Map(this.renamed.map(({ at, action }) => [at, action]));
    return renamed.size > 0 ? actions.map((own, at) => renamed.get(at) ?? own) : actions;
  }

  open(project: Project): void {
    Object.assign(this, { project, renamed: [], isPlaying: false, isUnproven: false });
    Object.assign(this, { snapshot: undefined, problems: [], isCompiled: false });
    this.view = { table: { page: 0 } };
    Object.assign(this.pending, { clear: true, pause: false });
    this.restart();
  }

  /** Updates the project, and replays the game from its start up to the project's tick. */
  change(change: Partial<Project>): void {
    this.update(change);
    this.restart();
  }

  /** Changes the rules, for the whole game or from this tick on, as the project says. */
  edit(source: Partial<Source>, isTyped = false): void {
    const { keepsPast } = this.project;
    const { project, snapshot } = this;
    // A run that a limit has stopped is short of the project's tick, and goes on from where it is.
    const tick = snapshot?.isOver ? Math.min(snapshot.tick, project.tick) : project.tick;
    // Rules that never compiled were never in force, so they get no place in the history.
    const isMarked = keepsPast && !this.isUnproven;
    const actions = isMarked ? withRevision(this.actions, tick, project) : this.actions;
    this.update({ ...source, actions });
    this.isUnproven = true;
    this.isPlaying &&= !keepsPast;
    this.pending.start = true;
    clearTimeout(this.typing);
    this.typing = setTimeout(() => this.restart(), isTyped ? TYPING_MILLISECONDS : 0);
    this.onUpdate();
  }

  look(change: Partial<View>): void {
    this.view = { ...this.view, ...change };
    this.wake();
  }

  colour(colour: string): void {
    this.update({ colour });
    this.wake();
  }

  /** Goes on to a later tick. */
  seek(tick: number): void {
    this.isPlaying = false;
    this.update({ tick: Math.min(tick, MOST_TICKS) });
    this.wake();
  }

  play(): void {
    this.isPlaying = true;
    this.wake();
  }

  /** Stops playing or replaying. The orders of later ticks are kept, and given when their tick comes. */
  pause(): void {
    this.isPlaying = false;
    this.pending.pause = true;
    this.wake();
  }

  /** Gives an order at the tick that is shown, and stops there. */
  act(order: Order): void {
    // The order was read off a world that is about to be replaced.
    if (this.pending.start) return;
    if (this.isCompiled) {
      this.orders.push(order);
      this.pause();
    } else {
      this.onRefusal("the rules have errors");
    }
  }

  async ask<Name extends Question>(method: Name, ...args: Parameters<Session[Name]>) {
    this.questions++;
    this.onUpdate();
    // A failure of the engine is reported by the next turn.
    const answer = await this.engine.call(method, ...args).catch(() => undefined);
    this.questions--;
    // The asker draws the answer first, so that the page is never idle without it.
    setTimeout(this.onUpdate);
    return answer;
  }

  private update(change: Partial<Project>): void {
    this.project = { ...this.project, actions: this.actions, ...change };
    this.renamed = [];
  }

  private restart(): void {
    clearTimeout(this.typing);
    this.typing = undefined;
    this.pending.start = true;
    this.orders = [];
    this.patience ??= setInterval(() => this.engine.abandon(), PATIENCE_MILLISECONDS);
    this.wake();
  }

  private async wake(): Promise<void> {
    this.pending.look = true;
    if (this.isWorking) return;
    this.isWorking = true;
    this.onUpdate();
    while (this.pending.look || this.isBehind || this.isPlaying) {
      await this.turn().catch((error: Error) => {
        if (!this.pending.start) this.failure = error.message;
        Object.assign(this, {
          isCompiled: false,
          isPlaying: false,
          snapshot: undefined,
          problems: [],
        });
      });
    }
    this.isWorking = false;
    this.onUpdate();
  }

  private async turn(): Promise<void> {
    const { clear, start, pause } = this.pending;
    // A pause applies to the run that is about to start, once that has a tick to stop at.
    Object.assign(this.pending, { clear: false, start: false, look: false, pause: pause && start });
    clearInterval(this.patience);
    this.patience = undefined;
    const frame = this.isPlaying && new Promise((done) => setTimeout(done, FRAME_MILLISECONDS));
    if (clear) await this.engine.call("clear");
    if (start) {
      await this.start();
    } else {
      if (pause && this.isBehind) this.update({ tick: this.snapshot?.tick });
      for (const order of this.orders.splice(0)) await this.give(order);
      if (this.isPlaying && !this.isBehind) this.update({ tick: this.project.tick + 1 });
    }
    // The project changed during the calls above, so skip showing the stale result.
    if (this.pending.start) return;
    const waiting = this.snapshot?.waiting ?? 0;
    const { tick, colour } = this.project;
    const snapshot = await this.engine.call(
      "advance",
      this.isCompiled ? tick : 0,
      this.view,
      colour,
    );
    if (!this.pending.clear) this.snapshot = snapshot;
    this.isPlaying &&= this.canTick && (this.snapshot?.waiting ?? 0) <= waiting;
    if (!this.pending.start) {
      if (this.isCompiled) this.renamed.push(...(this.snapshot?.renamed ?? []));
      this.onUpdate();
    }
    await frame;
  }

  private async start(): Promise<void> {
    const { problems, names } = await this.engine.call("start", this.project);
    Object.assign(this, { problems, names: names ?? this.names, failure: undefined });
    this.isCompiled = names !== undefined;
    if (!this.pending.start) this.isUnproven = !this.isCompiled;
  }

  /** Only an order that the engine has accepted is recorded. */
  private async give(order: Order): Promise<void> {
    const placed = await this.engine.call("act", order);
    if (typeof placed === "string") return this.onRefusal(placed);
    if (this.pending.clear || placed.action.tick > this.project.tick) return;
    this.update({ actions: this.actions.toSpliced(placed.at, 0, placed.action) });
  }
}
