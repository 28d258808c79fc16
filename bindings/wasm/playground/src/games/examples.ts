import catalogue from "../../examples/index.json";
import type { Action } from "../history.ts";
import { BLANK, type Files, inTabOrder, type Project } from "../project.ts";

export interface Example extends Partial<Pick<Project, "colour" | "keepsPast">> {
  name: string;
  title: string;
  about: string;
  /** The attribution for the example's data. Shared games based on the example show it too. */
  credit?: string;
  /** A line to try in the console. */
  hint: string;
  charts: string[];
  actions?: Action[];
  tick: number;
  /** The folder of the example's files, relative to playground/examples. */
  folder: string;
  /** The folders of the example's mods, relative to playground/examples. */
  mods?: string[];
}

export const examples = catalogue as [Example, ...Example[]];

export function exampleNamed(name: string): Example | undefined {
  return examples.find((example) => example.name === name);
}

export async function fetchFiles(example: string): Promise<Files> {
  const response = await fetch(`examples/${encodeURIComponent(example)}.json`);
  if (!response.ok) throw new Error(`there is no example “${example}”`);
  return inTabOrder(await response.json());
}

export async function projectOf(example: Example): Promise<Project> {
  const { name, charts, actions = [], colour = "", keepsPast = false, tick } = example;
  return {
    ...{ ...BLANK, charts, colour, keepsPast, tick },
    example: name,
    files: await fetchFiles(name),
    actions: actions.map((action) => ({ ...action, isOptional: true })),
  };
}
