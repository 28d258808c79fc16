// Feeds and checkpoints, where the transcript cannot reach: what is JavaScript's own.

import assert from "node:assert/strict";
import { test } from "node:test";
import { ChangeFeed, Rules, World } from "ordain";

const rules = new Rules("global gold: int; rule mine { gold += 1 }");

test("a freed feed or checkpoint throws, and leaves the world usable", () => {
  const world = new World(rules);
  const [feed, checkpoint] = [new ChangeFeed(rules), world.checkpoint()];
  world.tick();
  for (const handle of [feed, checkpoint, feed, checkpoint]) handle.free();
  assert.throws(() => world.changes(feed), { code: "freed" });
  assert.throws(() => world.rollBack(checkpoint), { code: "freed" });
  world.tick();
  assert.equal(world.global("gold"), 2);
});

test("a checkpoint may outlive its world", () => {
  const world = new World(rules);
  const checkpoint = world.checkpoint();
  world.free();
  assert.throws(() => new World(rules).rollBack(checkpoint), { code: "stale-checkpoint" });
});

test("wrong arguments throw", () => {
  const world = new World(rules);
  assert.throws(() => new ChangeFeed(rules, "gold"), { code: "type-mismatch" });
  assert.throws(() => world.changes(world.checkpoint()), /ChangeFeed/);
  assert.throws(() => world.evaluate("a + b", { a: 1, b: 2 }, { a: "number" }), /`b` has no type/);
});

test("a host function that reads the feed being read is busy", () => {
  const game = "extern fn peek(): number; kind Town { seen = peek() }; setup { spawn Town {} }";
  const peek = () => {
    assert.throws(() => spare.changes(feed), { code: "busy" });
    return 1;
  };
  const hosted = new Rules(game, { functions: { peek } });
  const [feed, spare] = [new ChangeFeed(hosted, ["Town.seen"]), new World(hosted)];
  assert.deepEqual(new World(hosted).changes(feed).kinds[0].fields[0].values, [1]);
});
