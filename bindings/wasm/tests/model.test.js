// Makes seeded random calls, and compares the world with a plain list of entities and with a second
// world that gets the same writes but no reads.

import assert from "node:assert/strict";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { Rules, World } from "ordain";
import { readFolder } from "ordain/node";

const rules = new Rules(await readFolder(fileURLToPath(new URL("../../model", import.meta.url))));

function play(seed) {
  let state = seed;
  const below = (bound) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * bound);
  };
  const pick = (items) => items[below(items.length)];
  const [world, twin] = [new World(rules), new World(rules)];
  const inBoth = (method, ...args) => {
    const result = world[method](...args);
    assert.deepEqual(twin[method](...args), result);
    return result;
  };
  const armies = [0, 1, 2].map(() => inBoth("spawn", "Army"));
  let units = [];

  const spawn = ({ army, amount }) => {
    units.push({ entity: inBoth("spawn", "Unit", { army, hp: amount }), army, hp: amount });
  };
  const steps = [
    spawn,
    spawn,
    spawn,
    ({ one }) => {
      assert.ok(inBoth("destroy", one.entity));
      units = units.filter((unit) => unit !== one);
    },
    ({ one, amount }) => {
      inBoth("set", one.entity, "hp", amount);
      one.hp = amount;
    },
    ({ one, army }) => {
      inBoth("set", one.entity, "army", army);
      one.army = army;
    },
    ({ one, other, amount }) => {
      inBoth("call", "give", [one.entity, other.entity, amount]);
      one.hp -= amount;
      other.hp += amount;
    },
    ({ one, army, amount }) => {
      inBoth("apply", "u.hp += n; u.army = a", { u: one.entity, n: amount, a: army });
      Object.assign(one, { army, hp: one.hp + amount });
    },
    () => {
      inBoth("tick");
      for (const unit of units) unit.hp += 1;
    },
    ({ army, amount }) => {
      if (amount >= 30) return;
      inBoth("destroy", army);
      units = units.filter((unit) => unit.army !== army);
      armies[armies.indexOf(army)] = inBoth("spawn", "Army");
    },
    () => world[pick(["hash", "save"])](),
    ({ one }) => {
      const total = units.reduce((sum, unit) => sum + unit.hp, 0);
      assert.deepEqual(world.evaluate("[u.hp, sum(Unit, hp)]", { u: one.entity }), [one.hp, total]);
    },
  ];
  for (let done = 0; done < 150; done++) {
    const step = units.length < 2 ? spawn : pick(steps);
    step({ one: pick(units), other: pick(units), army: pick(armies), amount: below(100) });
  }

  const entities = world.entities("Unit").sort((a, b) => a.id - b.id);
  const read = (entity) => ({
    entity,
    army: world.get(entity, "army"),
    hp: world.get(entity, "hp"),
  });
  assert.deepEqual(entities.map(read), units);
  assert.equal(world.hash(), twin.hash());
}

for (let seed = 0; seed < 30; seed++) {
  test(`a world follows the model with the seed ${seed}`, () => play(seed));
}
