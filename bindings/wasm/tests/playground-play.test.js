// Playing: the map, offers, aiming, and turns.

import assert from "node:assert/strict";
import { settled } from "./browser.js";
import { inPage, isFirefox, link, PHONE } from "./page.js";

const offer = (title) => `#card .offer:has(> b:text-is("${title}"))`;
const field = (name) => `#card dl > div:has(dt:text-is("${name}")) dd`;

inPage(
  "frontier is played by keyboard from its first turn, and changed on the way",
  "",
  async (user) => {
    const { page } = user;
    const enter = (selector) => page.focus(selector).then(() => user.key("Enter"));
    assert.equal(await page.inputValue("#examples"), "frontier");
    await enter("#reset");
    await enter("#roster .chip:has-text('Settler')");
    assert.match(await user.text(offer("Found a city")), /New City\s+Karsum/);
    await enter(offer("Found a city"));

    await enter("#roster .chip:text('Karsum')");
    await enter(".group:has-text('Train')");
    assert.match(await user.text(offer("Train Settler")), /Needs a second citizen/);
    await enter(offer("Train Settler"));
    assert.equal(await user.text(field("musters")), "[]");
    assert.match(await user.text(offer("Train Militia")), /cost\s20.*musters\s+\+ Militia/s);
    await enter(offer("Train Militia"));

    await enter("#roster .chip:has-text('Militia')");
    await enter(offer("Go…"));
    await user.key("ArrowRight");
    const [goal] = (await user.text("#readout")).split(" · ");
    assert.match(await user.text("#trial"), new RegExp(`route\\s+\\+ ${goal}`));
    await user.key("Enter");
    await user.key("Control+Enter");
    assert.deepEqual([await user.text("#tick"), await user.text(field("tile"))], ["1", goal]);

    // The AI, which would have chosen a tech, has left the player's civilisation alone.
    await enter("#roster .chip:text('Ardesh')");
    assert.equal(await user.text(field("studying")), "none");
    await enter(".group:has-text('About its fields')");
    assert.match(await user.text("#card"), /zeal\s+how much its AI likes war/);
    await page.selectOption("#file-menu", "data/UnitType.csv");
    await user.write((await user.all(".cm-line")).join("\n").replace("foot,20", "foot,1"));
    assert.equal(await user.text("#tick"), "1");
    await user.press("End turn");
    assert.equal(await page.locator("#roster .chip", { hasText: "Militia" }).count(), 2);
    const hash = await user.text("#hash");
    await user.reload();
    assert.deepEqual(await user.all("#problems, #hash, #notice:visible"), ["No problems", hash]);
  },
);

/** A game on a square grid of 5 by 5, which shares no name with the example. */
const SKIRMISH = `enum Soil { forest, lake }
kind Cell { col: int; row: int; key(col, row); soil: Soil; lord: House; depth = col * row }
kind House { name: key; manual: bool; coins: int = 10 }
kind Knight { name: key; house: parent House; at: Cell; hp: int = 3 }
setup {
  every 0..4 as c { every 0..4 as r { spawn Cell { col = c; row = r; soil = if(r == 4, "lake", "forest") } } }
  spawn House as york { name = "York" }
  spawn House as kent { name = "Kent" }
  spawn Knight { name = "Ann"; house = york; at = Cell[2, 2] }
  spawn Knight { name = "Bob"; house = kent; at = Cell[3, 2] }
  Cell[2, 2].lord = york
}
action ride(goal: Cell) on Knight { require goal.soil != "lake" else "Too deep"; at = goal }
action strike(foe: Knight from every Knight where house != own.house) on Knight as own {
  title "Strike {foe}"
  foe.hp -= 1
}
action pay(other: House from every House, amount: int) on House as own where other != own {
  require amount <= coins else "Only {coins} left"
  transfer amount from coins to other.coins
}
action flood(place: loc) { Cell[place.x, place.y].soil = "lake" }
event wound on Knight where hp < 3 and house.manual once per entity mean 1 { option rest { hp = 3 } }
rule ai { House where not manual { coins += 1 } }`;

/** The place on the canvas of a tile of the skirmish, whose whole map is in view. */
async function placeOf({ page }, column, row) {
  const { width, height } = await page.locator("#map").boundingBox();
  const scale = Math.min(72, width / 5.4, height / 5.4);
  return { position: { x: width / 2 + (column - 2) * scale, y: height / 2 + (row - 2) * scale } };
}

const act = (verb) => async (user, column, row) => {
  await user.page[verb]("#map", await placeOf(user, column, row));
  await settled(user.page);
};
const [click, hover, tap] = ["click", "hover", "tap"].map(act);

/** The colour on the canvas near the corner of a tile, where no piece covers it. */
async function colourAt(user, column, row) {
  const { position } = await placeOf(user, column + 0.35, row + 0.35);
  return user.page.locator("#map").evaluate(async (canvas, { x, y }) => {
    await new Promise(requestAnimationFrame);
    const at = [x, y].map((own) => own * devicePixelRatio);
    return canvas
      .getContext("2d")
      .getImageData(...at, 1, 1)
      .data.join();
  }, position);
}

inPage("any game gets a map, which any formula colours", link(SKIRMISH), async (user) => {
  const colourBy = async (formula) => {
    await user.fill("#colour", formula);
    await user.key("Enter");
    return user.all("#key > span");
  };
  assert.deepEqual(await user.all("#key > span"), ["forest", "lake"]);
  assert.notEqual(await colourAt(user, 0, 0), await colourAt(user, 0, 4));
  await hover(user, 2, 2);
  assert.equal(await user.text("#readout"), "Cell 2, 2 · forest · York · Ann");
  assert.deepEqual(await colourBy("depth + 1"), ["117"]);
  assert.equal(await colourAt(user, 0, 0), await colourAt(user, 0, 4));
  // This faults wherever there is no lord.
  assert.deepEqual(await colourBy("lord.name"), ["York", "none"]);
  assert.match((await colourBy("dept")).join(), /did you mean depth/);
  await colourBy('if(row == 0, "#ff0000", "#00f")');
  await user.reload();
  assert.equal(await colourAt(user, 1, 0), "255,0,0,255");
});

inPage("things are chosen and actions are aimed with the mouse", link(SKIRMISH), async (user) => {
  const titles = [];
  for (const _ of [1, 2, 3]) titles.push(await click(user, 2, 2).then(() => user.text("#card h2")));
  assert.deepEqual(titles, ["Ann", "Cell 2, 2", "Ann"]);
  const bright = await colourAt(user, 1, 4);
  await user.click(offer("ride…"));
  assert.notEqual(await colourAt(user, 1, 4), bright, "closed targets are dimmed");
  await click(user, 1, 4);
  assert.match(await user.text("#trial"), /Too deep/);
  await hover(user, 1, 1);
  assert.match(await user.text("#trial"), /at\s+→ Cell 1, 1/);
  await click(user, 1, 1);
  assert.equal(await user.text(field("at")), "Cell 1, 1");

  await user.click(offer("Strike…"));
  await click(user, 0, 0);
  await click(user, 3, 2);
  await click(user, 3, 2);
  assert.deepEqual([await user.text("#card h2"), await user.text(field("hp"))], ["Bob", "2"]);

  await user.press("The world");
  await user.click(offer("flood…"));
  await click(user, 4, 0);
  await user.page.mouse.move(0, 0);
  await user.reload();
  await hover(user, 4, 0);
  assert.equal(await user.text("#readout"), "Cell 4, 0 · lake");
});

inPage(
  "taking over sets the field that the player names, and covers what is owned",
  link(SKIRMISH),
  async (user) => {
    await click(user, 3, 2);
    await user.press("Kent");
    await user.press("Take over");
    await user.press("Set manual");
    await user.click(offer("pay…"));
    await user.type("11");
    assert.match(await user.text("#trial"), /Only 10 left/);
    await user.fill("#draft input", "4");
    await user.key("Enter");
    await user.ask('Knight["Bob"].hp = 1');
    await user.press("Apply");
    await user.press("End turn");
    assert.deepEqual(
      [await user.text(field("coins")), await user.text(".choice h2")],
      ["6", "wound"],
    );
    await user.press("Hand back");
    await user.press("Step");
    assert.equal(await user.text(field("coins")), "7");
  },
);

inPage(
  "on a phone the first tap shows what an action would do, and the second does it",
  link(SKIRMISH),
  async (user) => {
    await tap(user, 2, 2);
    await user.click(offer("ride…"));
    await tap(user, 0, 1);
    assert.match(await user.text("#trial"), /at\s+→ Cell 0, 1/);
    const { y, height } = await user.page.locator("#trial").boundingBox();
    assert.ok(
      y + height <= (await user.page.locator("#controls").boundingBox()).y,
      "it is in view",
    );
    await tap(user, 0, 1);
    assert.equal(await user.text(field("at")), "Cell 0, 1");
  },
  { ...PHONE, skip: isFirefox && "BiDi has no touch screen" },
);

inPage("a map that is shown whole stays so in a smaller window", link(SKIRMISH), async (user) => {
  const { page } = user;
  const size = page.viewportSize();
  await page.setViewportSize({ width: 900, height: 600 });
  await colourAt(user, 0, 0);
  await hover(user, 0, 0);
  assert.match(await user.text("#readout"), /^Cell 0, 0 /);
  await page.setViewportSize(size);
});

inPage(
  "a tile without a key is called by its place, and like landscapes differ in colour",
  link(`enum Soil { forest, jungle }
kind Plot { x: int; y: int; soil: Soil }
kind Scout { at: Plot }
setup {
  every 0..4 as c { every 0..4 as r { spawn Plot { x = c; y = r; soil = if(r == 4, "jungle", "forest") } } }
  spawn Scout { at = find(Plot, x == 2 and y == 1) }
}`),
  async (user) => {
    await click(user, 2, 1);
    assert.equal(await user.text(field("at")), "Plot 2, 1");
    assert.notEqual(await colourAt(user, 0, 0), await colourAt(user, 0, 4));
  },
);

inPage(
  "a closed option takes the focus, and does nothing",
  link("event toll mean 1 { option pay where tick > 5 {}; option flee {} }", {
    actions: [{ tick: 0, claim: null, isClaimed: true }],
    tick: 1,
  }),
  async (user) => {
    await user.page.focus(".choice .offer");
    await user.key("Enter");
    assert.match(await user.text(":focus"), /^pay\s+Needs tick > 5/);
  },
);

const hexes = (near) => `kind Hex { x: int; y: int; key(x, y); near: set Hex }
setup {
  every 0..6 as c { every 0..6 as r { spawn Hex { x = c; y = r } } }
  Hex { near = ${near} }
}`;
const steps = (all) => `[${all.map(([x, y]) => `Hex[x + ${x}, y + ${y}]`).join(", ")}]`;
const CROSS = [
  [1, 0],
  [-1, 0],
  [0, 1],
  [0, -1],
];

inPage("a set of neighbours shows how the tiles are laid out", link(""), async (user) => {
  // The tiles that lie up to the right of the middle, and down to the right of it.
  const layouts = [
    ["map(neighbours(loc(x, y)), Hex[it.x, it.y])", "Hex 4, 3", "Hex 4, 4"],
    [steps([...CROSS, [1, -1], [-1, 1]]), "Hex 4, 2", "Hex 3, 4"],
    [steps(CROSS), "Hex 4, 2", "Hex 4, 4"],
  ];
  for (const [near, ...expected] of layouts) {
    await user.open(link(hexes(near)));
    const { width, height } = await user.page.locator("#map").boundingBox();
    const found = [];
    for (const dy of [-52, 52]) {
      await user.page.hover("#map", { position: { x: width / 2 + 48, y: height / 2 + dy } });
      found.push((await user.text("#readout")).split(" · ")[0]);
    }
    assert.deepEqual(found, expected);
  }
});
