// Compiles the engine into pkg/. It needs Rust with the wasm32-unknown-unknown target, and no npm package.

import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";

const TARGET = "wasm32-unknown-unknown";
const cwd = fileURLToPath(new URL("..", import.meta.url));

/** @param {string[]} args */
function cargo(...args) {
  const env = { ...process.env, CARGO_TARGET_DIR: "target" };
  const { status, error } = spawnSync("cargo", args, { cwd, env, stdio: "inherit" });
  if (error) console.error(`cannot run cargo: ${error.message}`);
  if (status !== 0) process.exit(1);
}

cargo("build", "--release", "--target", TARGET);
cargo("run", "--package", "bindgen", "--", `target/${TARGET}/release/ordain_wasm.wasm`, "pkg");
