// The result of `Rules.schema`. Its strings come from rules, so escape them for display.

import type { Value } from "./types.js";

export interface Schema {
  name: string;
  version: string;
  digest: string;
  /** The game and its mods, in load order. */
  packages: { name: string; version: string; digest: string }[];
  enums: (Declared & { members: Declared[] })[];
  kinds: KindSchema[];
  globals: FieldSchema[];
  constants: (Declared & { type: TypeSchema; value: Value })[];
  functions: FunctionSchema[];
  effects: FunctionSchema[];
  modifiers: DeclaredOn[];
  /** A `title` is given as it is written, with the quotes. */
  actions: (DeclaredOn & { title?: string })[];
  events: (DeclaredOn & { title?: string; options: string[] })[];
}

export interface Declared {
  name: string;
  /** The comment above the declaration and after it. It is empty if there is none. */
  comment: string;
  /** The game or mod that declares it. */
  package: string;
}

export interface DeclaredOn extends Declared {
  /** The kind that it is on. It is missing for the whole world. */
  on?: string;
  parameters: ParameterSchema[];
}

export interface KindSchema extends Declared {
  /** Whether its entities are items, which the rules fix. */
  isContent: boolean;
  /** The name of its parent link. */
  parent?: string;
  /** The names of the fields of its key. */
  key: string[];
  /** The fields that give each entity a place on a grid. */
  grid?: { x: string; y: string };
  fields: FieldSchema[];
  /** The functions of its items, or its stats with parameters. */
  functions: FunctionSchema[];
  effects: FunctionSchema[];
  items: Declared[];
}

export interface FieldSchema extends Declared {
  role: "stored" | "stat" | "derived";
  type: TypeSchema;
  /** For a keyed field, the enum or content of its keys. */
  by?: string;
  /** The names to read it by: its own, or one such as `stock.grain` for each key. */
  columns: string[];
  /** Whether the entity has the modifiers of the items in it. */
  isHeld: boolean;
  default: Value;
  /** Each end of the range is a number, or the text of a formula. */
  min?: number | string;
  max?: number | string;
}

export interface TypeSchema {
  /** The type as a declaration writes it, such as `decimal(2)` or `set Tile`. */
  name: string;
  class: "number" | "bool" | "text" | "enum" | "link" | "list" | "set" | "loc" | "other";
  /** The enum of a member, or the kind of a link. */
  of?: string;
  /** The decimal places that a stored number is rounded to. */
  places?: number;
  element?: TypeSchema;
}

export interface FunctionSchema extends Declared {
  parameters: ParameterSchema[];
  /** It is missing for an effect. */
  result?: TypeSchema;
  /** Whether the host supplies it. */
  isExtern: boolean;
}

export interface ParameterSchema {
  name: string;
  type: TypeSchema;
  /** Whether an action's offers list its values. Otherwise the caller gives one. */
  isListed: boolean;
}
