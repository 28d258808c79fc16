// Keeps the worker's run in step with the project, one request at a time.

import type { Diagnostic } from "ordain";
import { Engine } from "./engine.ts";
import { type Action, MOST_TICKS, type Order, type Project } from "./project.ts";
import type { Snapshot, View } from "./worker/session.ts";

const FRAME_MILLISECONDS = 50;
/** How long edited rules wait for a busy worker before the worker is terminated. */
const PATIENCE_MILLISECONDS = 2000;

export class Player {
  view: View = { table: { page: 0 } };
  /** The latest state of the world, under the last rules that compiled. */
  snapshot?: Snapshot;
  names: string[] = [];
  /** The checker's errors and warnings for the current files. */
  problems: Diagnostic[] = [];
  isCompiled = false;
  isPlaying = false;
  /** Whether the worker is still catching up with the current project. */
  isBusy = false;
  failure?: string;
  private patience?: ReturnType<typeof setInterval>;
  private readonly engine = new Engine();
  private readonly pending = { clear: false, start: false, look: false, actions: [] as Action[] };

  constructor(
    public project: Project,
    private readonly onUpdate: () => void,
  ) {}

  get canTick(): boolean {
    return this.isCompiled && this.snapshot?.isOver === false;
  }

  get isBehind(): boolean {
    return this.canTick && (this.snapshot?.tick ?? 0) < this.project.tick;
  }

  open(project: Project): void {
    this.view = { table: { page: 0 } };
    this.isPlaying = false;
    this.pending.clear = true;
    this.change(project);
  }

  /** Updates the project, and replays the game from its start up to the project's tick. */
  change(change: Partial<Project>): void {
    this.project = { ...this.project, ...change };
    Object.assign(this.pending, { start: true, actions: [] });
    this.patience ??= setInterval(() => this.engine.abandon(), PATIENCE_MILLISECONDS);
    this.wake();
  }

  look(change: Partial<View>): void {
    this.view = { ...this.view, ...change };
    this.wake();
  }

  step(): void {
    this.isPlaying = false;
    this.project.tick = Math.min(this.project.tick + 1, MOST_TICKS);
    this.wake();
  }

  play(): void {
    this.isPlaying = true;
    this.wake();
  }

  /** Stops playing, and cuts short a replay that has not yet reached the project's tick. */
  pause(): void {
    this.isPlaying = false;
    const tick = Math.min(this.project.tick, (this.snapshot?.tick ?? 0) + 1);
    Object.assign(this.project, {
      tick,
      actions: this.project.actions.filter((own) => own.tick <= tick),
    });
    this.wake();
  }

  /** Applies an order at the tick that is shown, and rewinds the run if it has gone past that. */
  act(order: Order): void {
    const tick = this.snapshot?.tick ?? 0;
    const timed = { ...order, tick };
    this.isPlaying = false;
    if (tick !== this.project.tick) {
      const earlier = this.project.actions.filter((own) => own.tick <= tick);
      this.change({ tick, actions: [...earlier, timed] });
      return;
    }
    this.project.actions.push(timed);
    this.pending.actions.push(timed);
    this.wake();
  }

  private async wake(): Promise<void> {
    this.pending.look = true;
    if (this.isBusy) return;
    this.isBusy = true;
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
    this.isBusy = false;
    this.onUpdate();
  }

  private async turn(): Promise<void> {
    const { clear, start, actions } = this.pending;
    Object.assign(this.pending, { clear: false, start: false, look: false, actions: [] });
    clearInterval(this.patience);
    this.patience = undefined;
    const frame = this.isPlaying && new Promise((done) => setTimeout(done, FRAME_MILLISECONDS));
    if (clear) await this.engine.call("clear");
    if (start) {
      const { problems, names } = await this.engine.call("start", this.project);
      Object.assign(this, {
        problems,
        names: names ?? this.names,
        isCompiled: !!names,
        failure: undefined,
      });
    } else {
      for (const action of actions) await this.engine.call("act", action);
      if (this.isPlaying && !this.isBehind)
        this.project.tick = Math.min(this.project.tick + 1, MOST_TICKS);
    }
    // The project changed during the calls above, so skip showing the stale result.
    if (this.pending.start) return;
    const waiting = this.snapshot?.waiting ?? 0;
    this.snapshot = await this.engine.call(
      "advance",
      this.isCompiled ? this.project.tick : 0,
      this.view,
    );
    this.isPlaying &&= this.canTick && (this.snapshot?.waiting ?? 0) <= waiting;
    if (!this.pending.start) this.onUpdate();
    await frame;
  }
}
