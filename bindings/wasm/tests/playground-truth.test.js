// What the playground shows is true.

import assert from "node:assert/strict";
import { test } from "node:test";
import { build } from "esbuild";
import { inPage, link, mint, PHONE } from "./page.js";

const LINES = ".headline b, #findings > ul > li > .line > b";

inPage(
  "the lines of a stat, and the steps of a stored number, add up as they are shown",
  link(
    `kind K { name: key; stat a: decimal(1) = 14.1; stat b: number = 1.004; stat c: number = 1 / 3; stored: number }
modifier one on every K { a += 15%; b += 1.004; c += 1 / 3 }
modifier two on every K { title "Second"; b += 1.004; c += 1 / 3 }
setup { spawn K { name = "k" } }
rule r { K { stored += 1 / 3 } }
rule s { K { stored += 1 / 3 } }`,
    { tick: 2 },
  ),
  async (user) => {
    const sums = [
      ["16.2", "14.1", "+2.115", "-0.015"],
      ["3.012", "1.004", "+1.004", "+1.004"],
      ["1", "0.33333", "+0.33334", "+0.33333"],
      ["1.33333", "0.66667", "+0.33333", "+0.33333"],
    ];
    for (const [at, sum] of sums.entries()) {
      await user.click(`td:nth-child(${at + 2}) button`);
      assert.deepEqual(await user.all(LINES), sum);
    }
    await user.page.focus("td:nth-child(3) button");
    await user.page.locator("#tooltip").waitFor();
    assert.deepEqual(await user.all("#tooltip .effect > *"), [
      ...["b", "3.012", "base", "1.004"],
      ...["one", "+1.004", "Second", "+1.004"],
    ]);
    await user.key("Escape");
    assert.equal(await user.page.isVisible("#tooltip"), false);
  },
);

test("the texts of any sum add up exactly, at every size", async () => {
  const entry = new URL("../playground/src/format.ts", import.meta.url).pathname;
  const { outputFiles } = await build({ entryPoints: [entry], format: "esm", write: false });
  const { runningTotals, summed } = await import(
    `data:text/javascript,${encodeURIComponent(outputFiles[0].text)}`
  );
  const exact = (text) => {
    const [digits, power = 0] = text.replaceAll(",", "").split("e");
    const [whole, places = ""] = digits.split(".");
    return BigInt(whole + places) * 10n ** BigInt(60 + Number(power) - places.length);
  };
  for (let round = 0; round < 3000; round++) {
    const term = (at) => Math.sin(round * 7 + at) * 10 ** ((round % 41) - 20 + (at % 3));
    const totals = runningTotals(Array.from({ length: 1 + (round % 9) }, (_, at) => term(at)));
    const { steps, result } = summed(totals);
    assert.equal(
      steps.map(exact).reduce((a, b) => a + b),
      exact(result),
      steps.join(" "),
    );
    const error = Math.abs(Number(result.replaceAll(",", "")) - totals.at(-1));
    assert.ok(error <= 1e-5 * Math.abs(totals.at(-1)), result);
  }
});

const TOWN = "kind Town { people: int }";
const manifest = (name, rest = "") => `name = "${name}"\nversion = "1.0.0"\n${rest}`;

inPage(
  "a file that is not read gets a warning, and renaming it mends that",
  link("", { files: { "Town.csv": "people\n40", "rules.ord": TOWN } }),
  async (user) => {
    assert.match(
      await user.text("#problems"),
      /Town.csv is not read\s+rename it to data\/Town.csv/,
    );
    await user.press("Rename this file");
    await user.answer("Rules.ord");
    assert.match(await user.text("dialog"), /already a file/);
    await user.answer("data/Town.csv");
    assert.deepEqual(await user.all("#problems, td"), ["No problems", "1", "40"]);

    const unread = [
      "fr.ftl",
      "game.toml",
      ".old.ord",
      "sub/ordain.toml",
      "sub/a.ord",
      "mods/m/T.tsv",
    ];
    const files = Object.fromEntries(unread.map((path) => [path, ""]));
    await user.open(
      link("", { files: { ...files, "a.ord": TOWN, "mods/m/ordain.toml": manifest("m") } }),
    );
    assert.deepEqual(await user.all("#problems small"), unread);
  },
);

inPage(
  "a mod that is switched off is checked, with the mods that it needs",
  link("", {
    files: {
      "rules.ord": TOWN,
      "ordain.toml": manifest("game"),
      "mods/a/ordain.toml": manifest("a", '[depends]\ngame = "1"'),
      "mods/b/ordain.toml": manifest("b", '[depends]\ngame = "1"\na = "1"'),
      "mods/b/rules.ord": "rule r { Town { peeple += 1 } }",
    },
  }),
  async (user) => {
    assert.deepEqual(await user.all("#problems > p, #problems small"), [
      "1 error",
      "mods/b/rules.ord:1",
    ]);
    assert.match(await user.text("#problems"), /did you mean people.*switched off/s);
    assert.ok(await user.page.isEnabled("#step"));
  },
);

inPage("no hint asks for a limit that the playground would not read", mint(), async (user) => {
  await user.open(
    link("", {
      files: {
        "rules.ord": "global x = 0\nrule r { repeat 1e9 { x += 1 } }",
        "ordain.toml": manifest("game", "[limits]\nwork = 9_000_000_000"),
      },
      tick: 1,
    }),
  );
  const problems = await user.text("#problems");
  assert.match(problems, /does not read \[limits\].*work limit.*limits are fixed/s);
  assert.doesNotMatch(problems, /raise/);
});

inPage(
  "any entity can be taken over, and so can the world's events",
  link(`kind Pop { size: int }
kind Lot { number: int; key(number) }
setup { spawn Pop { size = 50 }; spawn Lot { number = 1234 } }
event riot on Pop where tick == 1 mean 1 { option calm {} }
event sale on Lot where tick == 1 mean 1 { option sell {} }
event comet where tick == 1 mean 1 { option gaze {} }`),
  async (user) => {
    for (const kind of ["Pop 1", "Lot 1"]) {
      await user.click(`#kinds :text("${kind.split(" ")[0]}")`);
      await user.click("td button");
      await user.press("Take over");
    }
    await user.press("The world");
    await user.press("Decide its events");
    await user.press("Step");
    assert.deepEqual(await user.all(".choice h2"), ["riot", "sale", "comet"]);
    await user.click(".offer:has-text('gaze')");
    await user.reload();
    assert.deepEqual(await user.all(".choice h2"), ["riot", "sale"]);
  },
);

const LONG = "Supercalifragilistic".repeat(5);
inPage(
  "nothing scrolls sideways on the narrowest phone",
  "",
  async (user) => {
    const check = async (name) => {
      const overflows = await user.page
        .locator("html, body, header, #controls, #world, #rules, dialog")
        .evaluateAll((all) =>
          all
            .filter((own) => own.scrollWidth > own.clientWidth)
            .map((own) => own.id || own.tagName),
        );
      assert.deepEqual(overflows, [], name);
      assert.equal(await user.page.evaluate(() => innerWidth), PHONE.viewport.width, name);
    };
    await check("the first example");
    const [run, seed] = await Promise.all(
      ["#run", "#seed"].map((own) => user.page.locator(own).boundingBox()),
    );
    assert.ok(seed.y < run.y + run.height, "the controls keep to one row");
    const rules = `global ${LONG} = "${LONG}"\nkind K { name: key; ${LONG}s: int }
setup { spawn K { name = "${LONG}" } }\naction ${LONG}a on K { require false else "${LONG}" }`;
    await user.open(link("", { files: { [`${LONG}.ord`]: rules }, tick: 12_345, seed: 2 ** 50 }));
    await user.click("td button");
    await user.press("Take over");
    await check("long names");
    await user.press("File");
    await user.press("New game");
    await user.press("Rules");
    await user.press("Add a file");
    await check("a dialog");
  },
  PHONE,
);
