import type { Entity } from "ordain";

/** All that decides what the page shows. Runs are bit-exact, so this is enough to repeat one. */
export interface Project {
  /** The example that it began as. */
  example: string;
  files: Record<string, string>;
  /** The folders under `mods/` that are switched on. */
  mods: string[];
  seed: number;
  /** The formulas that are charted. */
  charts: string[];
  /** What the player did, in order. */
  actions: Action[];
  tick: number;
}

export type Order =
  | { script: string }
  | { claim: Entity; isClaimed: boolean }
  | { event: string; id: number; option: string };

/** An order that was given after a tick. */
export type Action = Order & { tick: number };

/** Charts keep a sample of every tick. */
export const MOST_TICKS = 20_000;
export const MOST_CHARTS = 12;

export interface Example {
  name: string;
  title: string;
  about: string;
  /** For its data. It is also shown for a shared game that began as this one. */
  credit?: string;
  /** A line to try in the console. */
  hint: string;
  charts: string[];
  actions?: Action[];
  tick: number;
  /** Where its files are, from playground/examples. */
  folder: string;
  /** The folder of its mods. */
  mods?: string;
}

export async function fetchFiles(example: string): Promise<Record<string, string>> {
  const response = await fetch(`examples/${encodeURIComponent(example)}.json`);
  if (!response.ok) throw new Error(`there is no example “${example}”`);
  return response.json();
}

/** Sets the game's own files apart from those of each folder under `mods/`. */
export function packagesOf(files: Project["files"]) {
  const folders = new Map<string, [string, string][]>([["", []]]);
  for (const [path, text] of Object.entries(files)) {
    const [, mod = "", inner = path] = /^mods\/([^/]+)\/(.+)/.exec(path) ?? [];
    folders.set(mod, [...(folders.get(mod) ?? []), [inner, text]]);
  }
  const [game, ...mods] = Array.from(folders, ([name, own]) => ({
    name,
    files: Object.fromEntries(own),
  }));
  return { game: game?.files ?? {}, mods };
}
