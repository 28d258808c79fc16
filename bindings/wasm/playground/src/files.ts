// The bar above the editor, which lists the game's files.

import type { Diagnostic } from "ordain";
import { prompt } from "./dialog.ts";
import { button, byId, el, patch } from "./dom.ts";
import { GAME_FILE } from "./games/upload.ts";
import { type Files, MOST_FILES } from "./project.ts";

/** More files than this get a menu instead of tabs. */
const MOST_TABS = 4;

export function drawFiles(
  paths: string[],
  current: string,
  problems: Diagnostic[],
  open: (path: string) => void,
): void {
  const severityOf = (path: string) => {
    const own = problems.filter(({ file }) => file === path).map(({ severity }) => severity);
    return own.includes("error") ? "error" : (own[0] ?? "");
  };
  const menu = byId<HTMLSelectElement>("file-menu");
  const hasTabs = paths.length <= MOST_TABS;
  const tab = (path: string) => {
    const ariaPressed = `${path === current}`;
    return button({ className: severityOf(path), ariaPressed, onclick: () => open(path) }, path);
  };
  const option = (path: string) =>
    el("option", { value: path }, severityOf(path) ? `${path} (${severityOf(path)})` : path);
  patch(byId("files"), ...(hasTabs ? paths.map(tab) : []));
  patch(menu, ...paths.map(option));
  Object.assign(menu, { hidden: hasTabs, value: current, onchange: () => open(menu.value) });
  byId<HTMLButtonElement>("remove-file").disabled = paths.length === 1;
  byId<HTMLButtonElement>("add-file").disabled = paths.length >= MOST_FILES;
}

/** Asks for a path that no file has but the one at `old`. */
export function askForPath(title: string, old: string, files: Files) {
  const help = "Such as `war.ord`, `data/Town.csv` or `mods/mine/ordain.toml`.";
  return prompt(title, help, old, (path) => {
    // A downloaded game must unpack on every system, and some ignore letter case.
    const isTaken = (own: string) => own !== old && own.toLowerCase() === path.toLowerCase();
    if (Object.keys(files).some(isTaken)) return "There is already a file of that name.";
    if (/[\\:*?"<>|]|(^|\/)[./]/.test(path))
      return 'A name cannot hold \\ : * ? " < > or |, nor begin with a dot or a slash.';
    if (GAME_FILE.test(path)) return "";
    return "A name ends in .ord for rules, .csv or .json for data, or .toml for a manifest.";
  });
}
