// Plays bindings/transcript/script.txt, whose README describes it, through the package.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { ChangeFeed, check, Formula, OrdainError, Rules, World } from "ordain";
import { readFolder } from "ordain/node";

/** @param {string} path */
const beside = (path) => new URL(`../../transcript/${path}`, import.meta.url);

/** @param {string} path */
const linesOf = (path) => readFileSync(beside(path), "utf8").trimEnd().split(/\r?\n/);

/**
 * Returns the parts of a result under the keys that the other languages give them.
 * @param {Record<string, unknown>} record
 * @returns {[string, unknown][]}
 */
function partsOf({ span, rendered, assignments, ...parts }) {
  assert.equal(rendered, parts.display);
  if ("before" in parts && "kind" in parts) delete parts.entity;
  /** @type {(key: string) => string} */
  const snakeCase = (key) => key.replace(/(?<=[a-z])[A-Z]/g, (it) => `_${it.toLowerCase()}`);
  return Object.entries({ ...parts, set: assignments }).map(([key, it]) => [snakeCase(key), it]);
}

/**
 * @param {any} value
 * @param {boolean} [isExplained] Only JavaScript has handles inside an explanation.
 * @returns {string}
 */
function show(value, isExplained = false) {
  if (value === null || value === undefined) return "none";
  if (typeof value === "string" || typeof value === "boolean") return JSON.stringify(value);
  if (typeof value !== "object") return String(Number(Number(value).toFixed(6)));
  if (Symbol.iterator in value) {
    return `[${Array.from(value, (it) => show(it, isExplained)).join(", ")}]`;
  }
  if (Object.keys(value).join() === "kind,id") {
    return isExplained ? show(value.id) : `${value.kind}#${value.id}`;
  }
  const parts = partsOf(value)
    .filter(([, part]) => part !== null && part !== undefined)
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(
      ([key, part]) =>
        `${key}: ${show(part, isExplained || ("omitted" in value && "role" in value))}`,
    );
  return `{${parts.join(", ")}}`;
}

let rules = new Rules("");
let world = new World(rules);
let other = world;
let feed = new ChangeFeed(rules);
let save = new Uint8Array();
/** @type {import("ordain").Entity | null} */
let spawned = null;
/** @type {Map<string, import("ordain").Checkpoint>} */
const checkpoints = new Map();

/** @type {(word: string) => any} */
function value(word) {
  if (word.startsWith("[")) return word.slice(1, -1).split(",").filter(Boolean).map(value);
  const [kind, id] = word.split("#");
  if (id) return world.entity(kind, Number(id));
  if (word === "$") return spawned;
  if (word === "none") return null;
  return /^(\d|true$|false$)/.test(word) ? JSON.parse(word) : word;
}

/** @param {string[]} words */
const named = (words) =>
  Object.fromEntries(words.map((it) => it.split("=")).map(([name, word]) => [name, value(word)]));

/**
 * The commands that have no result.
 * @type {Record<string, (...words: string[]) => void>}
 */
const changes = {
  load(game, ...folders) {
    const mods = Object.fromEntries(folders.map((it) => [it, readFolder(beside(it))]));
    rules = new Rules(readFolder(beside(game)), { mods, functions: { twice: ([n]) => 2 * n } });
  },
  compile(text) {
    rules = new Rules(text);
  },
  new(seed) {
    world = new World(rules, { seed: Number(seed) });
  },
  empty(seed) {
    world = new World(rules, { seed: Number(seed), empty: true });
  },
  restore() {
    world = new World(rules, { save });
  },
  clone() {
    other = world.clone();
  },
  swap() {
    [world, other] = [other, world];
  },
  feed() {
    feed = new ChangeFeed(rules);
  },
  feed_of(...names) {
    feed = new ChangeFeed(rules, names);
  },
  reload: (drops) => world.reload(rules, { dropUnknown: value(drops) }),
  set_seed: (seed) => world.setSeed(Number(seed)),
  tick: () => world.tick(),
  accept_interrupted_tick: () => world.acceptInterruptedTick(),
  spawn_many: (kind, count) => world.spawnMany(kind, Number(count)),
  set: (entity, field, it) => world.set(value(entity), field, value(it)),
  set_global: (name, it) => world.setGlobal(name, value(it)),
  fill: (kind, field, ...rest) => world.fill(kind, field, rest.map(value)),
  call: (effect, ...rest) => world.call(effect, rest.map(value)),
  apply: (text, ...rest) => world.apply(text, named(rest)),
  claim: (entity, it) => world.claim(value(entity), value(it)),
  choose: (event, id, option) => world.choose(event, Number(id), option),
  set_language: (language) => world.setLanguage(language),
  trace: (entity, field) => world.trace(value(entity), field),
  trace_global: (name) => world.trace(null, name),
  stop_tracing: () => world.stopTracing(),
  checkpoint: (name) => checkpoints.set(name, world.checkpoint()),
  roll_back: (name) => world.rollBack(checkpoints.get(name)),
  release: (name) => checkpoints.get(name).free(),
};

/** @type {Record<string, (...words: string[]) => unknown>} */
const questions = {
  check: (text) => check(text),
  manifest: () => [rules.name, rules.version, rules.ticks],
  packages: () => Object.fromEntries(rules.packages.map(({ name, version }) => [name, version])),
  overrides: () => rules.overrides,
  missing_functions: () => rules.missingFunctions,
  languages: () => rules.languages,
  actions: () => rules.actions,
  schema: () => rules.schema(),
  digest: () => rules.digest(),
  package_digests: () => rules.packageDigests(),
  run_tests: () => rules.runTests(),
  formula: (text, ...rest) => new Formula(text, named(rest)).run(named(rest)),
  explain_formula: (text, ...rest) => new Formula(text, named(rest)).explain(named(rest)),
  warnings: () => world.warnings,
  seed: () => world.seed,
  ticks: () => world.ticks,
  is_mid_tick: () => world.isMidTick,
  is_interrupted: () => world.isInterrupted,
  hash: () => world.hash(),
  column_hashes: () => world.columnHashes(),
  diff: () => other.diff(world),
  count: (kind) => world.count(kind),
  entities: (kind) => world.entities(kind),
  entity: (kind, id) => world.entity(kind, Number(id)),
  find: (kind, ...key) => world.find(kind, key.map(value)),
  contains: (entity) => world.contains(value(entity)),
  key: (entity) => world.key(value(entity)),
  get: (entity, field) => world.get(value(entity), field),
  global: (name) => world.global(name),
  ids: (kind) => world.entities(kind).map(({ id }) => id),
  column: (kind, field) => world.column(kind, field),
  links: (kind, field) => world.entities(kind).map((it) => world.get(it, field)?.id ?? 0),
  to_csv: (kind) => world.toCsv(kind),
  eval: (text, ...rest) => world.evaluate(text, named(rest)),
  eval_typed: (text, name, type, it) =>
    world.evaluate(text, { [name]: value(it) }, { [name]: type }),
  roll: (text, ...rest) => world.roll(text, named(rest)),
  explain: (text, ...rest) => world.explain(text, named(rest)),
  tooltip: (text, ...rest) => world.tooltip(text, named(rest)),
  faults: () => world.faults,
  offers: (entity) => world.offers(value(entity)),
  offer: (entity, action, ...rest) => world.offer(value(entity), action, rest.map(value)),
  can: (entity, action, ...rest) => world.can(value(entity), action, rest.map(value)),
  take: (entity, action, ...rest) => world.take(value(entity), action, rest.map(value)),
  preview_action: (entity, action, ...rest) =>
    world.previewAction(value(entity), action, rest.map(value)),
  preview: (text) => world.preview((copy) => copy.apply(text)),
  choices: () => world.choices,
  translate: (name) => world.translate(name),
  tick_phase: () => world.tickPhase(),
  destroy: (entity) => world.destroy(value(entity)),
  take_messages: () => world.takeMessages(),
  take_faults: () => world.takeFaults(),
  take_writes: () => world.takeWrites(),
  changes: () => world.changes(feed),
  save() {
    save = world.save();
    return save.length;
  },
  spawn(kind, ...fields) {
    spawned = world.spawn(kind, named(fields));
    return spawned;
  },
  tick_by_phases() {
    const seen = [];
    do seen.push(`${world.tickPhase().title} ${world.hash()}`);
    while (world.isMidTick);
    return seen;
  },
};

/** @param {string} line */
function play(line) {
  const [command, ...words] = line.split(" | ");
  try {
    if (command in questions) return show(questions[command](...words));
    changes[command](...words);
    return "ok";
  } catch (error) {
    if (!(error instanceof OrdainError)) throw error;
    const first = error.diagnostics.find(({ severity }) => severity === "error");
    return `error ${error.code}: ${first?.message}`;
  }
}

test("JavaScript gives the transcript", () => {
  const calls = linesOf("script.txt").filter((line) => line && !line.startsWith("#"));
  const transcript = calls.flatMap((line) => [`> ${line}`, play(line)]);
  assert.deepEqual(transcript, linesOf("expected.txt"));
});
