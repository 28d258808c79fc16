import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { Rules, World } from "ordain";

const rules = new Rules(readFileSync(new URL("../../content/rules.ord", import.meta.url), "utf8"));
const FARM = { kind: "Building", id: 1 };

function start() {
  const world = new World(rules);
  return { world, city: world.spawn("City") };
}

test("collections are arrays, and keys are fields", () => {
  const { world, city } = start();
  const other = world.spawn("City", { queue: [3, 1, 3], allies: [city], "stock.iron": 7 });
  assert.deepEqual(world.get(other, "queue"), [3, 1, 3]);
  assert.deepEqual(world.get(city, "allies"), [other]);
  world.set(city, "stock.iron", 2);
  assert.deepEqual([...world.column("City", "stock.iron")], [2, 7]);
  world.fill("City", "queue", [[5], []]);
  assert.deepEqual(world.get(city, "queue"), [5]);
  world.setGlobal("seen", ["iron", "grain", "iron"]);
  assert.deepEqual(world.global("seen"), ["grain", "iron"]);
  assert.throws(() => world.get(city, "stock"), /such as `stock\.grain`/);
  assert.throws(() => world.column("City", "queue"), { code: "type-mismatch" });
});

test("items can only be read", () => {
  const { world } = start();
  assert.deepEqual(world.find("Building", "Farm"), FARM);
  for (const change of [
    () => world.set(FARM, "cost", 1),
    () => world.fill("Building", "cost", [1, 2]),
    () => world.spawn("Building", { name: "Well" }),
    () => world.destroy(FARM),
  ]) {
    assert.throws(change, { code: "not-assignable" });
  }
  assert.equal(world.get(FARM, "cost"), 10);
});

test("actions are listed", () => {
  const { world, city } = start();
  assert.deepEqual(rules.actions, ["build", "share", "look"]);
  const [farm, mint, share] = world.offers(city);
  assert.deepEqual(farm, {
    action: "build",
    args: [FARM],
    title: "Build Farm",
    open: true,
    reasons: [],
    weight: 1,
  });
  assert.deepEqual([mint.reasons, share.args], [["Costs 99 gold"], [null]]);
  assert.deepEqual(world.offer(city, "build", ["Mint"]), mint);
  assert.deepEqual(world.offers(null), [world.offer(null, "look")]);
});

test("an action is all or nothing", () => {
  const { world, city } = start();
  const before = world.hash();
  const { taken, changes } = world.previewAction(city, "build", [FARM]);
  assert.deepEqual([taken.done, changes.find(({ name }) => name === "gold").after], [true, 10]);
  assert.deepEqual(world.take(city, "build", ["Mint"]), {
    done: false,
    outcome: "closed",
    reasons: ["Costs 99 gold"],
    fault: null,
  });
  assert.match(world.take(city, "share", [0]).fault, /zero/);
  assert.throws(() => world.take(city, "biuld"), { code: "unknown-action" });
  assert.equal(world.hash(), before);
  assert(world.take(city, "build", ["Farm"]).done);
  assert.equal(world.take(city, "build", ["Farm"]).outcome, "not-offered");
  assert.equal(world.offer(city, "build", ["Farm"]), null);
});

test("a tooltip has reasons or lines", () => {
  const { world, city } = start();
  world.set(city, "built", ["Farm"]);
  assert.deepEqual(world.tooltip("city.food", { city }).lines, [
    { title: "base", change: 1 },
    { title: "Farm", change: 2 },
  ]);
  assert.equal(world.tooltip('can(build("Mint"), city)', { city }).rendered, "Costs 99 gold");
  assert.deepEqual(world.explain("city.food", { city }).lines[1].item, FARM);
});
