export * from "./index.js";
export { default } from "./index.js";

/** Reads the files of a game or a mod. Hidden files are skipped, and links to folders are not followed. */
export function readFolder(folder: string | URL): Record<string, Uint8Array>;
