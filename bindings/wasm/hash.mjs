#!/usr/bin/env node
// Prints the state hash of a game, as `ordain run GAME --ticks TICKS --hash` does. Needs `npm run build`.

const [game, ticks, ...rest] = process.argv.slice(2);
if (game === undefined || !/^\d{1,15}$/.test(ticks ?? "") || rest.length > 0) {
  console.error("usage: hash.mjs GAME TICKS");
  process.exit(2);
}

try {
  const { readFolder, Rules, World } = await import("./js/node.js");
  const files = readFolder(game);
  if (!files["ordain.toml"]) throw new Error(`${game} has no ordain.toml, so it is not a game`);
  const world = new World(new Rules(files));
  for (let tick = 0; tick < Number(ticks); tick++) {
    world.takeMessages();
    world.tick();
  }
  console.log(world.hash());
} catch (error) {
  const { code, message } = /** @type {NodeJS.ErrnoException} */ (error);
  console.error(
    code === "ERR_MODULE_NOT_FOUND" ? "run `npm run build` in bindings/wasm first" : message,
  );
  process.exitCode = 1;
}
