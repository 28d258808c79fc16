import type { Entity } from "ordain";

/**
 * Everything that determines what the page shows. Runs are deterministic, so this is enough to
 * replay one.
 */
export interface Project {
  /** The name of the example that the project started from. */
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

/** An order from the player, with the tick after which it was given. */
export type Action = Order & { tick: number };

/** Limits the length of a run, because charts keep a sample of every tick. */
export const MOST_TICKS = 20_000;
export const MOST_CHARTS = 12;

export interface Example {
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

export async function fetchFiles(example: string): Promise<Record<string, string>> {
  const response = await fetch(`examples/${encodeURIComponent(example)}.json`);
  if (!response.ok) throw new Error(`there is no example “${example}”`);
  return response.json();
}

/** Splits the files into the game's own and those of each folder under `mods/`. */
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
