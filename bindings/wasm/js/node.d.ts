export * from "./index.js";
export { default } from "./index.js";

/**
 * Reads the files of a game or a mod, the same ones as on any other platform. A symbolic link out of
 * the folder throws `outside-link`, unless `allowLinks` is set.
 */
export function readFolder(
  folder: string | URL,
  options?: { allowLinks?: boolean },
): Record<string, Uint8Array>;
