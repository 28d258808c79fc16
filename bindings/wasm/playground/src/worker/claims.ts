import type { Entity } from "ordain";
import { isSame } from "../project.ts";
import { attempt } from "./attempt.ts";
import type { Game, Kind } from "./model.ts";
import { isEntity } from "./shown.ts";

const MOST_ANCESTORS = 20;

/** Who the player plays. The events of those entities wait for the player's choice. */
export class Claims {
  /** Null stands for the whole world. */
  private direct: { entity: Entity | null; isWhole: boolean }[] = [];
  /** The entities that are claimed because an ancestor is. */
  private inherited: Entity[] = [];

  /** The entities that the player has taken over, and that still exist. */
  played({ world, model }: Game): Entity[] {
    const entities = this.direct.flatMap(({ entity }) => entity ?? []);
    return entities.filter((entity) => model.has(entity.kind) && world.contains(entity));
  }

  has(entity: Entity | null): boolean {
    return this.direct.some((own) => isSame(own.entity, entity));
  }

  hasWhole(entity: Entity): boolean {
    return this.direct.some((own) => own.isWhole && isSame(own.entity, entity));
  }

  set(game: Game, entity: Entity | null, isClaimed: boolean, isWhole: boolean): void {
    game.world.claim(entity, isClaimed);
    this.direct = this.direct.filter((own) => !isSame(own.entity, entity));
    if (isClaimed) this.direct.push({ entity, isWhole });
  }

  /** Claims the descendants that the player has gained, and gives up those that were lost. */
  renew(game: Game): void {
    const { world, model } = game;
    const descendants = (entity: Entity): Entity[] =>
      model
        .childrenOf(entity.kind)
        .filter((kind) => model.hasChoices(kind.name))
        .flatMap((kind) => children(game, entity, kind))
        .flatMap((child) => [child, ...descendants(child)]);
    const played = this.played(game).filter(({ kind }) => !model.kind(kind).isContent);
    const now = played.filter((entity) => this.hasWhole(entity)).flatMap(descendants);
    for (const entity of this.inherited) attempt(() => world.claim(entity, false));
    // Claims are stated anew each time, as edited rules may have given a kind its first event.
    for (const entity of [...played, ...now]) world.claim(entity, true);
    if (this.has(null)) world.claim(null, true);
    this.inherited = now;
  }
}

export function children({ world }: Game, parent: Entity, kind: Kind): Entity[] {
  const formula = `${kind.name} where it.${kind.parent} == given_parent`;
  return attempt(() => world.evaluate(formula, { given_parent: parent }) as Entity[]).value ?? [];
}

/** Returns an entity's parent, the parent of that, and so on. */
export function ancestors(game: Game, entity: Entity): Entity[] {
  const line: Entity[] = [];
  for (let own = entity; line.length < MOST_ANCESTORS; ) {
    const link = game.model.kind(own.kind).parent;
    const parent = link && game.world.get(own, link);
    if (!isEntity(parent)) break;
    line.push(parent);
    own = parent;
  }
  return line;
}
