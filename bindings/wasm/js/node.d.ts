export * from "./index.js";
export { default } from "./index.js";

/**
 * Reads the files of a game or a mod. Hidden files are skipped, and symbolic links to folders are
 * followed only for `data` and `locale`. A link out of the folder throws, unless `allowLinks` is
 * set.
 */
export function readFolder(
  folder: string | URL,
  options?: { allowLinks?: boolean },
): Record<string, Uint8Array>;
