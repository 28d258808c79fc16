// Why a number is what it is.

import type { Diagnostic, Entity, Part, Span, World } from "ordain";
import { attempt, cut, shown } from "./shown.ts";
import { type Cell, cell } from "./table.ts";

export type Subject =
  | { type: "field"; entity: Entity; field: string }
  | { type: "global"; name: string }
  /** From the console: a formula or a script. */
  | { type: "line"; text: string };

export interface Branch extends Pick<Part, "text" | "role" | "holds" | "fault" | "omitted"> {
  span: Span;
  value?: Cell;
  parts: Branch[];
}

export interface Findings {
  title: string;
  value?: Cell;
  /** How it is computed. */
  parts?: Branch[];
  /** For a stored value, what it was before the last tick. */
  before?: Cell;
  /** The formula that follows it on a chart. */
  chart?: string;
  /** A script that can be applied. */
  script?: string;
  errors?: Diagnostic[];
}

export function inspect(world: World, previous: World | undefined, subject: Subject): Findings {
  if (subject.type === "line") return line(world, subject.text);
  if (subject.type === "global") return explained(world, previous, subject.name, subject.name);
  const { entity, field } = subject;
  const title = `${shown(world, entity)} · ${field}`;
  if (!world.contains(entity)) return { title, value: { text: "does not exist at this tick" } };
  return explained(world, previous, title, `${lookUp(world, entity)}.${field}`);
}

function lookUp(world: World, entity: Entity): string {
  const key = world.key(entity);
  const byKey = `${entity.kind}[${JSON.stringify(key)}]`;
  const found = key === null ? null : attempt(() => world.evaluate(`${byKey}.id`)).value;
  return found === entity.id ? byKey : `find(${entity.kind}, it.id == ${entity.id})`;
}

function explained(
  world: World,
  previous: World | undefined,
  title: string,
  formula: string,
): Findings {
  const { value: whole, errors } = attempt(() => world.explain(formula));
  if (!whole) return { title, errors };
  const parts = whole.parts.filter(({ span }) => span.file !== "formula");
  const before = parts.length === 0 ? attempt(() => previous?.evaluate(formula)).value : undefined;
  return {
    title,
    value: cell(world, whole.value),
    parts: parts.map((part) => branch(world, part)),
    before: previous && before !== undefined ? cell(previous, before) : undefined,
    chart: typeof whole.value === "number" ? formula : undefined,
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
  const copy = world.clone();
  const script = attempt(() => copy.apply(text));
  copy.free();
  if (!script.errors) return { title: text, script: text, errors: script.value };
  // Whichever reading got further is the one that was meant.
  const isSyntax = (found: Diagnostic[]) => found.some(({ code }) => code === "syntax");
  return {
    title: text,
    errors: isSyntax(errors) && !isSyntax(script.errors) ? script.errors : errors,
  };
}

function branch(world: World, part: Part): Branch {
  const { text, span, role, holds, fault, omitted, value, parts } = part;
  return {
    ...{ span, role, holds, fault, omitted },
    text: cut(text.replace(/\s+/g, " ")),
    value: value === undefined ? undefined : cell(world, value),
    parts: parts.map((inner) => branch(world, inner)),
  };
}
