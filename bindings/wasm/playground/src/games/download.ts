// The way out: a zip of a folder that `ordain run` accepts.

import { zipSync } from "fflate";
import { el, toast } from "../dom.ts";
import { bytesOf, type Files, MANIFEST, type Project } from "../project.ts";

const UNNAMED = "my-game";

export function manifestOf(files: Files): string | undefined {
  const content = Object.entries(files).find(([path]) => path.toLowerCase() === MANIFEST)?.[1];
  return content === undefined ? undefined : new TextDecoder().decode(bytesOf(content));
}

/** Reads the name without the engine, because a game with errors has a name too. */
export function nameOf(files: Files): string {
  return /^\s*name\s*=\s*["']([\p{L}\p{N}_-]+)["']/mu.exec(manifestOf(files) ?? "")?.[1] ?? UNNAMED;
}

export function download({ files, mods, seed }: Project): void {
  const name = nameOf(files);
  const whole =
    manifestOf(files) === undefined
      ? { ...files, [MANIFEST]: `name = "${name}"\nversion = "0.1.0"\n` }
      : files;
  // A link may give a file any name, and none of them may lead out of the folder.
  const inside = (path: string) =>
    path.replaceAll("\\", "/").replace(/(?<=^|\/)\.\.(?=\/|$)/g, "_");
  const entries = Object.entries(whole).map(([path, own]) => [
    `${name}/${inside(path)}`,
    bytesOf(own),
  ]);
  const zip = zipSync(Object.fromEntries(entries)) as Uint8Array<ArrayBuffer>;
  const href = URL.createObjectURL(new Blob([zip], { type: "application/zip" }));
  el("a", { href, download: `${name}.zip` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
  const options = [
    ...mods.map((mod) => ` --mod ${name}/mods/${mod}`),
    seed ? ` --seed ${seed}` : "",
  ];
  toast(`Unpack ${name}.zip, and then: \`ordain run ${name}${options.join("")}\``);
}
