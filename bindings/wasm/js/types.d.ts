// Later versions may add properties to what Ordain gives, and cases to its unions.

/** A handle that stays valid across ticks, clones, saves and recompiled rules. Compare its parts, not the object. */
export interface Entity {
  readonly kind: string;
  readonly id: number;
}

/** What passes to and from rules. `none` is null, and a member of an enum is its name. */
export type Value = null | number | boolean | string | Entity | readonly Value[] | Named;

export interface Named {
  readonly [name: string]: Value;
}

/** A game's folder, by path: `ordain.toml`, `rules.ord`, `data/Nation.csv` and so on. */
export type Files = Readonly<Record<string, string | Uint8Array>>;

/**
 * Supplies an `extern fn`. It must give the same result for the same arguments and world.
 * What it throws is a fault of one entity. `get` reads a field, and works only during the call.
 */
export type HostFunction = (
  // biome-ignore lint/suspicious/noExplicitAny: the rules declare the types, and they are checked before the call.
  args: any[],
  get: (entity: Entity, field: string) => Value,
) => Value;

/** Those that are left out have their defaults, whatever the manifest says. */
export interface Limits {
  /** Levels of brackets and blocks. */
  nesting?: number;
  /** Bytes of all rules files together. */
  source?: number;
  /** Steps in one tick or call. */
  work?: number;
  /** Bytes of the world with its waiting messages. */
  memory?: number;
  /** Bytes of one text, or elements of one list. */
  valueSize?: number;
  /** Levels of reactions to what reactions do. */
  reactions?: number;
}

export interface InitOptions {
  /** The address of `ordain/ordain.wasm` if a bundler has moved it, its bytes, or its `WebAssembly.Module`. */
  module_or_path?: string | object;
}

export interface RulesOptions {
  /** The files of each, with its manifest, by the folder that diagnostics show for it. */
  mods?: Readonly<Record<string, Files>>;
  /** By the name of the `extern fn`. */
  functions?: Readonly<Record<string, HostFunction>>;
  /** Other values for each named `const`. */
  constants?: Named;
  limits?: Limits;
}

export interface WorldOptions {
  /** Without it the seed is 0, or that of the save. */
  seed?: number | bigint;
  /** Bytes from `World.save` to go on from. */
  save?: Uint8Array;
  /** Lets the save load although it holds what the rules no longer declare. */
  dropUnknown?: boolean;
  /** Starts with no entities, and without running `setup`. */
  empty?: boolean;
  /** Both give the same bits. `row` is the definition, and far slower. */
  evaluator?: "batch" | "row";
}

export interface FormulaOptions {
  dialect?: "ordain" | "silvertree" | "globe";
  /** By signature, such as `height(x: number): number`. */
  functions?: Readonly<Record<string, (args: Parameters<HostFunction>[0]) => Value>>;
  seed?: number | bigint;
  limits?: Limits;
}

export interface Outcome {
  value: Value;
  /** What Silver Tree's `set` yields, for the host to apply. */
  assignments: Named;
  warnings: Diagnostic[];
}

export interface Kind {
  name: string;
  /** The stored fields, as declared. */
  fields: string[];
  /** Those of them that are stats. */
  stats: string[];
  derived: string[];
}

/** A stretch of a file, in the units of `String.prototype.slice`. A byte order mark is not counted. */
export interface Span {
  file: string;
  from: number;
  to: number;
}

export interface Diagnostic {
  severity: "error" | "warning";
  /** Stable, unlike the wording of the message. */
  code: string;
  message: string;
  hints: string[];
  file?: string;
  /** From 1. */
  line?: number;
  /** In code points, from 1. */
  column?: number;
  span?: Span;
  /** As the command line shows it, with an excerpt. */
  rendered: string;
}

/** Its texts come from rules, so escape them before showing them. */
export type Message =
  | { type: "log"; tick: number; text: string }
  | { type: "emit"; tick: number; name: string; args: Value[] }
  /** It has the `option` that was drawn, unless the host chooses or none was open. */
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
  /** The cause, in the part that faulted and in all above it. */
  fault?: string;
  parts: Part[];
  /** For a stat, its base and its modifiers. Their changes, added in order, are exactly its value. */
  lines: StatLine[];
  /** How many more parts there are. */
  omitted: number;
}

export interface Explanation extends Part {
  /** The whole tree as plain text. */
  rendered: string;
}

export interface StatLine {
  /** `limit` is what the stat's range and rounding take or give. */
  term: "base" | "addition" | "percentage" | "factor" | "limit";
  amount: number;
  /** What it adds to the stat. */
  change: number;
  modifier?: string;
  /** Who has the modifier, if that is another than the entity of the stat. */
  holder?: Entity;
  /** What attached it, such as "rule `mobilise`". */
  source?: string;
  ticksLeft?: number;
  /** What the amount was computed from. */
  parts: Part[];
}

/** An event that has happened to a claimed entity, and waits for `World.choose`. */
export interface Choice {
  event: string;
  id: number;
  entity: Entity | null;
  title: string;
  options: { name: string; text: string; isOpen: boolean; condition?: Explanation }[];
}

export interface Preview {
  changes: Change[];
  /** How many more changes there are. */
  omitted: number;
  messages: Message[];
  faults: Diagnostic[];
}

export interface Change {
  action: "set" | "spawn" | "destroy" | "attach" | "detach" | "fire" | "resolve";
  /** Null for a global, or an event of the whole world. */
  entity: Entity | null;
  key: Value;
  /** The field, the modifier or the event. */
  name: string;
  /** A link is the key of its target, or else its id. */
  before: Value;
  /** For a new entity, its fields. For a modifier or an event, the ticks until it ends or is due. */
  after: Value;
  /** As a line of English. */
  rendered: string;
}

/** A change of a field that is being traced. */
export interface Write {
  tick: number;
  /** Such as `Nation "France".money`. */
  target: string;
  before: Value;
  after: Value;
  /** What was running, such as "rule `taxes`". */
  by: string;
  file?: string;
  line?: number;
  /** As a line of English. */
  rendered: string;
}

/** What a mod does to a declaration of an earlier package. */
export interface Override {
  package: string;
  action: "overrides" | "disables" | "extends" | "patches";
  /** Such as "rule `taxes`". */
  declaration: string;
  /** The later mod that overrides or disables it again. */
  lostTo?: string;
}
