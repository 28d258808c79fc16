import type { Diagnostic, Entity, Tooltip } from "ordain";
import type { Order, Take } from "../history.ts";
import type { Project } from "../project.ts";
import { attempt } from "./attempt.ts";
import { type Board, Boards } from "./board.ts";
import { type Card, cardOf, rosterOf } from "./card.ts";
import { compile, problemsOfIdleMods, unreadFiles } from "./compile.ts";
import { type Decision, decisions } from "./decisions.ts";
import { type Blank, blanksOf, type Trial, trialOf } from "./draft.ts";
import { type Findings, inspect, type Subject } from "./inspect.ts";
import { Model } from "./model.ts";
import { type LogLine, type Placed, Run } from "./run.ts";
import { type Cell, cell, type Link } from "./shown.ts";
import { type Table, type TableView, table } from "./table.ts";
import type { Chart } from "./track.ts";

/** A long replay returns a snapshot this often, so that the user can watch it and stop it. */
const SLICE_MILLISECONDS = 150;
/** A shorter replay than this is not shown at all, so that an Undo does not flicker. */
const FIRST_SLICE_MILLISECONDS = 700;

/** What the page is showing. */
export interface View {
  table: TableView;
  /** What the inspector explains. */
  subject?: Subject;
  /** The entity on the card, or null for the world. By default it is what the player plays. */
  chosen?: Entity | null;
  /** The kind whose map is shown. By default it is the first that has one. */
  grid?: string;
}

export interface Snapshot {
  seed: number;
  tick: number;
  isOver: boolean;
  /** Whether the run has yet to reach the tick that was asked for. */
  isReplaying: boolean;
  hash: string;
  milliseconds?: number;
  globals: { name: string; value: Cell }[];
  /** Whether the world itself has actions or choices. */
  isWorldPlayable: boolean;
  /** Whether there is a kind whose entities can be taken over. */
  isPlayable: boolean;
  /** Whether the player plays something that takes actions, so that a tick is a turn. */
  hasTurns: boolean;
  kinds: { name: string; count: number }[];
  table?: Table;
  board?: Board;
  card?: Card;
  roster: Link[];
  charts: Chart[];
  decisions: Decision[];
  /** The number of pending choices, including those left out of `decisions`. */
  waiting: number;
  log: LogLine[];
  misfits: number[];
  renamed: Placed[];
  /** Faults, what an edit has dropped from the world, and the error that stopped the run. */
  problems: Diagnostic[];
  findings?: Findings;
}

/** The worker's state. Its methods are the requests that the page can send. */
export class Session {
  private run?: Run;
  private readonly boards = new Boards();

  /**
   * Compiles a project, and starts it at tick 0 unless the run can go on under its rules. If it has
   * errors, the previous run is kept and the result has no `names`.
   */
  start(project: Project): { problems: Diagnostic[]; names?: string[] } {
    const unread = unreadFiles(project.files);
    const { value: rules, errors } = attempt(() => compile(project));
    if (!rules) return { problems: [...errors, ...unread] };
    const { warnings, names } = rules;
    const problems = [...warnings, ...unread, ...problemsOfIdleMods(project, warnings)];
    const model = new Model(rules);
    if (this.run?.revise(project, model)) return { problems, names };
    const started = attempt(() => new Run(project, model));
    if (!started.value) {
      rules.free();
      return { problems: [...started.errors, ...problems] };
    }
    this.clear();
    this.run = started.value;
    return { problems, names };
  }

  clear(): void {
    this.run?.free();
    this.run = undefined;
  }

  act(order: Order): Placed | string {
    return this.run && this.run.errors.length === 0 ? this.run.act(order) : "the run has stopped";
  }

  tooltip(entity: Entity, stat: string): Tooltip | undefined {
    return attempt(() => this.run?.world.tooltip(`given.${stat}`, { given: entity })).value;
  }

  blanks(order: Take): Blank[] | undefined {
    const { run } = this;
    return attempt(() => run && blanksOf(run, order)).value;
  }

  trial(order: Take): Trial | undefined {
    const { run } = this;
    return attempt(() => run && trialOf(run, order)).value;
  }

  /** Ticks toward the tick `goal` for at most one time slice, and returns a snapshot. */
  advance(goal: number, view: View, colour: string): Snapshot | undefined {
    const { run } = this;
    if (!run) return undefined;
    const end =
      performance.now() + (run.world.ticks ? SLICE_MILLISECONDS : FIRST_SLICE_MILLISECONDS);
    while (run.world.ticks < goal && !run.isOver && performance.now() < end) run.tick();
    const { world, model, claims } = run;
    const { kinds, globals } = model.rules;
    const isKind = ({ name }: { name: string }) => !model.kind(name).isContent;
    const kind =
      kinds.find(({ name }) => name === view.table.kind) ?? kinds.find(isKind) ?? kinds[0];
    const player = claims.played(run).find((own) => model.takesActions(own.kind));
    const chosen = chosenIn(run, view, player);
    const hash = world.hash();
    return {
      seed: run.project.seed,
      tick: world.ticks,
      isOver: run.isOver,
      isReplaying: world.ticks < goal && !run.isOver,
      hash,
      milliseconds: run.milliseconds,
      globals: globals.map((name) => ({ name, value: cell(run, world.global(name)) })),
      isWorldPlayable: model.hasChoices(null) || model.takesActions(null),
      isPlayable: kinds.some(({ name }) => model.isPlayable(name)),
      hasTurns: player !== undefined,
      kinds: kinds.map(({ name }) => ({ name, count: world.count(name) })),
      table: kind && table(run, kind, view.table),
      board: this.boards.of(run, hash, view.grid, colour),
      card: chosen === undefined ? undefined : cardOf(run, claims, chosen),
      roster: rosterOf(run, claims),
      charts: run.tracks.map(({ chart }) => chart),
      ...decisions(run),
      log: run.log,
      misfits: run.misfits,
      renamed: run.renamed.splice(0),
      problems: [...run.errors, ...run.warnings, ...world.faults],
      findings: view.subject && inspect(run, run.previous, view.subject),
    };
  }
}

/** Falls back on what the player plays, and then on the world if that has actions. */
function chosenIn({ world, model }: Run, { chosen }: View, player: Entity | undefined) {
  if (chosen === null || (chosen && model.has(chosen.kind) && world.contains(chosen)))
    return chosen;
  return player ?? (model.takesActions(null) ? null : undefined);
}
