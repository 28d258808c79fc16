// `readFolder` must find the files that the engine finds on other platforms.

import assert from "node:assert/strict";
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { after, test } from "node:test";
import { check } from "ordain";
import { readFolder } from "ordain/node";

const root = mkdtempSync(join(tmpdir(), "ordain-"));
after(() => rmSync(root, { recursive: true }));

/**
 * @param {string} name
 * @param {string[]} paths
 */
function folderWith(name, ...paths) {
  for (const path of paths) {
    mkdirSync(dirname(join(root, name, path)), { recursive: true });
    writeFileSync(join(root, name, path), "# A comment.");
  }
  return join(root, name);
}

test("it skips hidden files, backups and other packages, and names what is not read", () => {
  const skipped = [".git/a.ord", "a.ord~", "data/~$T.csv", "notes.csv", "m/ordain.toml", "m/m.ord"];
  const files = readFolder(
    folderWith("plain", "é/a.ord", "data/T.txt", "locale/fr.ftl", ...skipped),
  );
  const sizes = Object.entries(files).map(([path, bytes]) => [path, bytes.length]);
  assert.deepEqual(Object.fromEntries(sizes), {
    "data/T.txt": 0,
    "locale/fr.ftl": 12,
    "é/a.ord": 12,
  });
  assert.ok(check(files).some(({ code }) => code === "unread-file"));
});

test("a link out of the folder is followed only on request, and once", () => {
  const [game, shared] = [folderWith("linked", "a.ord"), folderWith("shared", "b.ord")];
  symlinkSync(shared, join(game, "common"));
  symlinkSync(shared, join(shared, "again"));
  assert.throws(() => readFolder(game), { code: "outside-link" });
  assert.deepEqual(Object.keys(readFolder(game, { allowLinks: true })), ["a.ord", "common/b.ord"]);
});

test("a missing folder and a link that leads nowhere are errors", () => {
  assert.throws(() => readFolder(join(root, "missing")), { code: "ENOENT" });
  const game = folderWith("broken", "a.ord");
  symlinkSync("gone.ord", join(game, "b.ord"));
  assert.throws(() => readFolder(game), { code: "io" });
});
