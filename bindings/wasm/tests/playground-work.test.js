// Work is never lost: it can be taken in and out, it is kept, and a replay gives the same orders.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { strFromU8, strToU8, unzipSync, zipSync } from "fflate";
import { Rules, World } from "ordain";
import { settled } from "./browser.js";
import { inPage, isFirefox, link, MINT, mint, server, userOf } from "./page.js";

const MANIFEST = 'name = "ships"\nversion = "1.0.0"\n';
const SHIPS = "kind Ship { name: key; crew: int }";
const folder = (path) => fileURLToPath(new URL(`../playground/examples/${path}`, import.meta.url));
const bytes = (content) => (typeof content === "string" ? strToU8(content) : content);
const eachFile = (files, change) =>
  Object.fromEntries(Object.entries(files).map(([path, own]) => [path, change(own)]));

/** Drops files on the editor. Their contents are text or bytes. */
function drop({ page }, files) {
  const plain = eachFile(files, (own) => [...bytes(own)]);
  return page.locator(".cm-content").evaluate((editor, all) => {
    const dataTransfer = new DataTransfer();
    for (const [name, own] of Object.entries(all))
      dataTransfer.items.add(new File([new Uint8Array(own)], name));
    const event = new DragEvent("drop", { bubbles: true, cancelable: true });
    editor.dispatchEvent(Object.defineProperty(event, "dataTransfer", { value: dataTransfer }));
  }, plain);
}

/** Runs in the page. Returns the bytes that Download hands to the browser. */
async function offeredBytes() {
  const create = URL.createObjectURL;
  const blob = await new Promise((done) => {
    URL.createObjectURL = (own) => {
      done(own);
      return create(own);
    };
    document.getElementById("download").click();
  });
  URL.createObjectURL = create;
  return [...new Uint8Array(await blob.arrayBuffer())];
}

async function download({ page }) {
  // Firefox's driver does not report downloads.
  if (isFirefox) return { ...unzipSync(Uint8Array.from(await page.evaluate(offeredBytes))) };
  const [saved] = await Promise.all([page.waitForEvent("download"), page.click("#download")]);
  return { ...unzipSync(readFileSync(await saved.path())) };
}

const shows = ({ page }, selector, hasText) =>
  page
    .locator(selector, { hasText })
    .first()
    .waitFor({ state: "attached" })
    .then(() => settled(page));

inPage("a new game runs, and the one before it stays in the menu", mint(), async (user) => {
  await user.press("Step");
  await user.press("New game");
  await user.press("Step");
  assert.deepEqual(await user.all("#problems, td"), ["No problems", "First", "102"]);
  const earlier = user.page.locator("#examples option", { hasText: "tick 6" });
  await user.page.selectOption("#examples", await earlier.getAttribute("value"));
  await shows(user, "dd", "12");
  await user.press("Delete");
  await user.press("Delete it");
  await shows(user, "td", "102");
  assert.equal(await user.page.locator("#examples option[value^=kept]").count(), 1);
});

inPage("a game that is written just as another is chosen gives way to it", mint(), async (user) => {
  await user.page.evaluate(() => {
    location.hash = "plague";
    document.getElementById("step").click();
  });
  await shows(user, "td", "Marseille");
});

inPage("a download is a folder that loads, with a manifest", mint(), async (user) => {
  const files = await download(user);
  assert.deepEqual(Object.keys(files).sort(), ["my-game/ordain.toml", "my-game/rules.ord"]);
  const inner = Object.entries(files).map(([path, own]) => [path.split("/")[1], own]);
  const world = new World(new Rules(Object.fromEntries(inner)));
  world.tick(5);
  assert.equal(world.hash(), await user.text("#hash"));
});

inPage("a dropped zip opens, and comes out again whole", mint(), async (user) => {
  const files = {
    "ships/ordain.toml": MANIFEST,
    "ships/rules.ord": SHIPS,
    "ships/README.md": "# Ships",
    "ships/data/Ship.csv": Uint8Array.from(Buffer.from("\ufeffname;crew\r\nÉole;40", "utf16le")),
    "ships/mods/big/ordain.toml": 'name = "big"\nversion = "1.0.0"\n',
  };
  const litter = { "__MACOSX/ships/._rules.ord": "?", "ships/logo.png": "?" };
  await drop(user, { "ships.zip": zipSync(eachFile({ ...files, ...litter }, bytes)) });
  await shows(user, "td", "Éole");
  assert.match(await user.text("#toast"), /Left out.*logo\.png/);
  await user.reload();
  assert.deepEqual(await user.all("#problems, [role=switch]"), ["No problems", "Mod: big"]);
  assert.deepEqual(await download(user), eachFile(files, bytes));
});

inPage(
  "no file's name leads out of the download",
  link("", { files: { "../../a.ord": "" } }),
  async (user) => {
    const files = await download(user);
    assert.equal(strFromU8(files["my-game/_/_/a.ord"]), "");
  },
);

inPage(
  "a folder opens as a game, and a mod's folder is added to it",
  mint(),
  async (user) => {
    await user.page.setInputFiles("#pick-folder", folder("kingdoms"));
    await shows(user, "td", "Avalon");
    await user.page.setInputFiles("#pick-folder", folder("kingdoms-mods/winter"));
    await shows(user, "[role=switch][aria-checked=true]", "winter");
    assert.equal(await user.text("#problems"), "No problems");
  },
  { skip: isFirefox && "BiDi cannot choose a folder" },
);

inPage(
  "a dropped table goes into data/, and replaces one only if told to",
  link(SHIPS),
  async (user) => {
    await drop(user, { "Ship.csv": "name,crew\r\nArgo,50\r\n" });
    await shows(user, "td", "Argo");
    await drop(user, { "Ship.csv": "name,crew\nHind,80" });
    assert.match(await user.text("dialog"), /replaces data\/Ship\.csv/);
    await user.press("Cancel");
    await user.press("rules.ord");
    assert.deepEqual(await user.all(".cm-line, td"), [SHIPS, "Argo", "50"]);
    await drop(user, { "rules.ord": "global fresh = 7" });
    await user.click("dialog button:has-text('Start a new game')");
    assert.deepEqual(await user.all("dd, td"), ["7"]);
  },
);

inPage("files that cannot be opened say why, and change nothing", mint(), async (user) => {
  const cases = [
    [{ "a.zip": "not a zip" }, /a\.zip is damaged/],
    [{ "a.zip": zipSync({ "a.ord": new Uint8Array(9 << 20) }) }, /at most 200 files and 8 MiB/],
    [{ "a.png": "?" }, /no rules or data/],
    [
      { "a.zip": zipSync({ "a/ordain.toml": bytes(""), "b/ordain.toml": bytes("") }) },
      /holds a\/ordain/,
    ],
  ];
  for (const [files, reason] of cases) {
    await drop(user, files);
    await shows(user, "#toast", reason);
  }
  assert.equal((await user.all(".cm-line")).join("\n"), MINT);
});

inPage(
  "the tick and the last keystroke outlast a reload, and a closed tab",
  mint(),
  async (user) => {
    const { page } = user;
    await user.press("Step");
    await user.reload();
    assert.equal(await user.text("#tick"), "6");
    await user.click(".cm-line");
    await page.keyboard.insertText("0");
    await user.reload();
    assert.deepEqual(await user.all("dd, #tick"), ["120", "6"]);
    await user.click(".cm-line");
    await page.keyboard.insertText("0");
    const next = userOf(await page.context().newPage());
    await page.close({ runBeforeUnload: true });
    await next.visit("");
    assert.deepEqual(await next.all("dd, #tick"), ["1,200", "6"]);
  },
  { hasOwnTab: true },
);

inPage("two tabs that change one game each keep their own", mint(), async (user) => {
  await user.press("Step");
  await user.page.waitForURL(/kept=/);
  const other = userOf(await user.page.context().newPage());
  await other.visit(new URL(user.page.url()).hash.slice(1));
  await other.write("global other = 2");
  await other.reload();
  await user.write("global first = 1");
  await user.reload();
  await other.reload();
  assert.deepEqual([await user.text("dt"), await other.text("dt")], ["first", "other"]);
  await other.page.close();
});

inPage(
  "a game that cannot be kept says so, and asks before it is left",
  mint(),
  async (user) => {
    await user.page.evaluate(() => {
      Storage.prototype.setItem = () => {
        throw new DOMException("full", "QuotaExceededError");
      };
    });
    await user.press("Step");
    await user.page.locator("#unsaved").waitFor();
    await user.press("New game");
    await user.press("Cancel");
    assert.equal(await user.text("dd"), "12");
  },
  { hasOwnTab: true },
);

inPage("Reset asks before it forgets orders, and Undo takes back one", mint(), async (user) => {
  for (const line of ["gold += 100", "gold += 1000"]) {
    await user.ask(line);
    await user.press("Apply");
  }
  await user.press("Undo");
  await user.press("Reset");
  assert.match(await user.text("dialog"), /forgets your 1 order\./);
  await user.key("Escape");
  assert.deepEqual(await user.all("dd, #tick"), ["110", "5"]);
  await user.press("Reset");
  await user.press("Start again");
  assert.deepEqual(await user.all("dd, #tick"), ["0", "0"]);
});

inPage("pausing a replay keeps the later orders, also beside a new one", mint(), async (user) => {
  const rules = "global x = 0\nglobal gifts = 0\nrule r { repeat 2e5 { x += 1 } }";
  const actions = [{ tick: 20_000, script: "gifts += 1" }];
  await user.page.goto(`${server.url}#${link(rules, { tick: 20_000, actions })}`);
  await user.page.locator("dd", { hasText: "00,000" }).waitFor();
  await user.press("Pause");
  await user.ask("gifts += 10");
  await user.press("Apply");
  await user.reload();
  assert.match(await user.text("#notice"), /1 later order/);
  await user.write(rules.replace("2e5", "0"));
  await user.press("Go on to tick 20,000");
  assert.deepEqual(await user.all("dd"), ["0", "11"]);
});

const towns = (condition, names = ["Arles", "Bruges"]) => `kind Town { name: key; gold: int = 100 }
setup { ${names.map((name) => `spawn Town { name = "${name}" }`).join("; ")} }
event fair on Town where ${condition} and tick == 1 mean 1 {
  title "Fair in {name}"
  option buy "Buy" { gold -= 30 }
  option pass "Pass" {}
}`;
const BOTH = [1, 2].map((id) => ({ tick: 0, claim: { kind: "Town", id }, isClaimed: true }));
const ONLY_BRUGES = towns('name == "Bruges"');

inPage(
  "a choice stays with its entity after an edit",
  link(ONLY_BRUGES, { actions: BOTH, tick: 1 }),
  async (user) => {
    await user.click(".offer:has-text('Buy')");
    await user.write(towns("gold > 0"));
    assert.deepEqual(await user.all(".choice h2, td"), [
      "Fair in Arles",
      "Arles",
      "100",
      "Bruges",
      "70",
    ]);
    await user.write(
      towns("gold > 0", ["Cadiz", "Bruges", "Arles"]).replace("gold -= 30", "gold -= 40"),
    );
    await user.visit(await user.share());
    assert.deepEqual(await user.all("tbody tr:nth-child(2) td, .choice h2"), [
      "Fair in Arles",
      "Bruges",
      "60",
    ]);
  },
);

// In this link of the released format, Bruges buys by the event's running number. Never regenerate it.
const RELEASED =
  "v1=eJyFkM1OwzAQhF9ltWeDGril6gGQOHPgRnowyba1mjiR7VCqyO_ObJvycwBO3qy_GWdmYnm33dAKl8yGN66VyOXEYcRw3YcG-73zDT33B08TedtJSXs5Lmnbt01JzidaUbFYUK58lDQOoOJgQX-TAKn4LsCzYsrLX4D7MG7PhJrJm8B7Y12gfmYPOwky8z8EFn-YXL3XdUGdWI9jqjxhm1oB-qg-Ds-pOlesd_2QHKxfx6N6jUcYTadYdLWi21OiT2iwMYJ6wqEYrjJnw13foK-XteEogrIWhuudDWle2lrF-jFx3VrXabfaJ2rVRKjcYS7g5OKDAmqSwiiGNQ8Ms_lTevOP9NQiJNrj5TXD51BYIztf-CKvv8YPZ4qteA";
inPage(
  "a released link opens, and its choice then stays with its entity too",
  RELEASED,
  async (user) => {
    assert.deepEqual(await user.all("td"), ["Arles", "100", "Bruges", "70"]);
    await user.write(towns("gold > 0"));
    assert.deepEqual(await user.all("td"), ["Arles", "100", "Bruges", "70"]);
  },
);

const armies = (first, second) => `kind Side { name: key }
kind Unit { side: parent Side; dug: bool }
setup { every ["${first}", "${second}"] as own { spawn Side { name = own } }; Side { spawn Unit {} } }
action dig on Unit { dug = true }`;
inPage(
  "an order is not given to another side's entity with the same id",
  link(armies("Red", "Blue")),
  async (user) => {
    await user.press("Unit 2");
    await user.press("1");
    await user.click("#card .offer");
    await user.write(armies("Blue", "Red"));
    assert.deepEqual(await user.all("td"), ["1", "Blue", "false", "2", "Red", "false"]);
    assert.match(await user.text("#log"), /there is no Unit 1 of Red/);
    await user.press("Forget them");
    assert.deepEqual(await user.all("#log li, #notice:visible"), []);
  },
);

inPage(
  "a double click, or a held key, decides one event",
  link(towns("gold > 0"), { actions: BOTH, tick: 1 }),
  async (user) => {
    const { page } = user;
    await page.hover(".offer:has-text('Buy')");
    await page.mouse.down({ clickCount: 1 });
    await page.mouse.up({ clickCount: 1 });
    await settled(page);
    await page.mouse.down({ clickCount: 2 });
    await page.mouse.up({ clickCount: 2 });
    await settled(page);
    assert.deepEqual(await user.all(".choice h2"), ["Fair in Bruges"]);
    await user.press("Undo");
    await page.focus(".offer:has-text('Buy')");
    for (const _ of [1, 2]) await page.keyboard.down("Enter").then(() => settled(page));
    assert.deepEqual(await user.all(".choice h2"), ["Fair in Bruges"]);
  },
  { skip: isFirefox && "BiDi counts clicks by their timing" },
);

inPage(
  "a game that replaces an example's rules hears nothing of its orders",
  "kingdoms",
  async (user) => {
    await user.write("global x = 1");
    for (const file of ["data/Kingdom.csv", "data/Town.csv"]) {
      await user.page.selectOption("#file-menu", file);
      await user.press("Remove this file");
      await user.press("Remove it");
    }
    assert.deepEqual(await user.all("dd, #log li, #notice:visible"), ["1"]);
  },
);

inPage(
  "an edit from now on keeps the past, through typing, a reload and a link",
  mint({ keepsPast: true }),
  async (user) => {
    // The world passes through rules in which `gold` has another name.
    await user.write(MINT.replaceAll("gold", "gol"));
    await user.write(MINT.replace("RATE = 2", "RATE = 100"));
    assert.equal(await user.text("dd"), "10");
    await user.press("Step");
    await user.write(`${MINT} oops`);
    await user.write(MINT.replace("RATE = 2", "RATE = 1000"));
    await user.press("Step");
    const shown = await user.all("dd, #hash");
    assert.equal(shown[0], "1,110");
    await user.reload();
    assert.deepEqual(await user.all("dd, #hash"), shown);
    await user.visit(await user.share());
    assert.deepEqual(await user.all("dd, #hash"), shown);
    await user.page.selectOption("#edits", "replay");
    await shows(user, "dd", "7,000");
  },
);

inPage("an edit from now on mends a run that a limit has stopped", mint(), async (user) => {
  const rules = "global x = 0\nrule a { x += 1 }\nrule b every 3 { repeat 1e9 { x += 1 } }";
  await user.open(link(rules, { tick: 3, keepsPast: true }));
  assert.equal(await user.text("#tick"), "2");
  await user.write("global x = 0\nrule a { x += 10 }");
  assert.deepEqual(await user.all("dd, #tick"), ["12", "3"]);
});
