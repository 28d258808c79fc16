import type { Action } from "./history.ts";

/** A file's text, or its bytes if they are not UTF-8. The engine reads many other encodings. */
export type Content = string | { base64: string };
export type Files = Record<string, Content>;

/** What a game's rules are compiled from. */
export interface Source {
  files: Files;
  /** The folders under `mods/` that are switched on. */
  mods: string[];
}

/**
 * Everything that determines what the page shows. Runs are deterministic, so this is enough to
 * replay one. A project is never changed in place.
 */
export interface Project extends Source {
  /** The name of the example that the project started from. */
  example: string;
  seed: number;
  /** The formulas that are charted. */
  charts: string[];
  /** The formula that colours the map. If it is empty, the page chooses one. */
  colour: string;
  /** Whether an edit applies from the current tick on. Otherwise it replays the whole game. */
  keepsPast: boolean;
  /** What the player did, in order. Those after `tick` are still to be replayed. */
  actions: Action[];
  tick: number;
}

export const BLANK: Project = {
  example: "",
  files: {},
  mods: [],
  seed: 0,
  charts: [],
  colour: "",
  keepsPast: false,
  actions: [],
  tick: 0,
};

/** Limits the length of a run, because charts keep a sample of every tick. */
export const MOST_TICKS = 20_000;
export const MOST_CHARTS = 12;
export const MOST_FILES = 200;
/** Limits what is unpacked, because a short link or zip could otherwise fill the memory. */
export const MOST_BYTES = 8 << 20;
export const MANIFEST = "ordain.toml";

/** Returns the folder of the mod that holds a file, or "" for the game's own, and the path in it. */
export function locate(path: string): { mod: string; inner: string } {
  const [, mod = "", inner = path] = /^mods\/([^/]+)\/(.+)/.exec(path) ?? [];
  return { mod, inner };
}

export function modsOf(files: Files): string[] {
  return [...new Set(Object.keys(files).map((path) => locate(path).mod))].filter(Boolean);
}

export function toBase64(bytes: Uint8Array): string {
  return btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
}

export function bytesOf(content: Content): Uint8Array<ArrayBuffer> {
  if (typeof content === "string") return new TextEncoder().encode(content);
  return Uint8Array.from(atob(content.base64), (char) => char.charCodeAt(0));
}

/** Compares plain data. */
export function isSame(a: unknown, b: unknown): boolean {
  return a === b || JSON.stringify(a) === JSON.stringify(b);
}

/** Orders files for the editor: rules, data, translations and the manifest, and then the mods. */
export function inTabOrder(files: Files): Files {
  const rank = (path: string) => {
    const type = [/\.ord$/i, /(^|\/)data\//i, /\.ftl$/i, /\.toml$/i, /$/].findIndex((own) =>
      own.test(path),
    );
    return `${locate(path).mod} ${type} ${path}`;
  };
  return Object.fromEntries(Object.entries(files).sort(([a], [b]) => (rank(a) < rank(b) ? -1 : 1)));
}
