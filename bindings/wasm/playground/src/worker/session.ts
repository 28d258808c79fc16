import { type Diagnostic, type Limits, Rules } from "ordain";
import { type Action, type Project, packagesOf } from "../project.ts";
import { type Findings, inspect, type Subject } from "./inspect.ts";
import { type Decision, decisions } from "./orders.ts";
import { type LogLine, Run } from "./run.ts";
import { attempt } from "./shown.ts";
import { type Cell, cell, type Table, type TableView, table } from "./table.ts";
import type { Chart } from "./track.ts";

/** Shared links carry untrusted rules, so these limits are low enough for a phone. */
const LIMITS: Limits = {
  work: 500_000_000,
  memory: 128 << 20,
  source: 1 << 20,
  valueSize: 1 << 20,
};

/** A long replay returns a snapshot this often, so that the user can watch it and stop it. */
const SLICE_MILLISECONDS = 150;

/** What the page is showing: a page of the entity table, and the inspector's subject. */
export interface View {
  table: TableView;
  subject?: Subject;
}

export interface Snapshot {
  tick: number;
  isOver: boolean;
  hash: string;
  milliseconds?: number;
  globals: { name: string; value: Cell }[];
  kinds: { name: string; count: number }[];
  table?: Table;
  charts: Chart[];
  decisions: Decision[];
  /** The number of pending choices, including those left out of `decisions`. */
  waiting: number;
  log: LogLine[];
  /** Faults, and the error that stopped the run. */
  problems: Diagnostic[];
  findings?: Findings;
}

/** The worker's state. Its methods are the requests that the page can send. */
export class Session {
  private current?: { rules: Rules; run: Run };

  /**
   * Compiles a project and starts it at tick 0. If it has errors, the previous run is kept and the
   * result has no `names`.
   */
  start(project: Project): { problems: Diagnostic[]; names?: string[] } {
    const { game, mods: all } = packagesOf(project.files);
    const chosen = all.filter(({ name }) => project.mods.includes(name));
    const mods = Object.fromEntries(chosen.map(({ name, files }) => [`mods/${name}`, files]));
    const { value: rules, errors } = attempt(() => new Rules(game, { mods, limits: LIMITS }));
    if (!rules) return { problems: errors };
    const { warnings, names } = rules;
    const started = attempt(() => new Run(rules, project));
    if (!started.value) {
      rules.free();
      return { problems: [...started.errors, ...warnings] };
    }
    this.clear();
    this.current = { rules, run: started.value };
    return { problems: warnings, names };
  }

  clear(): void {
    this.current?.run.free();
    this.current?.rules.free();
    this.current = undefined;
  }

  act(action: Action): void {
    this.current?.run.act(action);
  }

  /** Ticks toward the tick `goal` for at most one time slice, and returns a snapshot. */
  advance(goal: number, view: View): Snapshot | undefined {
    if (!this.current) return undefined;
    const { rules, run } = this.current;
    const end = performance.now() + SLICE_MILLISECONDS;
    while (run.world.ticks < goal && !run.isOver && performance.now() < end) run.tick();
    const { world } = run;
    const { kinds } = rules;
    const kind = kinds.find(({ name }) => name === view.table.kind) ?? kinds[0];
    return {
      tick: world.ticks,
      isOver: run.isOver,
      hash: world.hash(),
      milliseconds: run.milliseconds,
      globals: rules.globals.map((name) => ({ name, value: cell(world, world.global(name)) })),
      kinds: kinds.map(({ name }) => ({ name, count: world.count(name) })),
      table: kind && table(world, kind, view.table),
      charts: run.tracks.map(({ chart }) => chart),
      ...decisions(world),
      log: run.log,
      problems: [...run.errors, ...world.faults],
      findings: view.subject && inspect(world, run.previous, view.subject),
    };
  }
}
