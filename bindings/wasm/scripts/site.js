// Builds the playground into site/, which any static host can serve from any path.

import { copyFileSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { readFolder } from "../js/node.js";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));
rmSync("site", { recursive: true, force: true });
mkdirSync("site/examples", { recursive: true });

await build({
  entryPoints: [
    "playground/src/main.ts",
    "playground/src/worker/worker.ts",
    "playground/style/main.css",
  ],
  entryNames: "[name]",
  outdir: "site",
  bundle: true,
  minify: true,
  format: "esm",
  target: "es2022",
});
copyFileSync("playground/index.html", "site/index.html");
copyFileSync("playground/logo.svg", "site/logo.svg");
copyFileSync("pkg/ordain_bg.wasm", "site/ordain.wasm");

for (const { name, folder, mods = [] } of JSON.parse(
  readFileSync("playground/examples/index.json", "utf8"),
)) {
  const own = Object.entries(readFolder(`playground/examples/${folder}`));
  for (const mod of mods) {
    for (const [path, bytes] of Object.entries(readFolder(`playground/examples/${mod}`))) {
      own.push([`mods/${basename(mod)}/${path}`, bytes]);
    }
  }
  const files = own.map(([path, bytes]) => [
    path,
    new TextDecoder().decode(bytes).replaceAll("\r\n", "\n"),
  ]);
  writeFileSync(`site/examples/${name}.json`, JSON.stringify(Object.fromEntries(files)));
}
