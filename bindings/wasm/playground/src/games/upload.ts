// The way in: files, a folder or a zip, from a file picker or dropped on the page.

import { unzipSync } from "fflate";
import {
  type Content,
  type Files,
  inTabOrder,
  MANIFEST,
  MOST_BYTES,
  MOST_FILES,
  toBase64,
} from "../project.ts";
import { manifestOf } from "./download.ts";

/** The files that belong to a game's rules and data, or that describe them. */
export const GAME_FILE = /\.(ord|csv|tsv|json|toml|ftl|md|txt|xlsx?|ods)$/i;
const HIDDEN = /(^|\/)(\.|~\$|__MACOSX\/|node_modules\/)/;

/** A file with its path from the folder that the user chose. */
export type Picked = [path: string, file: File];

export interface Upload {
  /** A folder is a game, unless its manifest depends on one. Anything else is loose files. */
  type: "game" | "mod" | "files";
  files: Files;
  /** The paths that were not taken, such as those of pictures. */
  skipped: string[];
}

export function picked(input: HTMLInputElement): Picked[] {
  return Array.from(input.files ?? [], (file) => [file.webkitRelativePath || file.name, file]);
}

/** Must be called during the drop event, after which the browser empties the transfer. */
export async function dropped({ items }: DataTransfer): Promise<Picked[]> {
  const found = Array.from(items, (item): Promise<Picked[]> | Picked[] => {
    const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
    if (entry?.isDirectory) return walk(entry);
    return file ? [[file.name, file]] : [];
  });
  return (await Promise.all(found)).flat();
}

async function walk(entry: FileSystemEntry): Promise<Picked[]> {
  const path = entry.fullPath.slice(1);
  if (HIDDEN.test(entry.isFile ? path : `${path}/`)) return [];
  if (entry.isFile)
    return [[path, await new Promise((...ends) => (entry as FileSystemFileEntry).file(...ends))]];
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const found: Picked[] = [];
  // A reader gives its entries in batches, and then an empty one.
  for (;;) {
    const batch = await new Promise<FileSystemEntry[]>((...ends) => reader.readEntries(...ends));
    if (batch.length === 0) return found;
    found.push(...(await Promise.all(batch.map(walk))).flat());
  }
}

export async function read(all: Picked[]): Promise<Upload> {
  const taken = new Map<string, Uint8Array>();
  const skipped: string[] = [];
  let [count, size] = [0, 0];
  const accepts = (path: string, bytes: number) => {
    if (HIDDEN.test(path) || path.endsWith("/")) return false;
    if (!GAME_FILE.test(path)) {
      skipped.push(path);
      return false;
    }
    [count, size] = [count + 1, size + bytes];
    if (count <= MOST_FILES && size <= MOST_BYTES) return true;
    throw new RangeError(`a game here has at most ${MOST_FILES} files and ${MOST_BYTES >> 20} MiB`);
  };
  const bytes = async (file: File) => new Uint8Array(await file.arrayBuffer());
  for (const [path, file] of all) {
    if (/^[^/]+\.zip$/i.test(path)) {
      for (const entry of unzip(path, await bytes(file), accepts)) taken.set(...entry);
    } else if (accepts(path, file.size)) {
      taken.set(path, await bytes(file));
    }
  }
  if (taken.size === 0) throw new Error("there are no rules or data files among them");
  return { ...arrange([...taken]), skipped };
}

function unzip(name: string, zip: Uint8Array, accepts: (path: string, bytes: number) => boolean) {
  // Some Windows tools write backslashes.
  const path = (inner: string) => inner.replaceAll("\\", "/").replace(/^\.\//, "");
  try {
    const files = unzipSync(zip, { filter: (own) => accepts(path(own.name), own.originalSize) });
    return Object.entries(files).map(([inner, bytes]) => [path(inner), bytes] as const);
  } catch (error) {
    throw error instanceof RangeError ? error : new Error(`${name} is damaged, or is not a zip`);
  }
}

/** Finds the package's root, and puts each loose file where the engine will read it. */
function arrange(entries: [string, Uint8Array][]): Omit<Upload, "skipped"> {
  const paths = entries.map(([path]) => path);
  const [first = ""] = paths;
  let depth = 0;
  const folders = first.split("/").slice(0, -1);
  const prefix = (count: number) => folders.slice(0, count).join("/") + (count ? "/" : "");
  const isShared = (at: number) =>
    at < folders.length &&
    paths.every((path) => path.startsWith(prefix(at + 1))) &&
    !/^(data|locale)$/i.test(folders[at] ?? "");
  while (isShared(depth)) depth++;
  const inner = entries.map(([path, bytes]) => [path.slice(prefix(depth).length), bytes] as const);
  const hasManifest = inner.some(([path]) => path.toLowerCase() === MANIFEST);
  const games = inner.filter(([path]) => path.toLowerCase().endsWith(`/${MANIFEST}`));
  if (!hasManifest && games.some(([path]) => !path.startsWith("mods/")))
    throw new Error(`open the folder that holds ${games[0]?.[0]}, and not one around it`);
  const isLoose = paths.every((path) => !path.includes("/"));
  const placed = inner.map(([path, bytes]) => [isLoose ? home(path) : path, contentOf(bytes)]);
  const files = inTabOrder(Object.fromEntries(placed));
  if (!hasManifest) return { type: "files", files };
  const isMod = /^\s*(\[\s*depends\s*\]|depends\s*[.=])/m.test(manifestOf(files) ?? "");
  return { type: isMod ? "mod" : "game", files };
}

function home(name: string): string {
  if (/\.(csv|tsv|json|xlsx?|ods)$/i.test(name)) return `data/${name}`;
  return /\.ftl$/i.test(name) ? `locale/${name}` : name;
}

function contentOf(bytes: Uint8Array): Content {
  try {
    // The editor counts a line end as one character, and the engine's places must agree with it.
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes).replace(/\r\n?/g, "\n");
  } catch {
    return { base64: toBase64(bytes) };
  }
}
