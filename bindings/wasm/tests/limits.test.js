import assert from "node:assert/strict";
import { test } from "node:test";
import { check, Rules, World } from "ordain";
import { chains, deep, deepest, greedy } from "./hostile.js";

const limits = { nesting: 1000 };

for (const [name, game] of deep) {
  test(`${name} run at the deepest that is allowed, and deeper ones are refused`, () => {
    const depth = deepest(game);
    assert.ok(depth > 35, `${depth}`);
    const rules = new Rules(game(depth));
    const worlds = ["batch", "row"].map((evaluator) => new World(rules, { evaluator }));
    for (const world of worlds) world.tick();
    assert.equal(worlds[0].hash(), worlds[1].hash());
    for (const more of [depth + 1, 5000])
      assert.equal(check(game(more), { limits })[0].code, "limit");
  });
}

for (const [name, game] of greedy) {
  test(`${name}: the default limits stop it within 32 bits of memory`, () => {
    const world = new World(new Rules(game));
    assert.throws(() => world.tick(), { code: "limit" });
    world.free();
  });
}

test("a chain of reactions is stopped before the stack is", () => {
  for (const game of chains) {
    const world = new World(new Rules(game, { limits: { reactions: 1000 } }));
    assert.throws(() => world.tick(), { code: "limit", message: /reactions/ });
  }
});

test("plain reactions go as deep as the default limit allows", () => {
  const world = new World(
    new Rules(`kind A { n: int }
    setup { spawn A {} }
    on A.n changed { if n < 32 { n += 1 } }`),
  );
  world.apply("A { n = 1 }");
  assert.equal(world.evaluate("sum(A, n)"), 32);
});

test("a half-done tick must be accepted", () => {
  const game = "global x = 0\nrule r { x += 1; if x == 1 { repeat 1e12 { x += 1 } } }";
  const world = new World(new Rules(game));
  assert.throws(() => world.tick(), { code: "limit" });
  assert.equal(world.isInterrupted, true);
  assert.throws(() => world.tick(), { code: "interrupted" });
  assert.throws(() => world.save(), { code: "interrupted" });
  world.acceptInterruptedTick();
  world.tick();
  assert.deepEqual([world.isInterrupted, world.global("x")], [false, 2]);
});
