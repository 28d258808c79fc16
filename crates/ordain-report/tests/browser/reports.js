// Writes the reports under test, with the command that `ORDAIN` names, or else the release build.

import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

const root = fileURLToPath(new URL("../../../..", import.meta.url));
const ordain = resolve(process.env.ORDAIN ?? join(root, "target/release/ordain"));
const folder = mkdtempSync(join(tmpdir(), "ordain-reports-"));
process.on("exit", () => rmSync(folder, { recursive: true }));

/** @param {string} name @param {string} text */
function file(name, text) {
  writeFileSync(join(folder, name), text);
  return join(folder, name);
}

/** @param {string} name @param {string} rules */
function game(name, rules) {
  mkdirSync(join(folder, name));
  file(`${name}/ordain.toml`, `name = "${name}"\nversion = "1.0.0"\n`);
  file(`${name}/rules.ord`, rules);
  return join(folder, name);
}

export const LONG_NAMES = ["north", "south"].map(
  (fleet) => `imperial heavy assault cruiser of the line of the ${fleet}`,
);

/** The value of `wave` after a tick of the game `long`. @param {number} tick */
export const wave = (tick) => ((tick * 7919) % 1009) / 8;

const LONG = `
  global wave: number
  kind Town { size: int }
  setup { every 1..70 as n { spawn Town { size = n } } }
  rule r { wave = ((tick * 7919) % 1009) / 8; Town { size += 1 } }`;

/** The islands, with peoples that split often enough to need every colour of a chart. */
const RESTLESS = readFileSync(join(root, "examples/globe/islands.toml"), "utf8").replace(
  /^split = .*/m,
  'split = "capdistance > 0 and chance(100)"',
);

/** A strip of land that grows by a tile in each tick, with a herd that walks along it. */
const STRIP = `
  enum Soil { sand, clay }
  kind Folk { name: key }
  kind Plot { x: int; y: int; key(x, y); soil: Soil; crop: number }
  kind Herd { folk: parent Folk; plot: Plot }
  setup {
    every 0..2 as n { spawn Plot { x = n; y = -1; soil = if(n == 1, "clay", "sand") } }
    spawn Folk as ulm { name = "<i>Ulm</i>" }
    spawn Herd { folk = ulm; plot = Plot[0, -1] }
  }
  rule r {
    spawn Plot { x = 2 + tick; y = -1 }
    Plot { crop += x / 4 }
    Herd { plot = Plot[plot.x + 1, -1] }
  }`;

const SHIPS = `name,class,ap,lp,manpower,abilities
${LONG_NAMES.map((name, at) => `${name},1,1,${at + 1},1,f`).join("\n")}`;

/** @type {Record<string, () => string[]>} */
const COMMANDS = {
  fleet: () => ["fleet", "balance", "examples/fleet/ships.csv"],
  names: () => ["fleet", "balance", file("ships.csv", SHIPS)],
  conquest: () => ["conquest", "simulate", "examples/conquest/world.xml", "--games=40"],
  globe: () => ["globe", "run", file("islands.toml", RESTLESS), "--turns=60"],
  // By this turn there are over 400 identities, and most of the greatest were once small.
  earth: () => ["globe", "run", "examples/globe/earth.toml", "--turns=300", "--strict"],
  strip: () => ["run", game("strip", STRIP), "--ticks=2", "--colour-by=crop * 100"],
  frontier: () => ["run", "examples/frontier", "--ticks=8"],
  reference: () => ["schema", "examples/frontier"],
  long: () => [
    "run",
    game("long", LONG),
    "--ticks=1200",
    "--track=wave",
    "--track=map(Town, size)",
  ],
};

/** Returns the path of a report, which is written on first use. @param {string} name */
export function report(name) {
  const path = join(folder, `${name}.html`);
  const command = existsSync(path) ? undefined : COMMANDS[name]?.();
  if (command) execFileSync(ordain, [...command, "--report", path], { cwd: root, stdio: "pipe" });
  return path;
}
