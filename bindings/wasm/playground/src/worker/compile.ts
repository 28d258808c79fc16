// Compiles a game, and finds the problems of the files that the compiler does not read.

import { type Diagnostic, type Limits, Rules } from "ordain";
import { bytesOf, type Files, locate, MANIFEST, modsOf, type Source } from "../project.ts";
import { attempt, problem } from "./attempt.ts";

/** Shared links carry untrusted rules, so these limits are low enough for a phone. */
const LIMITS: Limits = {
  work: 500_000_000,
  memory: 128 << 20,
  source: 1 << 20,
  valueSize: 1 << 20,
};

export function compile({ files, mods }: Source): Rules {
  const own = (mod: string) => {
    const entries = Object.entries(files).filter(([path]) => locate(path).mod === mod);
    return Object.fromEntries(
      entries.map(([path, content]) => [
        locate(path).inner,
        typeof content === "string" ? content : bytesOf(content),
      ]),
    );
  };
  const chosen = modsOf(files).filter((mod) => mods.includes(mod));
  const packages = Object.fromEntries(chosen.map((mod) => [`mods/${mod}`, own(mod)]));
  return new Rules(own(""), { mods: packages, limits: LIMITS });
}

/** Returns the problems that each mod that is switched off would add to the `known` ones. */
export function problemsOfIdleMods({ files, mods }: Source, known: Diagnostic[]): Diagnostic[] {
  const check = (chosen: string[]) => {
    const { value: rules, errors } = attempt(() => compile({ files, mods: chosen }));
    const found = errors ?? rules.warnings;
    rules?.free();
    return found;
  };
  const all = modsOf(files);
  const seen = new Set(known.map(({ display }) => display));
  return all
    .filter((mod) => !mods.includes(mod))
    .flatMap((mod) => {
      const alone = check([...mods, mod]);
      // A mod may need another that is switched off too.
      const found = alone.some(({ code }) => code === "missing-dependency") ? check(all) : alone;
      const fresh = found.filter(({ display }) => !seen.has(display));
      for (const { display } of fresh) seen.add(display);
      const hint = `this is with the mod \`${mod}\`, which is switched off`;
      return fresh.map((own) => ({ ...own, hints: [...own.hints, hint] }));
    });
}

/** Warns of the files and settings that look like part of the game, and have no effect. */
export function unreadFiles(files: Files): Diagnostic[] {
  const paths = Object.keys(files);
  const isManifest = (path: string) => locate(path).inner.toLowerCase() === MANIFEST;
  const nested = paths
    .filter((path) => path.toLowerCase().endsWith(`/${MANIFEST}`) && !isManifest(path))
    .map((path) => path.slice(0, -MANIFEST.length));
  return Object.entries(files).flatMap(([file, content]) => {
    const warning = (message: string, hint: string, from = 0, to = 0) => {
      const rest = { hints: [hint], file, span: { file, from, to } };
      return [problem("warning", "unread-file", message, rest)];
    };
    const limits = isManifest(file) && /^\[limits\]/m.exec(`${content}`);
    if (limits) {
      const hint = "it counts in `ordain run`, after a Download";
      const end = limits.index + limits[0].length;
      return warning("the playground does not read `[limits]`", hint, limits.index, end);
    }
    const hint = nested.some((folder) => file.startsWith(folder))
      ? "a folder with a manifest is a package of its own; a mod belongs in `mods/NAME/`"
      : misplacement(file);
    return hint ? warning(`\`${file}\` is not read`, hint) : [];
  });
}

/** Says where a file belongs, if the engine ignores it where it is. */
function misplacement(path: string): string | undefined {
  const { inner } = locate(path);
  const name = inner.slice(inner.lastIndexOf("/") + 1);
  const rename = (folder: string) =>
    `rename it to \`${path.slice(0, -inner.length)}${folder}${name}\``;
  if (/(^|\/)(\.|~\$)/.test(inner)) return "a name that starts with `.` or `~$` is hidden";
  // The engine warns of whatever it does not read in there.
  if (/^data\//i.test(inner)) return undefined;
  if (/\.(csv|tsv|json)$/i.test(name)) return rename("data/");
  if (/\.(xlsx?|ods)$/i.test(name))
    return "the playground reads no workbooks; save it as CSV in `data/`";
  if (/\.ftl$/i.test(name) && !/^locale\//i.test(inner)) return rename("locale/");
  if (/\.toml$/i.test(name) && inner.toLowerCase() !== MANIFEST)
    return `the only manifest is \`${MANIFEST}\``;
  return undefined;
}
