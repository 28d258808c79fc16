// Builds the inspector panel's contents: the explanation of a field or of a console line.

import type { Diagnostic, Entity, Part, Span, StatLine, Value, World } from "ordain";
import { counted, rounded, runningTotals, signed, summed } from "../format.ts";
import type { Order } from "../history.ts";
import { isSame } from "../project.ts";
import { attempt } from "./attempt.ts";
import { type Effect, effectsOf } from "./effects.ts";
import type { Game } from "./model.ts";
import { type Cell, cell, cut, shown } from "./shown.ts";

const MOST_WRITES = 20;

export type Subject =
  /** A field of an entity, or a global if `entity` is null. */
  | { type: "field"; entity: Entity | null; field: string }
  /** From the console: a formula or a script. */
  | { type: "line"; text: string };

export type Place = Span | { file: string; line: number };

export interface Branch extends Partial<Pick<Part, "role" | "holds" | "fault" | "omitted">> {
  text: string;
  note?: string;
  /** The source location, if `text` is an excerpt of the rules or names a statement in them. */
  place?: Place;
  value?: Cell;
  parts: Branch[];
}

export interface Findings {
  title: string;
  value?: Cell;
  note?: string;
  parts?: Branch[];
  /** The formula to plot if the user charts this value. */
  chart?: string;
  effects?: Effect[];
  offer?: { label: string; order: Order };
  errors?: Diagnostic[];
}

export function inspect(game: Game, previous: World | undefined, subject: Subject): Findings {
  if (subject.type === "line") return line(game, subject.text);
  const { world, model } = game;
  const { entity, field } = subject;
  if (entity && !(model.has(entity.kind) && world.contains(entity)))
    return { title: `${entity.kind} ${entity.id}`, note: "It does not exist at this tick." };
  const [title, formula] = entity
    ? [`${shown(game, entity)} · ${field}`, `${lookUp(world, entity)}.${field}`]
    : [field, field];
  const { value: whole, errors } = attempt(() => world.explain(formula));
  if (!whole) return { title, errors };
  const own = { ...whole, parts: whole.parts.filter(({ span }) => span.file !== "formula") };
  const { value, parts } = branch(game, own);
  const isItem = entity && model.kind(entity.kind).isContent;
  return {
    title,
    value,
    chart: typeof whole.value === "number" ? formula : undefined,
    ...(parts.length > 0 || isItem ? { parts } : history(game, previous, entity, field)),
  };
}

function lookUp(world: World, entity: Entity): string {
  const key = world.key(entity);
  const byKey = `${entity.kind}[${JSON.stringify(key)}]`;
  const found = key === null ? null : attempt(() => world.evaluate(`${byKey}.id`)).value;
  return found === entity.id ? byKey : `find(${entity.kind}, it.id == ${entity.id})`;
}

/** Explains a stored value by running the last tick again and tracing the writes to it. */
function history(game: Game, previous: World | undefined, entity: Entity | null, field: string) {
  const { world } = game;
  if (!previous && world.ticks > 0) return { note: "No tick has run since the rules changed." };
  if (!previous || (entity && !previous.contains(entity)))
    return { note: "It is new in this tick." };
  const read = (from: World) =>
    attempt(() => (entity ? from.get(entity, field) : from.global(field))).value ?? null;
  const again = previous.clone();
  attempt(() => {
    again.trace(entity, field);
    again.tick();
  });
  const [writes, ticked, now] = [again.takeWrites(), read(again), read(world)];
  again.free();
  const steps: (Omit<Branch, "parts"> & { after: Value })[] = [
    { text: "Before this tick", after: read(previous) },
    ...writes.slice(0, MOST_WRITES).map(({ by, file, line, after }) => ({
      text: by.replaceAll("`", ""),
      place: file && line ? { file, line } : undefined,
      note: file && `${file}:${line}`,
      after,
    })),
  ];
  if (writes.length > MOST_WRITES)
    steps.push({ text: counted(writes.length - MOST_WRITES, "more change"), after: ticked });
  if (!isSame(ticked, now)) steps.push({ text: "Your orders", after: now });
  if (steps.length === 1) return { note: "A stored value. Nothing changed it in this tick." };
  const totals = steps.map(({ after }) => after);
  const sum = totals.every((total) => typeof total === "number") ? sumOf(totals) : undefined;
  const parts = steps.map(({ after, ...step }, at) => ({
    ...step,
    value: sum?.steps[at] ?? { text: (at > 0 ? "→ " : "") + shown(game, after) },
    parts: [],
  }));
  return { parts, value: sum?.result ?? cell(game, now) };
}

/** Turns running totals into cells that add up as they are shown. */
function sumOf(totals: number[]): { steps: Cell[]; result: Cell } {
  const { steps, result } = summed(totals);
  return {
    steps: steps.map((text, at) => ({ text, exact: (totals[at] ?? 0) - (totals[at - 1] ?? 0) })),
    result: { text: result, exact: totals.at(-1) },
  };
}

function line(game: Game, text: string): Findings {
  const { world } = game;
  const { value: whole, errors } = attempt(() => world.explain(text));
  if (whole) {
    const canChart = [whole.value].flat().every((item) => typeof item === "number");
    const root = branch(game, whole);
    const value = root.value ?? cell(game, whole.value);
    return { title: text, value, parts: [root], chart: canChart ? text : undefined };
  }
  let warnings: Diagnostic[] = [];
  const script = attempt(() =>
    world.preview((copy) => {
      warnings = copy.apply(text);
    }),
  );
  if (script.value) {
    return {
      title: text,
      note: "This is what it would do.",
      effects: effectsOf(game, script.value),
      errors: [...warnings, ...script.value.faults],
      offer: { label: "Apply", order: { script: text } },
    };
  }
  // The line failed both as a formula and as a script. Report the script's errors only if it parses
  // as a script but not as a formula.
  const isSyntax = (found: Diagnostic[]) => found.some(({ code }) => code === "syntax");
  return {
    title: text,
    errors: isSyntax(errors) && !isSyntax(script.errors) ? script.errors : errors,
  };
}

function branch(game: Game, part: Part): Branch {
  const { text, span, role, holds, fault, omitted, value, parts, lines } = part;
  const totals = runningTotals(lines.map(({ change }) => change));
  const sum = lines.length > 0 ? sumOf(totals) : undefined;
  return {
    ...{ role, holds, fault, omitted },
    text: cut(text.replace(/\s+/g, " ")),
    place: span,
    note: role.startsWith("not-") ? role.replace("-", " ") : undefined,
    value: value === undefined ? undefined : (sum?.result ?? cell(game, value)),
    parts: [
      ...parts.map((inner) => branch(game, inner)),
      ...lines.map((own, at) => ({ ...statLine(game, own), value: sum?.steps[at] })),
    ],
  };
}

function statLine(
  game: Game,
  { term, amount, modifier, title, holder, source, ticksLeft, parts }: StatLine,
): Branch {
  const notes = [
    term === "percentage" && `${signed(amount)}%`,
    term === "factor" && `×${rounded(amount)}`,
    holder && `of ${shown(game, holder)}`,
    source && `from ${source.replaceAll("`", "")}`,
    ticksLeft !== undefined && `${counted(ticksLeft, "tick")} left`,
  ];
  return {
    text: title ?? modifier ?? (term === "base" ? "Base" : "Range and rounding"),
    note: notes.filter(Boolean).join(", "),
    parts: parts.map((inner) => branch(game, inner)),
  };
}
