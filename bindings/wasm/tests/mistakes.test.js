import assert from "node:assert/strict";
import { test } from "node:test";
import { check, Formula, OrdainError, Rules, World } from "ordain";

test("an error holds every mistake, placed in the units of a JavaScript string", () => {
  const text = 'global year = 1\nrule r { log "👑é {yaer}"; year = "x" }';
  assert.throws(
    () => new Rules(text),
    (error) => {
      assert.ok(error instanceof OrdainError);
      const places = error.diagnostics.map(({ span }) => text.slice(span.from, span.to));
      assert.deepEqual([error.code, places], ["unknown-name", ["yaer", '"x"']]);
      assert.deepEqual(error.diagnostics[0].hints, ["did you mean `year`?"]);
      assert.deepEqual(error.diagnostics, check(text));
      return error.message.includes("rules.ord:2:19");
    },
  );
});

test("a check gives warnings too", () => {
  assert.deepEqual(
    check("fn idle() = 1").map(({ severity, code }) => [severity, code]),
    [["warning", "unused"]],
  );
});

const rules = new Rules("kind A { n: number; yes: bool }\nsetup { spawn A {} }");
const world = new World(rules);
const A = { kind: "A", id: 1 };
const loop = [];
loop.push(loop);

const WRONG = [
  [() => new Rules(5), /a game must be a string or an object of files, not 5/],
  [() => new Rules(new Map()), /must be a plain object/],
  [() => new Rules({ "a.ord": 5 }), /`a.ord` must be a string or a Uint8Array/],
  [() => new Rules("", { limts: {} }), /did you mean `limits`/],
  [() => new Rules("", { limits: { work: -1 } }), /`work` must be a whole number/],
  [() => new Rules("", { functions: { f: 1 } }), /`f` must be a function/],
  [() => new World(rules, 7), /the options must be a plain object, not 7/],
  [() => new World(rules, { seed: 0.5 }), /`seed` must be a whole number/],
  [() => new World(rules, { seed: -1n }), /`seed` must be a whole number/],
  [() => new World(rules, { seed: "1" }), /not a string/],
  [() => new World(rules, { save: [1] }), /must be a Uint8Array, not an array/],
  [() => new World(rules, { evaluator: "rows" }), /did you mean `row`/],
  [() => new Formula("1", {}, { dialect: "lua" }), /the choices are ordain, silvertree, globe/],
  [() => world.tick(Number.NaN), /not NaN/],
  [() => world.count(), /a kind must be a string, not undefined/],
  [() => world.get(1, "n"), /an entity must be/],
  [() => world.get(null, "n"), /an entity must be/],
  [() => world.get({ kind: "B", id: 1 }, "n"), /no kind `B`/],
  [() => world.get({ kind: "A", id: 2 ** 32 + 1 }, "n"), /an id must be/],
  [() => world.set(A, "n", Number.POSITIVE_INFINITY), /not finite/],
  [() => world.set(A, "n", undefined), /not undefined/],
  [() => world.evaluate("x", { x: loop }), /nests more than 32 deep/],
  [() => world.evaluate("1 / 0"), /division by zero/],
  [() => world.fill("A", "n", [1, 2]), /1 entities, but 2 values/],
  [() => world.column("A", "yes"), /`yes` does not hold numbers/],
  [() => world.fill("A", "yes", Float64Array.of(1)), /expected a bool/],
  [() => world.spawnMany("A", 2 ** 32 + 1), /cannot spawn/],
  [() => world.spawnMany("A", 2 ** 29), /memory/],
];
for (const [call, message] of WRONG) {
  test(`${String(call).slice(6)} is refused, and changes nothing`, () => {
    const before = world.hash();
    assert.throws(call, { name: "OrdainError", message });
    assert.equal(world.hash(), before);
  });
}

test("what the caller's own getter throws passes through, and leaves the world usable", () => {
  const fields = {
    get n() {
      throw new RangeError("mine");
    },
  };
  assert.throws(() => world.spawn("A", fields), RangeError);
  assert.equal(world.count("A"), 1);
});

test("what has been freed says so, and may be freed again", () => {
  const [own, formula] = [new Rules(""), new Formula("1")];
  const copy = new World(own).clone();
  let previewed;
  copy.preview((inner) => {
    previewed = inner;
  });
  for (const each of [own, copy, formula, copy]) each.free();
  const uses = [() => copy.tick(), () => copy.ticks, () => previewed.hash(), () => new World(own)];
  for (const use of [...uses, () => formula.evaluate()])
    assert.throws(use, { name: "OrdainError", code: "freed" });
  assert.ok(copy instanceof World);
});

test("files give the same world however they were saved", () => {
  const game = {
    "ordain.toml": 'name = "peru"\nversion = "1.0.0"\n',
    "a.ord": "kind N {\n  name: key\n  año: int\n}\n",
    "data/N.csv": "name,año\nPerú,1821\n",
  };
  const hash = (save) => {
    const files = Object.entries(game).map(([path, text]) => [path, save(text)]);
    return new World(new Rules(Object.fromEntries(files))).hash();
  };
  const marked = (text) => `\ufeff${text.replaceAll("\n", "\r\n")}`;
  const utf16 = (text) => Buffer.from(marked(text), "utf16le");
  for (const save of [marked, utf16, (text) => Buffer.from(text, "latin1")])
    assert.equal(hash(save), hash(String));
  const [{ column, hints }] = check(marked("const A = “a”"));
  assert.deepEqual([column, hints], [11, ['write straight double quotes: "text"']]);
});
