import assert from "node:assert/strict";
import { test } from "node:test";
import { check, Rules, World } from "ordain";

const GAME = {
  "ordain.toml": 'name = "war"\nversion = "1.2.0"\nticks = 9',
  "rules.ord": `const BONUS = 2
    global tribute = 0
    kind Army { name: key; gold: int; stat attack: number = 10 }
    modifier drilled on Army { attack += BONUS; attack += 50% }
    rule pay { Army { gold += 3 }; tribute += 1 }
    event offer on Army mean 1 once per entity {
      title "An offer for {name}"
      option drill "Drill" { gold -= 1; attach drilled for 4; log "drilled" }
      option retire "Retire" where gold > 99 { destroy }
    }
    test "pays" { advance 2; expect tribute == 2 }
    test "fails" { expect tribute == 1 }`,
  "data/Army.csv": "name\nNorth\nSouth",
  "locale/fr.ftl": "drilled = Entraînée",
};
const MOD = {
  "ordain.toml": 'name = "elite"\nversion = "1.0.0"\n[depends]\nwar = "1"',
  "elite.ord": "override const BONUS = 30\nglobal medals = 1",
};
const rules = new Rules(GAME);
const NORTH = { kind: "Army", id: 1 };

function offered(own = rules) {
  const world = new World(own);
  world.claim(NORTH);
  world.tick();
  return world;
}

test("the manifest, the languages and the tests of a game are read", () => {
  assert.deepEqual(
    [rules.name, rules.version, rules.ticks, rules.languages],
    ["war", "1.2.0", 9, ["fr"]],
  );
  assert.deepEqual(
    rules.runTests().map(({ name, failures }) => [name, failures.length]),
    [
      ["pays", 0],
      ["fails", 1],
    ],
  );
  const world = new World(rules);
  world.setLanguage("fr");
  assert.deepEqual(
    [world.translate("drilled"), world.translate("other")],
    ["Entraînée", undefined],
  );
});

test("a claimed entity's event waits, and another's is drawn", () => {
  const world = offered();
  const [{ event, id, entity, title, options }, ...others] = world.choices;
  assert.deepEqual([entity, title, others], [NORTH, "An offer for North", []]);
  assert.deepEqual(
    options.map(({ isOpen, condition }) => [isOpen, condition?.holds]),
    [
      [true, undefined],
      [false, false],
    ],
  );
  const events = world.takeMessages().filter(({ type }) => type === "event");
  assert.deepEqual(
    events.map(({ option }) => option),
    [undefined, "drill"],
  );
  assert.throws(() => world.choose(event, id, "retire"), { code: "bad-choice" });
  world.choose(event, id, "drill");
  assert.deepEqual([world.choices, world.get(NORTH, "attack")], [[], 18]);
});

test("a preview says what would change, and changes nothing", () => {
  const world = offered();
  const [hash, [{ event, id }]] = [world.hash(), world.choices];
  const { changes, messages } = world.preview((copy) => copy.choose(event, id, "drill"));
  const sets = changes.filter(({ action }) => action === "set");
  assert.deepEqual(
    sets.map(({ entity, name, before, after }) => [entity, name, before, after]),
    [
      [NORTH, "attack", 10, 18],
      [NORTH, "gold", 3, 2],
    ],
  );
  assert.deepEqual(
    messages.map(({ text }) => text),
    ["drilled"],
  );
  assert.throws(() => world.preview((copy) => copy.apply("oops = 1")), { code: "unknown-name" });
  assert.deepEqual(world.preview((copy) => copy.free()).changes, []);
  assert.equal(world.hash(), hash);
});

test("a stat is explained by lines that add up to it", () => {
  const world = new World(rules);
  world.apply("army { attach drilled for ticks }", { army: NORTH, ticks: 4 });
  const { value, lines } = world.explain("army.attack", { army: NORTH });
  assert.deepEqual([value, rules.kinds[0].stats], [18, ["attack"]]);
  assert.deepEqual(
    lines.map(({ term, change, modifier, ticksLeft }) => [term, change, modifier, ticksLeft]),
    [
      ["base", 10, undefined, undefined],
      ["addition", 2, "drilled", 4],
      ["percentage", 6, "drilled", 4],
    ],
  );
});

test("a trace names the rule that changed a field or a global", () => {
  const world = offered();
  world.trace(NORTH, "gold");
  world.trace(null, "tribute");
  world.tick();
  world.stopTracing();
  world.tick();
  assert.deepEqual(
    world.takeWrites().map(({ by, line, before, after }) => [by, line, before, after]),
    [
      ["rule `pay`", 5, 3, 6],
      ["rule `pay`", 5, 1, 2],
    ],
  );
});

test("a mod overrides the game, and a save outlives it only if asked", () => {
  const modded = new Rules(GAME, { mods: { "mods/elite": MOD } });
  assert.deepEqual(
    modded.packages.map(({ name }) => name),
    ["war", "elite"],
  );
  const change = { package: "elite", action: "overrides", declaration: "const `BONUS`" };
  const display = "`elite` overrides const `BONUS`";
  assert.deepEqual(modded.overrides, [{ ...change, display, rendered: display }]);
  const world = offered(modded);
  assert.equal(world.evaluate('Army["South"].attack'), 60);
  const save = world.save();
  assert.throws(() => new World(rules, { save }), { code: "save-mismatch" });
  assert.match(new World(rules, { save, dropUnknown: true }).warnings[0].rendered, /medals/);
});

test("a mod's mistake is placed in its folder", () => {
  const [first] = check(GAME, {
    mods: { "mods/elite": { ...MOD, "elite.ord": "rule r { oops = 1 }" } },
  });
  assert.equal(first.span.file, "mods/elite/elite.ord");
});
