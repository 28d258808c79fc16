// The package as its users get it: packed, installed elsewhere, and used as the guide shows.

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { fileURLToPath } from "node:url";

const root = fileURLToPath(new URL("..", import.meta.url));
const cwd = mkdtempSync(join(tmpdir(), "ordain-"));
after(() => rmSync(cwd, { recursive: true }));

const run = (command, ...args) => execFileSync(command, args, { cwd, encoding: "utf8" });
const tsc = (file) => {
  const flags = "--noEmit --strict --module nodenext --target es2022".split(" ");
  return spawnSync(join(root, "node_modules/.bin/tsc"), [...flags, file], {
    cwd,
    encoding: "utf8",
  });
};

writeFileSync(join(cwd, "package.json"), '{ "type": "module" }');
run("npm", "install", "--offline", "--no-audit", run("npm", "pack", "--silent", root).trim());

test("the guide's examples have the right types, and print what they say", () => {
  const guide = readFileSync(join(root, "../../docs/javascript.md"), "utf8");
  const examples = Array.from(guide.matchAll(/```js\r?\n(.*?)```/gs), ([, code]) => code);
  assert.ok(examples.length >= 2);
  for (const code of examples) {
    for (const file of ["example.js", "example.ts"]) writeFileSync(join(cwd, file), code);
    const printed = Array.from(code.matchAll(/\/\/ → (.*)/g), ([, line]) => `${line}\n`);
    assert.equal(run(process.execPath, "example.js"), printed.join(""));
    const { status, stdout } = tsc("example.ts");
    assert.equal(status, 0, stdout);
  }
});

test("the types refuse a wrong call", () => {
  const code =
    'import { Rules, World } from "ordain";\nnew World(new Rules(""), { seed: "1" }).get(1, "x");';
  writeFileSync(join(cwd, "wrong.ts"), code);
  assert.equal(tsc("wrong.ts").stdout.match(/^wrong\.ts.*error/gm).length, 2);
});

test("hash.mjs prints a hash, or says what is wrong", () => {
  const hash = (...args) =>
    spawnSync(process.execPath, ["hash.mjs", ...args], { cwd: root, encoding: "utf8" });
  const [one, two] = ["1", "2"].map((ticks) => hash("playground/examples/plague", ticks).stdout);
  assert.match(one, /^[0-9a-f]{32}\n$/);
  assert.notEqual(one, two);
  assert.equal(hash("playground/examples/plague", "many").status, 2);
  const broken = hash("playground/examples/mistakes", "1");
  assert.deepEqual([broken.status, broken.stdout], [1, ""]);
  assert.match(broken.stderr, /did you mean `treasury`/);
});

test("the package exports just what it promises, and in a browser needs `init` first", () => {
  const browser = `
    import { readFileSync } from "node:fs";
    const all = await import("./node_modules/ordain/js/index.js");
    const module_or_path = readFileSync("node_modules/ordain/pkg/ordain_bg.wasm");
    try { new all.Rules("") } catch ({ code }) { console.log(code) }
    console.log(await all.default({ module_or_path }), all.check(""), ...Object.keys(all));`;
  assert.equal(
    run(process.execPath, "--input-type=module", "--eval", browser),
    "not-loaded\nundefined [] ChangeFeed Checkpoint Formula OrdainError Rules World check default\n",
  );
});
