/** All that decides what the page shows. Runs are bit-exact, so this is enough to repeat one. */
export interface Project {
  /** The example that it began as. */
  example: string;
  files: Record<string, string>;
  seed: number;
  /** The formulas that are charted. */
  charts: string[];
  /** What the player did, in order. */
  actions: Action[];
  tick: number;
}

/** A script that was applied after a tick. */
export interface Action {
  tick: number;
  script: string;
}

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
  tick: number;
  /** Where its files are, from playground/examples. */
  folder: string;
}

export async function fetchFiles(example: string): Promise<Record<string, string>> {
  const response = await fetch(`examples/${encodeURIComponent(example)}.json`);
  if (!response.ok) throw new Error(`there is no example “${example}”`);
  return response.json();
}
