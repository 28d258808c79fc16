import assert from "node:assert/strict";
import { test } from "node:test";
import { Formula, Rules, World } from "ordain";

const GAME = `
  extern fn far(t: Town): number
  kind Town { x: number; far2: number; again = far(it) }
  setup { spawn Town { x = 3 }; spawn Town { x = 10 } }
  rule measure { Town { far2 = far(it) } }`;

const start = (far) => new World(new Rules(GAME, { functions: { far } }));

test("a host function reads fields", () => {
  const world = start(([town], get) => get(town, "x") * 2);
  world.tick();
  assert.deepEqual([...world.column("Town", "far2")], [6, 20]);
});

test("one that is missing is listed, and stops a run", () => {
  const rules = new Rules(GAME);
  assert.deepEqual(rules.missingFunctions, ["far"]);
  assert.throws(() => new World(rules).tick(), { code: "missing-extern" });
});

let running;
const FAILURES = [
  ["throws", () => JSON.parse("{"), /SyntaxError/],
  ["gives text", () => "far", /expected a number/],
  ["gives nothing", () => {}, /not undefined/],
  ["is async", async () => 1, /plain object/],
  ["misspells a field", ([town], get) => get(town, "far3"), /no field/],
  ["uses the running world", () => running.tick(), /cannot use the world/],
  ["calls itself through a field", ([town], get) => get(town, "again"), /4 deep/],
];
for (const [name, far, message] of FAILURES) {
  test(`one that ${name} is a fault of that entity alone`, () => {
    running = start((args, get) => (args[0].id === 1 ? far(args, get) : 5));
    running.tick();
    assert.match(running.faults[0].message, message);
    assert.deepEqual([...running.column("Town", "far2")], [0, 5]);
  });
}

test("`get` throws once the call is over", () => {
  let late;
  const world = start(([town], get) => {
    late = () => get(town, "x");
    return late();
  });
  world.tick();
  assert.throws(late, Error);
  assert.equal(world.evaluate("sum(Town, far2)"), 13);
});

test("a formula takes inputs by name, and functions by signature", () => {
  const functions = { "twice(x: number): number": ([x]) => 2 * x };
  const formula = new Formula("twice(a) - unit.armor", { a: 0, unit: { armor: 0 } }, { functions });
  assert.equal(formula.evaluate({ unit: { armor: 4 }, a: 15 }), 26);
  assert.throws(() => formula.evaluate({ a: 1 }), /unit/);
});

test("a formula's draws follow its seed, and an explanation shows the next", () => {
  const [first, second] = [7, 7].map((seed) => new Formula("random()", {}, { seed }));
  const next = first.explain().value;
  assert.deepEqual([first.evaluate(), second.evaluate()], [next, next]);
  assert.notEqual(first.evaluate(), next);
});

test("Silver Tree yields assignments", () => {
  const formula = new Formula("set(money, money / 4)", { money: 0 }, { dialect: "silvertree" });
  assert.deepEqual(formula.run({ money: 90 }), {
    value: null,
    assignments: { money: 22 },
    warnings: [],
  });
});
