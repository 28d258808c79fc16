// What the page needs to know of a game's shape. All of it comes from the schema.

import type { FieldSchema, KindSchema, Rules, Schema, TypeSchema, World } from "ordain";

export type Kind = KindSchema;
export type Field = FieldSchema;
export type Action = Schema["actions"][number];
export type Type = TypeSchema;

/** A world, and the rules that it runs under. */
export interface Game {
  world: World;
  model: Model;
}

/** Returns the kind that a value of this type links to, if it is a single link. */
export function target(type: Type): string | undefined {
  return (type.class === "link" && type.of) || undefined;
}

export class Model {
  readonly schema: Schema;
  private readonly kinds: Map<string, Kind>;

  constructor(readonly rules: Rules) {
    this.schema = rules.schema();
    this.kinds = new Map(this.schema.kinds.map((kind) => [kind.name, kind]));
  }

  has(kind: string): boolean {
    return this.kinds.has(kind);
  }

  kind(name: string): Kind {
    const kind = this.kinds.get(name);
    if (!kind) throw new Error(`the rules have no kind ${name}`);
    return kind;
  }

  /** Finds a field by the name of one of its columns. A null kind stands for the globals. */
  field(kind: string | null, column: string): Field | undefined {
    const fields = kind === null ? this.schema.globals : this.kinds.get(kind)?.fields;
    return fields?.find(({ columns }) => columns.includes(column));
  }

  /** Returns the stored links of a kind, each with the kind that it leads to. */
  linksOf(kind: string): { field: Field; to: Kind }[] {
    return this.kind(kind).fields.flatMap((field) => {
      const to = field.role === "stored" && !field.by && target(field.type);
      return to ? { field, to: this.kind(to) } : [];
    });
  }

  /** Returns the field that says what an entity without a key is, such as a unit's type. */
  sortOf(kind: string): Field | undefined {
    const isSort = ({ name, type, isHeld }: Field) =>
      ["link", "text", "enum"].includes(type.class) &&
      (isHeld || name === "name" || name === "type");
    return this.kind(kind).fields.find(
      (field) => field.role === "stored" && !field.by && isSort(field),
    );
  }

  parentOf(kind: string): Kind | undefined {
    const { parent } = this.kind(kind);
    return this.linksOf(kind).find(({ field }) => field.name === parent)?.to;
  }

  /** A kind that is its own parent is not counted among its children. */
  childrenOf(kind: string): Kind[] {
    return this.schema.kinds.filter(
      ({ name }) => name !== kind && this.parentOf(name)?.name === kind,
    );
  }

  /** Returns the names of a kind and of all those below it. */
  family(kind: string): string[] {
    return [kind, ...this.childrenOf(kind).flatMap(({ name }) => this.family(name))];
  }

  /** Here and below, a null kind stands for the whole world. */
  actionsOn(kind: string | null): Action[] {
    return this.schema.actions.filter(({ on }) => (on ?? null) === kind);
  }

  action(name: string): Action | undefined {
    return this.schema.actions.find((action) => action.name === name);
  }

  /** Whether the kind, or one below it, takes actions. */
  takesActions(kind: string | null): boolean {
    return (kind ? this.family(kind) : [null]).some((own) => this.actionsOn(own).length > 0);
  }

  /** Whether the kind, or one below it, has events with options. */
  hasChoices(kind: string | null): boolean {
    const kinds: (string | null)[] = kind ? this.family(kind) : [null];
    return this.schema.events.some(({ on, options }) => options[0] && kinds.includes(on ?? null));
  }

  /** Whether there is anything to gain by taking over an entity of this kind. */
  isPlayable(kind: string | null): boolean {
    return this.hasChoices(kind) || (kind !== null && this.takesActions(kind));
  }

  /** The kinds that get a map. */
  get grids(): Kind[] {
    return this.schema.kinds.filter(({ grid }) => grid);
  }

  /** Whether a kind has places, takes no actions, and has others that stand on it by a link. */
  isStoodOn(kind: Kind): boolean {
    const standsOnIt = (own: Kind) =>
      !own.grid && this.linksOf(own.name).some(({ to }) => to === kind);
    return !!kind.grid && !this.actionsOn(kind.name)[0] && this.schema.kinds.some(standsOnIt);
  }

  /** Whether a value of this type can be pointed at on a map. */
  isOnMap(type: Type): boolean {
    if (type.class === "loc") return this.grids.length > 0;
    const kind = target(type);
    return !!kind && (!!this.kind(kind).grid || this.linksOf(kind).some(({ to }) => to.grid));
  }
}

/** Whether a kind's key is its place on the grid. */
export function isGround({ grid, key }: Kind): boolean {
  return !!grid && key.length === 2 && key.includes(grid.x) && key.includes(grid.y);
}
