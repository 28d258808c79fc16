// Tokenises rules with the engine that VS Code uses.

const assert = require("node:assert/strict");
const { readFileSync, readdirSync } = require("node:fs");
const { join } = require("node:path");
const { test } = require("node:test");
const oniguruma = require("vscode-oniguruma");
const { INITIAL, Registry, parseRawGrammar } = require("vscode-textmate");

const wasm = readFileSync(require.resolve("vscode-oniguruma/release/onig.wasm"));
const path = join(__dirname, "..", require("../package.json").contributes.grammars[0]?.path ?? "");
const registry = new Registry({
  onigLib: oniguruma.loadWASM(wasm).then(() => oniguruma),
  loadGrammar: async () => parseRawGrammar(readFileSync(path, "utf8"), path),
});

/**
 * Each token with its innermost scope.
 * @param {string} text
 */
async function tokens(text) {
  const grammar = await registry.loadGrammar("source.ordain");
  assert(grammar);
  return text.split("\n").flatMap((line) => {
    const { tokens, ruleStack } = grammar.tokenizeLine(line, INITIAL);
    assert.equal(ruleStack.depth, 1, `nothing stays open after: ${line}`);
    return tokens.map(({ startIndex, endIndex, scopes }) => ({
      text: line.slice(startIndex, endIndex),
      scope: scopes.at(-1)?.replace(".ordain", ""),
    }));
  });
}

test("a word is marked by its role", async () => {
  /** @type {[string, string, string][]} */
  const cases = [
    ["kind Région { a: int }", "Région", "entity.name.type"],
    ["kind K { a: int }", "int", "support.type"],
    ["override const A = 1", "const", "storage.modifier"],
    ['migrate "1.1.0" {}', "migrate", "storage.modifier"],
    ["migrate = true", "migrate", "variable.other"],
    ['enum E { a was "b c" }', "was", "keyword.control"],
    ["kind Folk was Pop {}", "was", "keyword.control"],
    ["Pop order by size desc limit 3 {}", "limit", "keyword.control"],
    ["Pop order by size desc limit 3 {}", "desc", "keyword.control"],
    ["limit = limit - 1", "limit", "variable.other"],
    ["content Tech { cost: int }", "content", "storage.type"],
    ["extend content tech {}", "tech", "entity.name.type"],
    ["log content + action", "content", "variable.other"],
    ["action = 1", "action", "variable.other"],
    ["disable action build", "build", "entity.name.function"],
    ["action hit(u: Unit from near) on Unit {}", "action", "storage.type"],
    ["action hit(u: Unit from near) on Unit {}", "from", "keyword.control"],
    ["x = path(from, to, near)", "from", "variable.other"],
    ["transfer 1 from a to b", "to", "keyword.control"],
    ["kind K { held all: set Tech }", "held", "storage.modifier"],
    ["kind K { held: bool }", "held", "variable.other"],
    ["  modifier on City { food += this.food }", "on", "keyword.control"],
    ["  modifier on City { food += this.food }", "this", "variable.language"],
    ["modifier aura on General unique {}", "unique", "keyword.control"],
    ["fn f() = super() + 1", "super", "variable.language"],
    ['require gold > 1 else "Poor"', "require", "keyword.control"],
    ["take any of build, rest", "any", "keyword.control"],
    ["take best of build", "of", "keyword.control"],
    ["take rest", "rest", "entity.name.function"],
    ["best = take", "take", "variable.other"],
    ["x = match job { else => 0 }", "=>", "keyword.operator"],
    ["x = a.where", "where", "variable.other.member"],
    ["x = 3d6 + 1..2.5e3", "2.5e3", "constant.numeric"],
    ['log "# {f("a")} {{"', "f", "entity.name.function"],
    ['log "# {f("a")} {{"', "{{", "constant.character.escape"],
    ['log "a {b', "b", "variable.other"],
    ['x = 1 # "if', '# "if', "comment.line.number-sign"],
  ];
  for (const [line, word, scope] of cases) {
    assert.equal((await tokens(line)).find(({ text }) => text === word)?.scope, scope, line);
  }
});

test("only punctuation is left unmarked in the realm", async () => {
  const realm = join(__dirname, "../../../examples/realm");
  const files = readdirSync(realm).filter((name) => name.endsWith(".ord"));
  const all = await tokens(files.map((name) => readFileSync(join(realm, name), "utf8")).join(""));
  assert(all.length > 2000);
  const unmarked = all.filter(
    ({ scope, text }) => scope === "source" && /[^\s(){}[\],;:.]/.test(text),
  );
  assert.deepEqual(unmarked, []);
});
