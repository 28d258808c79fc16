// Keeps games in `localStorage`. Unlike IndexedDB, it can still be written while the page closes.

const PREFIX = "ordain:game:";

export interface Kept {
  id: string;
  title: string;
  tick: number;
  /** When it was last written. It also tells whether another tab has written it since. */
  time: number;
}

/** Returns the kept games, the latest first. There are none if the browser forbids storage. */
export function list(): Kept[] {
  try {
    const keys = Object.keys(localStorage).filter((key) => key.startsWith(PREFIX));
    return keys.flatMap((key) => read(key.slice(PREFIX.length)) ?? []).sort(byTime);
  } catch {
    return [];
  }
}

const byTime = (a: Kept, b: Kept) => b.time - a.time;

/** An item is a line that describes the game, so that a list need not parse it, and then its JSON. */
export function read(id: string): (Kept & { json: string }) | undefined {
  try {
    const item = localStorage.getItem(PREFIX + id) ?? "";
    const end = item.indexOf("\n");
    const { title, tick, time } = JSON.parse(item.slice(0, end));
    return { id, title, tick, time, json: item.slice(end + 1) };
  } catch {
    return undefined;
  }
}

/** Returns whether a game is kept, and no other tab has written it since. */
export function isOwn(kept: Kept | undefined): boolean {
  return kept !== undefined && read(kept.id)?.time === kept.time;
}

/**
 * Writes a game in place of `before`. If another tab has written that one meanwhile, both are kept.
 * Throws if the storage is full or forbidden.
 */
export function write(before: Kept | undefined, title: string, tick: number, json: string): Kept {
  const id =
    before && isOwn(before) ? before.id : crypto.getRandomValues(new Uint32Array(1)).join();
  const time = Math.max(Date.now(), (before?.time ?? 0) + 1);
  localStorage.setItem(PREFIX + id, `${JSON.stringify({ title, tick, time })}\n${json}`);
  return { id, title, tick, time };
}

export function remove({ id }: Kept): void {
  localStorage.removeItem(PREFIX + id);
}
