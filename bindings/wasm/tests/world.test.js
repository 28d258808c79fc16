import assert from "node:assert/strict";
import { test } from "node:test";
import { Rules, World } from "ordain";

const rules = new Rules({
  "rules.ord": `
    enum Job { farmer, soldier }
    global year: int = 1836
    kind Nation { name: key; money: decimal(2); people = sum(Pop, size) }
    kind Pop { nation: parent Nation; job: Job; size: int in 0..1000; key(nation, job) }
    kind Unit { hp: number; hurt: bool }
    effect grant(n: Nation, gift: number) { n.money += gift; emit granted(n, gift) }
    rule taxes { Nation { money += people * random(); log "{name} has paid" } }`,
  "data/Nation.csv": "name\nPeru\nChile",
  "data/Pop.csv": "nation,job,size\nPeru,farmer,300\nChile,farmer,50\nPeru,soldier,20",
});
const PERU = { kind: "Nation", id: 1 };

test("rules list what they declare", () => {
  assert.deepEqual(rules.kinds[0], {
    name: "Nation",
    fields: ["name", "money"],
    stats: [],
    derived: ["people"],
  });
  assert.deepEqual(rules.globals, ["year"]);
});

test("entities are plain objects that are found, read, written and destroyed", () => {
  const world = new World(rules);
  assert.deepEqual(world.find("Nation", "Peru"), PERU);
  assert.equal(world.find("Nation", "Mu"), null);
  const soldiers = structuredClone(world.find("Pop", [PERU, "soldier"]));
  world.set(soldiers, "size", 5000);
  assert.deepEqual([world.get(PERU, "people"), world.get(soldiers, "nation")], [1300, PERU]);
  assert.deepEqual([world.key(PERU), world.key(soldiers)], ["Peru", null]);
  assert.deepEqual(
    world.entities("Pop").map(({ id }) => id),
    [1, 3, 2],
  );
  assert.deepEqual(
    [world.destroy(PERU), world.contains(soldiers), world.count("Pop")],
    [true, false, 1],
  );
  assert.throws(() => world.get(PERU, "money"), { code: "no-entity" });
});

test("a spawn takes fields, and a refused one creates nothing", () => {
  const world = new World(rules, { empty: true });
  const mu = world.spawn("Nation", { name: "Mu", money: 1.005 });
  assert.equal(world.get(mu, "money"), 1.01);
  assert.throws(() => world.spawn("Nation", { name: "Mu" }), { code: "fault" });
  assert.throws(() => world.spawn("Nation", { nmae: "Ys" }), /did you mean `name`/);
  assert.equal(world.toCsv("Nation").trim().split(/\r?\n/).at(-1), "1,Mu,1.01");
});

test("columns pass as typed arrays, and are copies", () => {
  const world = new World(rules);
  world.spawnMany("Unit", 3);
  world.fill("Unit", "hp", Float64Array.of(1, 2, 3));
  world.fill("Unit", "hurt", [true, false, true]);
  const before = world.column("Unit", "hp");
  world.apply("Unit where hurt { hp *= 10 }");
  assert.deepEqual(
    [before, world.column("Unit", "hp")],
    [Float64Array.of(1, 2, 3), Float64Array.of(10, 2, 30)],
  );
  assert.deepEqual(world.column("Nation", "people"), Float64Array.of(320, 50));
  world.fill("Unit", "hp", Int32Array.of(4, 5, 6));
  assert.throws(() => world.fill("Unit", "hp", Float64Array.of(7, Number.NaN, 9)), /at index 1/);
  assert.deepEqual([...world.column("Unit", "hp")], [4, 5, 6]);
});

test("effects, ticks and globals give messages in order", () => {
  const world = new World(rules);
  world.call("grant", [PERU, 5]);
  world.setGlobal("year", 1900.4);
  world.tick();
  assert.deepEqual(world.takeMessages(), [
    { type: "emit", tick: 0, name: "granted", args: [PERU, 5] },
    { type: "log", tick: 1, text: "Peru has paid" },
    { type: "log", tick: 1, text: "Chile has paid" },
  ]);
  assert.deepEqual([world.takeMessages(), world.global("year"), world.ticks], [[], 1900, 1]);
});

test("formulas take inputs, and only a roll draws afresh", () => {
  const world = new World(rules);
  assert.deepEqual(world.evaluate("[n.people * rates.tax]", { n: PERU, rates: { tax: 2 } }), [640]);
  assert.deepEqual(world.elementsOf("map(Nation limit 1, money)"), [PERU]);
  assert.equal(world.elementsOf("[1]"), undefined);
  assert.equal(world.evaluate("random()"), world.evaluate("random()"));
  assert.notEqual(world.roll("random()"), world.roll("random()"));
});

test("an explanation goes through derived fields, and says where they are written", () => {
  const whole = new World(rules).explain("n.people", { n: PERU });
  const sum = whole.parts.find(({ text }) => text === "sum(Pop, size)");
  assert.deepEqual([whole.value, sum.span.file], [320, "rules.ord"]);
  assert.deepEqual(
    sum.parts.map(({ value, parts }) => [value.id, parts[0].value]),
    [
      [1, 300],
      [3, 20],
    ],
  );
  assert.match(whole.rendered, /^n\.people → 320\n/);
});

test("a fault is a warning, and the run goes on", () => {
  const world = new World(rules);
  world.apply("Nation { money = 1 / (id - 1) }");
  assert.match(world.faults[0].message, /division by zero.*Peru/);
  assert.deepEqual(
    [world.takeFaults().length, world.faults, [...world.column("Nation", "money")]],
    [1, [], [0, 1]],
  );
});

test("a clone, a save and the row evaluator all go on alike, and another seed does not", () => {
  const seed = 2n ** 64n - 1n;
  const world = new World(rules, { seed });
  const others = [
    world.clone(),
    new World(rules, { save: world.save() }),
    new World(rules, { seed, evaluator: "row" }),
  ];
  const reseeded = new World(rules, { seed: seed - 1n });
  for (const each of [world, reseeded, ...others]) each.tick(5);
  for (const other of others) assert.equal(other.hash(), world.hash());
  assert.notDeepEqual(reseeded.column("Nation", "money"), world.column("Nation", "money"));
  assert.throws(() => new World(rules, { save: world.save().slice(0, -3) }), { code: "bad-save" });
});

test("a world outlives the freeing of its rules", () => {
  const own = new Rules("const STEP = 1\nglobal n = 0\nrule r { n += STEP }", {
    constants: { STEP: 7 },
  });
  const world = new World(own);
  own.free();
  world.tick(2);
  assert.equal(world.global("n"), 14);
});

test("a field may have a name that means something to JavaScript", () => {
  const world = new World(new Rules("kind constructor { __proto__: number }"));
  const entity = world.spawn("constructor", JSON.parse('{"__proto__": 4}'));
  assert.equal(world.get(entity, "__proto__"), 4);
});
