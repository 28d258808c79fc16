// Later versions may add properties to the objects that Ordain returns, and cases to its unions.

/**
 * A handle to an entity. It stays valid across ticks, clones, saves and recompiled rules. Compare
 * handles by `kind` and `id`, not by object identity.
 *
 * An item of content is an entity that can only be read. Other rules may give it another id, so
 * store its name, which fields and actions accept in its place.
 */
export interface Entity {
  readonly kind: string;
  readonly id: number;
}

/** A value passed to or from rules. `none` is null, and an enum member is its name. */
export type Value = null | number | boolean | string | Entity | readonly Value[] | Named;

export interface Named {
  readonly [name: string]: Value;
}

/**
 * The type of every input of a formula, by name: `number`, `bool`, `text`, `loc`, an enum, a kind, or
 * a list such as `[Unit]`. Without them the values give the types, and a member of an enum is text.
 */
export type Types = Readonly<Record<string, string>>;

/**
 * The contents of a game's files by path: `ordain.toml`, `rules.ord`, `data/Nation.csv` and so on.
 */
export type Files = Readonly<Record<string, string | Uint8Array>>;

/**
 * Implements an `extern fn`. It must return the same result for the same arguments and world. If it
 * throws, that is a fault of one entity. `get` reads a field, and works only during the call.
 */
export type HostFunction = (
  // biome-ignore lint/suspicious/noExplicitAny: the rules declare the types, and they are checked before the call.
  args: any[],
  get: (entity: Entity, field: string) => Value,
) => Value;

/** Resource limits for rules. An omitted limit has its default, whatever the manifest says. */
export interface Limits {
  /** The maximum nesting depth of brackets and blocks. */
  nesting?: number;
  /** The maximum total size of the rules files, in bytes. */
  source?: number;
  /** The maximum steps of work in one tick or call. */
  work?: number;
  /** The maximum size of the world and its queued messages, in bytes. */
  memory?: number;
  /** The maximum bytes in one text, or elements in one list. */
  valueSize?: number;
  /** The maximum depth of a chain of reactions that trigger each other. */
  reactions?: number;
}

export interface InitOptions {
  /**
   * The URL of `ordain/ordain.wasm` if a bundler has moved it, or its bytes, or a compiled
   * `WebAssembly.Module`.
   */
  module_or_path?: string | object;
}

export interface RulesOptions {
  /** Each mod's files, including its manifest, keyed by the folder name to show in diagnostics. */
  mods?: Readonly<Record<string, Files>>;
  /** The host functions, keyed by the name of the `extern fn` that each implements. */
  functions?: Readonly<Record<string, HostFunction>>;
  /** Values that override `const` declarations, by name. */
  constants?: Named;
  limits?: Limits;
}

export interface WorldOptions {
  /** The seed of all random draws. It defaults to 0, or to the seed of the save. */
  seed?: number | bigint;
  /** Bytes from `World.save` to load instead of starting a new game. */
  save?: Uint8Array;
  /** Lets the save load although it holds what the rules no longer declare. */
  dropUnknown?: boolean;
  /** Starts with no entities, and without running `setup`. */
  empty?: boolean;
  /** Both evaluators produce identical results. `row` is the reference, and is far slower. */
  evaluator?: "batch" | "row";
}

export interface FormulaOptions {
  dialect?: "ordain" | "silvertree" | "globe";
  /** Host functions, keyed by a signature such as `height(x: number): number`. */
  functions?: Readonly<Record<string, (args: Parameters<HostFunction>[0]) => Value>>;
  seed?: number | bigint;
  limits?: Limits;
}

export interface Outcome {
  value: Value;
  /** The assignments made by the Silver Tree dialect's `set`, for the host to apply. */
  assignments: Named;
  warnings: Diagnostic[];
}

export interface Kind {
  name: string;
  /** The stored fields, as declared. A keyed field has one for each key, such as `stock.grain`. */
  fields: string[];
  /** The stored fields that are stats. */
  stats: string[];
  derived: string[];
}

/**
 * A range of a file in UTF-16 code units, as `String.prototype.slice` takes them. A byte order mark
 * is not counted.
 */
export interface Span {
  file: string;
  from: number;
  to: number;
}

/** A result that can be shown as plain text. */
export interface Displayed {
  /** The result as the command line shows it. */
  display: string;
  /** Another name for `display`. */
  rendered: string;
}

export interface Diagnostic extends Displayed {
  severity: "error" | "warning";
  /** Identifies the type of problem. It is stable, unlike the wording of the message. */
  code: string;
  message: string;
  hints: string[];
  file?: string;
  /** The line number, counted from 1. */
  line?: number;
  /** The column in code points, counted from 1. */
  column?: number;
  span?: Span;
}

/** A statement that was skipped `count` times. The other properties describe the first time. */
export interface Fault extends Diagnostic {
  rule: string;
  cause: string;
  count: number;
  /** The entity that the statement ran for, such as `Nation "France"`. */
  entity?: string;
  tick: number;
}

export interface TestOutcome {
  name: string;
  /** Each `expect` that did not hold. The test has passed if there is none. */
  failures: (Diagnostic & { explanation?: Explanation })[];
  faults: Fault[];
  messages: Message[];
}

/** A message from rules to the host. Its strings come from rules, so escape them for display. */
export type Message =
  | { type: "log"; tick: number; text: string }
  | { type: "emit"; tick: number; name: string; args: Value[] }
  /** An event fired. `option` is the one drawn, unless the host chooses or no option was open. */
  | {
      type: "event";
      tick: number;
      name: string;
      entity: Entity | null;
      title: string;
      option?: string;
    };

/** A part of a formula with its value, and the parts that it was computed from. */
export interface Part {
  text: string;
  span: Span;
  role: "part" | "taken" | "not-taken" | "not-needed" | "element";
  /** Missing if the part did not run or faulted, or is a very large inner part. */
  value?: Value;
  /** For a condition, whether it holds. */
  holds?: boolean;
  /** The cause of a fault, set on the part that faulted and on all its ancestors. */
  fault?: string;
  parts: Part[];
  /** For a stat, its base and its modifiers. Their changes, added in order, are exactly its value. */
  lines: StatLine[];
  /** How many further child parts were left out of `parts`. */
  omitted: number;
}

export interface Explanation extends Part, Displayed {}

export interface StatLine {
  /** The line's role in the stat. `limit` is the adjustment made by clamping and rounding. */
  term: "base" | "addition" | "percentage" | "factor" | "limit";
  amount: number;
  /** How much this line adds to the stat's value. */
  change: number;
  modifier?: string;
  /** The `title` of the modifier or of the item, if it has one. */
  title?: string;
  /** The item whose line this is. `modifier` is then its name. */
  item?: Entity;
  /** The entity that has the modifier, if that is not the entity whose stat this is. */
  holder?: Entity;
  /** The description of `holder`, such as `Nation "France"`. */
  holderName?: string;
  /** What attached the modifier, such as "rule `mobilise`". */
  source?: string;
  ticksLeft?: number;
  /** What the amount was computed from. */
  parts: Part[];
}

/** What a player should see of a formula. Its strings come from rules, so escape them for display. */
export interface Tooltip extends Displayed {
  value: Value;
  /** Why a condition fails. Empty if it holds. */
  reasons: string[];
  /** For a stat, one line for each title. They are rounded so that they add up to `value`. */
  lines: { title: string; change: number }[];
}

/** An action with its arguments, as a player would see it on a button. */
export interface Offer {
  action: string;
  /** A value for each parameter. It is null where the caller must give one. */
  args: Value[];
  title: string;
  /** Whether every requirement holds. If not, `reasons` says why. */
  open: boolean;
  reasons: string[];
  weight: number;
}

/** What has come of `World.take`. Unless it is `done`, the world is unchanged. */
export interface Taken {
  done: boolean;
  outcome: "done" | "not-offered" | "closed" | "faulted";
  /** Why the offer is closed. */
  reasons: string[];
  /** The fault that undid the action, as text with a source excerpt. */
  fault: string | null;
}

export interface ActionPreview extends Preview {
  taken: Taken;
}

/** An event that has happened to a claimed entity, and waits for `World.choose`. */
export interface Choice {
  event: string;
  id: number;
  entity: Entity | null;
  title: string;
  options: { name: string; text: string; isOpen: boolean; condition?: Explanation }[];
}

export interface Preview extends Displayed {
  changes: Change[];
  /** How many further changes were left out of `changes`. */
  omitted: number;
  messages: Message[];
  faults: Fault[];
}

export interface Change extends Displayed {
  action: "set" | "spawn" | "destroy" | "attach" | "detach" | "fire" | "resolve";
  /** Null for a global, or an event of the whole world. */
  entity: Entity | null;
  /** The kind and the id of `entity`. The kind is empty if that is null. */
  kind: string;
  id: number;
  key: Value;
  /** The name of the field, modifier or event that changed. */
  name: string;
  /** The value before the change. A link is shown as its target's key, or else its id. */
  before: Value;
  /**
   * The value after the change. For a new entity it holds the fields, and for a modifier or an
   * event the ticks until it ends or is due.
   */
  after: Value;
}

/** A change of a field that is being traced. */
export interface Write extends Displayed {
  tick: number;
  /** The field or global that was written, such as `Nation "France".money`. */
  target: string;
  before: Value;
  after: Value;
  /** What was running, such as "rule `taxes`". */
  by: string;
  file?: string;
  line?: number;
}

/** What a mod does to a declaration of an earlier package. */
export interface Override extends Displayed {
  package: string;
  action: "overrides" | "disables" | "extends" | "patches";
  /** The declaration that is changed, such as "rule `taxes`". */
  declaration: string;
  /** The later mod that overrides or disables the same declaration, if there is one. */
  lostTo?: string;
}

/** A part of a tick that has just run, such as a rule. */
export interface Phase {
  title: string;
  /** The game or mod that declares it. */
  package: string;
  rows: number;
  work: number;
  /** Whether it has ended its tick. */
  isLast: boolean;
}

/** The net changes since a feed was last read. */
export interface Changes {
  kinds: KindChanges[];
  globals: { name: string; value: Value }[];
}

export interface KindChanges {
  kind: string;
  /** The new entities. Each of them is also listed under every field. */
  spawned: Entity[];
  destroyed: Entity[];
  /** For each field, the entities in which it is new or has changed, and its value in each. */
  fields: { field: string; entities: Entity[]; values: Value[] }[];
}
