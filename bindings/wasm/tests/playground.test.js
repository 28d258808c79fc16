import assert from "node:assert/strict";
import { after } from "node:test";
import { Rules, World } from "ordain";
import { launch, settled } from "./browser.js";
import { chains, deep, deepest } from "./hostile.js";
import { examples, inPage, isFirefox, json, link, mint, PHONE, server } from "./page.js";

const optimising = isFirefox ? undefined : await launch("--js-flags=--no-liftoff");
after(() => optimising?.close());

for (const { name, tick, charts, actions = [] } of examples.filter(
  ({ name }) => name !== "mistakes",
)) {
  inPage(`the example ${name} runs cleanly to the hash that Node gets`, name, async (user) => {
    const files = Object.entries(json(`../site/examples/${name}.json`));
    const world = new World(
      new Rules(Object.fromEntries(files.filter(([path]) => !path.startsWith("mods/")))),
    );
    for (const action of actions) {
      world.tick(action.tick - world.ticks);
      const { kind, id } = action.claim;
      if (action.flag) world.set({ kind, id }, action.flag, true);
      world.claim({ kind, id });
      const cities = action.isWhole ? world.evaluate(`City where civ.id == ${id}`) : [];
      for (const city of cities) world.claim(city);
    }
    world.tick(tick - world.ticks);
    assert.deepEqual(await user.all("#problems, #tick, #hash"), [
      "No problems",
      `${tick}`,
      world.hash(),
    ]);
    assert.equal(await user.page.locator("figure canvas").count(), charts.length);
    await user.press("Try");
    assert.ok(await user.page.isVisible("#inspector"));
    assert.deepEqual(await user.all("#findings .problem"), []);
  });
}

inPage(
  "each mistake is marked, and mending them all starts the world",
  "mistakes",
  async (user) => {
    assert.equal(await user.text("#problems > p"), "5 errors");
    assert.ok(await user.page.isDisabled("#run"));
    assert.deepEqual(await user.all(".cm-lintRange-error"), [
      '"soldeir"',
      "tresury",
      "treasury",
      '"0.3"',
      "sqr",
    ]);
    for (const mended of ['"soldier"', "treasury", "treasury > 99", "0.3", "sqrt"]) {
      await user.click("#problems > button");
      await user.type(mended);
    }
    assert.deepEqual(await user.all("#problems, #tick"), ["No problems", "24"]);
  },
);

inPage("step, run, pause and reset move the clock", mint(), async (user) => {
  await user.press("Step");
  assert.deepEqual(await user.all("dd, .legend, #tick"), ["12", "12", "6"]);
  await user.page.click("#run");
  await user.page.locator("#tick", { hasText: /\d\d/ }).waitFor();
  await user.press("Pause");
  assert.equal(Number(await user.text("dd")), 2 * Number(await user.text("#tick")));
  await user.press("Reset");
  assert.deepEqual(await user.all("dd, #tick, #log li"), ["0", "0"]);
});

inPage(
  "an edit replays the run, a bad one keeps the last world, and a reload keeps both",
  mint(),
  async (user) => {
    await user.click(".cm-line");
    await user.type("0");
    assert.deepEqual(await user.all("dd, #tick"), ["100", "5"]);
    await user.type(" + oops");
    assert.match(await user.text("#notice"), /last world/);
    assert.deepEqual(await user.all(".cm-lintRange-error, dd"), ["oops", "100"]);
    await user.page.reload();
    await settled(user.page);
    assert.equal(await user.text(".cm-line"), "const RATE = 20 + oops");
  },
);

inPage(
  "an order that is given while the rules have errors says why nothing happens",
  link("global gold = 0\naction dig { gold += 1 }"),
  async (user) => {
    await user.write("oops");
    await user.click("#card .offer");
    assert.match(await user.text("#toast"), /the rules have errors/);
    const [toast, controls] = await Promise.all(
      ["#toast", "#controls"].map((own) => user.page.locator(own).boundingBox()),
    );
    assert.ok(toast.y > controls.y + controls.height, "it leaves the controls in view");
  },
);

inPage("another game opens at its top", "kingdoms", async (user) => {
  await user.page.locator("#journal").scrollIntoViewIfNeeded();
  await user.open("plague");
  assert.equal(await user.page.locator("#world").evaluate((own) => own.scrollTop), 0);
});

inPage("a table sorts and turns its pages", mint(), async (user) => {
  await user.press("yield");
  await user.press("Next page");
  assert.deepEqual(await user.all("tbody tr:first-child td"), ["18", "18", "36"]);
});

inPage(
  "a decimal is shown with all its places, and a long number is rounded",
  link(`global debt: decimal(2) = 1234567.89
kind Bank { rate: decimal(4); third = id / 3; big = 9000 * id + 1 / 3 }
setup { spawn Bank { rate = 12345.6789 }; spawn Bank { rate = 0.5 } }`),
  async (user) => {
    assert.deepEqual(await user.all("dd, td.number"), [
      "1,234,567.89",
      ...["12,345.6789", "0.333", "9,000"],
      ...["0.5000", "0.667", "18,000"],
    ]);
  },
);

inPage("a number explains itself, leads to its rule, and can be charted", mint(), async (user) => {
  await user.click("tr:nth-child(3) .derived button");
  assert.equal(await user.text("#subject"), "Mine 3 · yield");
  assert.deepEqual(await user.all(".line > :is(.source, b)"), [
    "depth * RATE",
    "6",
    "depth",
    "3",
    "RATE",
    "2",
  ]);
  await user.press("depth * RATE");
  assert.equal(await user.page.evaluate(() => String(getSelection())), "depth * RATE");
  await user.press("Chart it");
  assert.deepEqual(await user.all(".legend"), ["10", "6"]);
  await user.press("Remove the chart of gold");
  assert.deepEqual(await user.all(".legend"), ["6"]);
});

inPage(
  "the console answers a formula, and finds the mistake in a formula or an order",
  mint(),
  async (user) => {
    await user.ask("gold + 1");
    assert.equal(await user.text(".headline b"), "11");
    for (const line of ["glod + 1", "glod += 1"]) {
      await user.ask(line);
      assert.match(await user.text("#findings"), /did you mean gold/);
    }
  },
);

inPage("a shared link repeats the seed, the orders and the tick", "realm", async (user) => {
  await user.press("Reset");
  await user.fill("#seed", "7");
  await user.press("Step");
  await user.ask("migrants = 123456789");
  await user.press("Apply");
  await user.press("Step");
  const shown = await user.all("#globals, #tick, #hash");
  const copied = await user.share();
  assert.ok(copied.length < 20_000, "the large table is not copied");
  await user.visit(copied);
  assert.deepEqual(await user.all("#globals, #tick, #hash"), shown);
  assert.equal(await user.page.inputValue("#seed"), "7");
  assert.match(await user.text("#about"), /GeoNames/);
});

inPage("Back returns from another example to an edited game", mint(), async (user) => {
  await user.click(".cm-line");
  await user.type("0");
  await user.page.selectOption("#examples", "plague");
  await user.page.getByText("Marseille").first().waitFor();
  await user.page.goBack();
  await user.page.locator("dd", { hasText: "100" }).waitFor();
});

inPage("a stored number names the rules and orders that changed it", mint(), async (user) => {
  await user.ask("gold += 100");
  assert.deepEqual(await user.all(".effects .effect > *, dd"), ["10", "gold", "+100"]);
  await user.press("Apply");
  await user.click("dd button");
  assert.deepEqual(await user.all(".line > :is(.source, b)"), [
    "Before this tick",
    "8",
    "rule dig",
    "+2",
    "Your orders",
    "+100",
  ]);
  await user.press("rule dig");
  assert.match(await user.page.evaluate(() => String(getSelection())), /^rule dig/);
});

inPage(
  "an option shows its effects, and its modifier then shows in the stat",
  "kingdoms",
  async (user) => {
    const option = ".choice button:has-text('go hungry')";
    assert.match(await user.text(option), /Avalon gets hunger\s+18 ticks/);
    await user.click(option);
    assert.deepEqual(await user.all(".choice"), []);
    await user.click("tbody tr:first-child td:nth-child(4) button");
    assert.match(await user.text("#findings"), /Base.*hunger.*18 ticks left\s+\+12/s);
  },
);

inPage(
  "a run pauses at a choice for an entity that the player has taken",
  link(`kind Town { name: key }
setup { spawn Town { name = "Lima" } }
event quake on Town where tick == 4 mean 1 { option pray { log "prayed" } }`),
  async (user) => {
    await user.press("Lima");
    await user.press("Take over");
    await user.press("Run");
    assert.deepEqual(await user.all("#run, #tick, .choice h2"), ["quake", "Run", "4"]);
  },
);

inPage("a mod is switched on, and a reload remembers it", "kingdoms", async (user) => {
  const plain = await user.text("#hash");
  await user.click("[role=switch]");
  const modded = await user.text("#hash");
  assert.notEqual(modded, plain);
  await user.page.reload();
  await settled(user.page);
  assert.deepEqual(await user.all("#problems, #hash"), ["No problems", modded]);
});

inPage(
  "an order in a link that makes no sense is logged",
  mint({ actions: [{ tick: 5 }, { tick: 5, claim: { kind: 1 } }, { tick: 5, script: 7 }] }),
  async (user) => {
    assert.equal((await user.all("#log .you")).filter((line) => line.includes("failed")).length, 3);
  },
);

inPage("a file can be added and removed", link("kind Ship { crew: int }"), async (user) => {
  await user.press("Add a file");
  await user.answer("data/Ship.csv");
  await user.type("crew\n40");
  assert.deepEqual(await user.all("td"), ["1", "40"]);
  await user.press("Remove this file");
  await user.press("Remove it");
  assert.deepEqual(await user.all("td"), []);
});

// Links that users have shared must keep working, so never regenerate these fixtures.
const FIRST_FORMAT =
  "v1=eJwtjMEKAiEURX9luNseYbV7MF9SLkxfJTnPQQ0C8d9DaHnOgdMhX7ftScAA4RGTVHCHO-YSwHimfHdp0dXctHySLKXrYT0NDMKWQwVfLaGKBLAh-JcrbUooLMH5FrNO7mjRv8FnQvUl7g2MOTIGw9I_XsYPzJQssg";
inPage("a link of the first format opens", FIRST_FORMAT, async (user) => {
  assert.deepEqual(await user.all("dd, #tick"), ["103", "3"]);
});

const WITH_ALL_PARTS =
  "v1=eNpVUUFugzAQ_Mpqr6UEkkMlJE5RD71VVW91Dw5sEivGRrZJWiH-3l0ClXIzM7Ozs8OI9KO73hJWiBkejaWI1Yhh4EfuQ8v4yfqDtnDytoUaCuUa72KC94-3_SsDpXIX41r49DcH46RcpDT0MELsNSMzzChdySU4ahPAL-jtTIEgmeYCdQ1b6Eg7KHnS98mw6DD88se897le9rHTwkaydqWf_mmY-IzOt3HTkg4bvkAblyffWb7E6Y44sULhFCp3pRDFS7AyL_JC4cO4XirwLAymJXg8fVfgdJdj9TWb4neGkYhnXjJszjqkmZKQQulGogs0otyNVcEyq00npUuNvEy64RSG3yXbm7gXgXimMNCUraMlr2qC6ZP8o6WFspBIq2Kb4Vw7C6T41TTDe4UMc8U4cbC7fjf9AdnbqXU";
inPage("so does one with a mod, a seed and each sort of order", WITH_ALL_PARTS, async (user) => {
  assert.deepEqual(await user.all("dd, .legend, #tick"), ["70", "70", "3"]);
  assert.equal(await user.page.inputValue("#seed"), "7");
});

inPage("a damaged link says so, and the first example opens", mint(), async (user) => {
  const isRefused = async () => {
    assert.match(await user.text("#toast"), /could not be opened/);
    assert.equal(await user.page.inputValue("#examples"), examples[0].name);
  };
  await user.visit(mint().slice(0, -9));
  await isRefused();
  const bomb = link(" ".repeat(9 << 20));
  for (const fragment of [
    "v1=%%",
    "v9=abc",
    bomb,
    mint({ tick: 1e9 }),
    mint({ files: [1] }),
    mint({ actions: [{ tick: 1, until: 5 }] }),
    "kept=elsewhere",
  ]) {
    await user.open(fragment);
    await isRefused();
  }
});

const MARKUP = "<img src=x onerror=alert(1)>";
const marked = `global g = "${MARKUP}"\nkind K { name: key; n = length("${MARKUP}") }
setup { spawn K { name = g }; log g; emit e(g) }`;
inPage(
  "text from a link stays text",
  link("", {
    files: { [`${MARKUP}.ord`]: marked },
    charts: ["map(K, n)", MARKUP],
    actions: [{ tick: 0, script: MARKUP }],
  }),
  async (user) => {
    await user.click(".derived button");
    for (const place of [
      "#files",
      "dd",
      "td",
      ".legend",
      "#log",
      "#subject",
      "#findings",
      "figure + figure",
    ]) {
      assert.ok((await user.text(place)).includes(MARKUP), place);
    }
    assert.equal(await user.page.locator("main img").count(), 0);
  },
);

inPage("faults are marked, and a limit undoes its tick and stops the run", mint(), async (user) => {
  const rules = "global x = 0\nrule a { x = 1 / x }\nrule b every 3 { repeat 1e9 { x += 1 } }";
  await user.open(link(rules, { tick: 9 }));
  assert.deepEqual(await user.all("#problems > p, #tick"), ["1 error, 1 warning", "2"]);
  assert.match(await user.text("#notice"), /stopped.*work limit/);
  assert.ok(await user.page.isDisabled("#step"));
});

inPage("rules that keep the engine busy give way to the next ones", mint(), async (user) => {
  const fields = Array.from(
    { length: 3000 },
    (_, at) => `f${at} = sum(every K, sin(n * ${at} + id))`,
  );
  const rules = `kind K { n: int\n${fields.join("\n")} }\nsetup { repeat 500000 { spawn K {} } }`;
  await user.page.goto(`${server.url}#${link(rules)}`);
  await user.page.locator(".cm-line", { hasText: "f1 =" }).waitFor();
  await user.page.waitForTimeout(3000);
  assert.equal(await user.page.getAttribute("body", "aria-busy"), "true");
  await user.page.selectOption("#examples", "plague");
  await user.page.locator("td", { hasText: "Marseille" }).waitFor();
});

inPage("the panel takes the focus once, and gives it back", mint(), async (user) => {
  await user.click("dd button");
  await user.page.keyboard.press("Escape");
  await settled(user.page);
  assert.equal(await user.text(":focus"), "10");
  await user.click("dd button");
  await user.click(".cm-line");
  await user.type(" +");
  assert.equal(await user.page.isVisible("#inspector"), false);
  await user.type(" 1");
  await user.type("0");
  assert.equal(await user.text(".headline b"), "60");
});

inPage("a slow replay can be paused", mint(), async (user) => {
  await user.page.goto(
    `${server.url}#${link("global x = 0\nrule r { repeat 1e6 { x += 1 } }", { tick: 20_000 })}`,
  );
  await user.page.locator("dd", { hasText: "000,000" }).waitFor();
  await user.press("Pause");
  assert.ok(Number(await user.text("#tick")) < 1000);
});

// This test forces V8's optimising compiler, because optimised code uses the most stack.
inPage(
  "the deepest rules fit the stack of a worker",
  link(""),
  async (user) => {
    for (const [name, game] of deep) {
      await user.page.goto(
        `${server.url}#${link(`global shape = "${name}"\n${game(deepest(game))}`, { tick: 1 })}`,
      );
      await user.page.locator("dd").getByText(name, { exact: true }).waitFor();
      await settled(user.page);
      assert.deepEqual(
        [await user.page.isVisible("#notice"), await user.text("#tick")],
        [false, "1"],
        name,
      );
    }
    for (const [at, game] of chains.entries()) {
      await user.page.goto(
        `${server.url}#${link(`global shape = "chain ${at}"\n${game}`, { tick: 1 })}`,
      );
      await user.page
        .locator("dd, #notice")
        .getByText(new RegExp(`chain ${at}|engine stopped`))
        .waitFor();
      await settled(user.page);
      assert.match(await user.text("#notice"), /reactions deep/);
    }
  },
  { browser: optimising },
);

inPage(
  "on a phone each pane can be reached",
  "kingdoms",
  async (user) => {
    assert.equal(await user.page.isVisible("#editor"), false);
    await user.click(".derived:last-child button");
    await user.click("#findings button.source");
    assert.deepEqual(
      [await user.page.isVisible("#editor"), await user.page.isVisible("#table")],
      [true, false],
    );
    await user.visit("mistakes");
    await user.press("Show the errors");
    assert.ok(await user.page.isVisible("#problems"));
  },
  PHONE,
);
