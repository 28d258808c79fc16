// The commands in the page's header, and files that are dropped on the page.

import { choose, confirm } from "../dialog.ts";
import { byId, toast } from "../dom.ts";
import { counted, listed } from "../format.ts";
import { type Files, isSame, MOST_FILES, type Project, type Source } from "../project.ts";
import { download, nameOf } from "./download.ts";
import type { Library } from "./library.ts";
import { dropped, type Picked, picked, read, type Upload } from "./upload.ts";

export interface Game {
  project(): Project;
  /** Replaces the files, of which it shows `path`. */
  replace(source: Source, path?: string): void;
}

export function connectMenu(library: Library, game: Game): void {
  const open = async (files: Picked[] | Promise<Picked[]>) => {
    try {
      await take(await read(await files), library, game);
    } catch (error) {
      toast(`The files were not opened: ${(error as Error).message}.`);
    }
  };
  byId("new").onclick = () => library.create();
  byId("download").onclick = () => download(game.project());
  byId("delete").onclick = () => library.remove();
  byId("share").onclick = () => library.share();
  byId("menu").onclick = () => byId("menu").togglePopover(false);
  for (const type of ["files", "folder"]) {
    const input = byId<HTMLInputElement>(`pick-${type}`);
    byId(`open-${type}`).onclick = () => input.click();
    input.onchange = () => {
      open(picked(input));
      input.value = "";
    };
  }
  // These listeners capture, because the editor would paste a dropped file into the open one.
  for (const type of ["dragover", "dragleave", "drop"] as const) {
    const listener = (event: DragEvent) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      event.stopPropagation();
      document.body.classList.toggle("dropping", type === "dragover");
      if (type === "drop") open(dropped(event.dataTransfer));
    };
    addEventListener(type, listener, { capture: true });
  }
}

async function take({ type, files, skipped }: Upload, library: Library, game: Game) {
  if (skipped.length > 0) toast(`Left out, as they are not rules or data: ${listed(skipped)}.`);
  if (type === "game") return library.create(files);
  const mod = type === "mod" ? nameOf(files) : undefined;
  const entries = Object.entries(files);
  const added: Files = mod
    ? Object.fromEntries(entries.map(([path, own]) => [`mods/${mod}/${path}`, own]))
    : files;
  const had = game.project().files;
  const paths = Object.keys(added);
  const replaced = paths.filter((path) => path in had && !isSame(had[path], added[path]));
  const warning = replaced.length > 0 ? `This replaces ${listed(replaced)}.` : undefined;
  if (!mod && paths.some((path) => /\.ord$/i.test(path))) {
    const isNew = await choose(`Open ${counted(paths.length, "file")}`, listed(paths), [
      { label: "Start a new game", note: "The one that is open stays in the menu.", value: true },
      { label: "Add to this game", note: warning, value: false },
    ]);
    if (isNew) return library.create(files);
    if (isNew === undefined) return;
  } else if (warning && !(await confirm("Add to this game?", warning, "Replace"))) {
    return;
  }
  const { files: own, mods } = game.project();
  const all = { ...own, ...added };
  if (Object.keys(all).length > MOST_FILES)
    throw new Error(`a game here has at most ${MOST_FILES} files`);
  game.replace({ files: all, mods: mod ? [...new Set([...mods, mod])] : mods }, paths[0]);
}
