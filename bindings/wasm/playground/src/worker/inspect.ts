// Builds the inspector panel's contents: the explanation of a field, an entity or a console line.

import type { Diagnostic, Entity, Part, Span, StatLine, Value, World } from "ordain";
import { counted, rounded, signed } from "../format.ts";
import type { Order } from "../project.ts";
import { claimOf, type Effect, preview } from "./orders.ts";
import { attempt, cut, shown } from "./shown.ts";
import { type Cell, cell } from "./table.ts";

const MOST_WRITES = 20;

export type Subject =
  /** A field of an entity, or a global if `entity` is null. */
  | { type: "field"; entity: Entity | null; field: string }
  | { type: "entity"; entity: Entity }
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

export function inspect(world: World, previous: World | undefined, subject: Subject): Findings {
  if (subject.type === "line") return line(world, subject.text);
  const { entity } = subject;
  const name = entity ? shown(world, entity) : "";
  if (entity && !world.contains(entity))
    return { title: name, note: "It does not exist at this tick." };
  if (subject.type === "entity") return about(world, name, subject.entity);
  const { field } = subject;
  const [title, formula] = entity
    ? [`${name} · ${field}`, `${lookUp(world, entity)}.${field}`]
    : [field, field];
  const { value: whole, errors } = attempt(() => world.explain(formula));
  if (!whole) return { title, errors };
  const own = { ...whole, parts: whole.parts.filter(({ span }) => span.file !== "formula") };
  const { parts } = branch(world, own);
  return {
    title,
    value: cell(world, whole.value),
    chart: typeof whole.value === "number" ? formula : undefined,
    ...(parts.length > 0 ? { parts } : history(world, previous, entity, field)),
  };
}

function about(world: World, title: string, entity: Entity): Findings {
  const order = claimOf(world, entity);
  if (!order || !("claim" in order))
    return { title, note: `In a formula it is \`${lookUp(world, entity)}\`.` };
  return order.isClaimed
    ? {
        title,
        note: "Its events are decided by weight.",
        offer: { label: "Decide them yourself", order },
      }
    : { title, note: "You decide its events.", offer: { label: "Leave them to chance", order } };
}

function lookUp(world: World, entity: Entity): string {
  const key = world.key(entity);
  const byKey = `${entity.kind}[${JSON.stringify(key)}]`;
  const found = key === null ? null : attempt(() => world.evaluate(`${byKey}.id`)).value;
  return found === entity.id ? byKey : `find(${entity.kind}, it.id == ${entity.id})`;
}

/** Explains a stored value by running the last tick again and tracing the writes to it. */
function history(world: World, previous: World | undefined, entity: Entity | null, field: string) {
  if (!previous || (entity && !previous.contains(entity)))
    return { note: "It is new in this tick." };
  const read = (from: World) =>
    attempt(() => (entity ? from.get(entity, field) : from.global(field))).value ?? null;
  const again = previous.clone();
  again.trace(entity, field);
  attempt(() => again.tick());
  const [writes, ticked, now] = [again.takeWrites(), read(again), read(world)];
  again.free();
  const step = (before: Value, after: Value): Cell =>
    typeof before === "number" && typeof after === "number"
      ? { text: signed(after - before), exact: after - before }
      : { text: `→ ${shown(world, after)}` };
  const parts: Branch[] = writes.slice(0, MOST_WRITES).map(({ by, file, line, before, after }) => ({
    text: by.replaceAll("`", ""),
    place: file && line ? { file, line } : undefined,
    note: file && `${file}:${line}`,
    value: step(before, after),
    parts: [],
  }));
  const [first, ...rest] = writes.slice(MOST_WRITES);
  if (first)
    parts.push({
      text: counted(rest.length + 1, "more change"),
      value: step(first.before, ticked),
      parts: [],
    });
  if (JSON.stringify(ticked) !== JSON.stringify(now))
    parts.push({ text: "Your orders", value: step(ticked, now), parts: [] });
  if (parts.length === 0) return { note: "A stored value. Nothing changed it in this tick." };
  return {
    parts: [{ text: "Before this tick", value: cell(world, read(previous)), parts: [] }, ...parts],
  };
}

function line(world: World, text: string): Findings {
  const { value: whole, errors } = attempt(() => world.explain(text));
  if (whole) {
    const canChart = [whole.value].flat().every((item) => typeof item === "number");
    const parts = [branch(world, whole)];
    return {
      title: text,
      value: cell(world, whole.value),
      parts,
      chart: canChart ? text : undefined,
    };
  }
  const order = { script: text };
  const script = attempt(() => preview(world, order));
  if (script.value) {
    const { effects, problems } = script.value;
    return {
      title: text,
      note: "This is what it would do.",
      effects,
      errors: problems,
      offer: { label: "Apply", order },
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

function branch(world: World, part: Part): Branch {
  const { text, span, role, holds, fault, omitted, value, parts, lines } = part;
  return {
    ...{ role, holds, fault, omitted },
    text: cut(text.replace(/\s+/g, " ")),
    place: span,
    note: role.startsWith("not-") ? role.replace("-", " ") : undefined,
    value: value === undefined ? undefined : cell(world, value),
    parts: [
      ...parts.map((inner) => branch(world, inner)),
      ...lines.map((own) => statLine(world, own)),
    ],
  };
}

function statLine(
  world: World,
  { term, amount, change, modifier, holder, source, ticksLeft, parts }: StatLine,
): Branch {
  const notes = [
    term === "percentage" && `${signed(amount)}%`,
    term === "factor" && `×${rounded(amount)}`,
    holder && `of ${shown(world, holder)}`,
    source && `from ${source.replaceAll("`", "")}`,
    ticksLeft !== undefined && `${counted(ticksLeft, "tick")} left`,
  ];
  return {
    text: modifier ?? (term === "base" ? "Base" : "Range and rounding"),
    note: notes.filter(Boolean).join(", "),
    value: { text: term === "base" ? rounded(change) : signed(change), exact: change },
    parts: parts.map((inner) => branch(world, inner)),
  };
}
