import { ChangeFeed, type Rules, type Value, type World } from "ordain";

export type Row = Record<string, Value>;

/** A copy of some fields of a world, which the change feed keeps up to date. */
export class Mirror {
  private readonly feed: ChangeFeed;
  private readonly kinds = new Map<string, Map<number, Row>>();

  /** Each name is that of a kind and a field, such as `Unit.tile`. */
  constructor(rules: Rules, names: string[]) {
    this.feed = new ChangeFeed(rules, names);
  }

  /** The entities of a kind, by id. */
  rows(kind: string): Map<number, Row> {
    const rows = this.kinds.get(kind) ?? new Map();
    this.kinds.set(kind, rows);
    return rows;
  }

  /** Returns the names of the fields that have changed. A spawn or a destruction changes `Kind.id`. */
  update(world: World): Set<string> {
    const changed = new Set<string>();
    for (const { kind, spawned, destroyed, fields } of world.changes(this.feed).kinds) {
      const rows = this.rows(kind);
      for (const { id } of destroyed) rows.delete(id);
      for (const { id } of spawned) rows.set(id, Object.create(null));
      if (spawned.length + destroyed.length > 0) changed.add(`${kind}.id`);
      for (const { field, entities, values } of fields) {
        changed.add(`${kind}.${field}`);
        for (const [at, { id }] of entities.entries())
          (rows.get(id) as Row)[field] = values[at] ?? null;
      }
    }
    return changed;
  }

  free(): void {
    this.feed.free();
  }
}
