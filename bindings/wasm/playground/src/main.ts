// The page's entry point. It connects the editor, tables and controls to the `Player`.

import catalogue from "../examples/index.json";
import { Charts } from "./charts.ts";
import { drawChoices } from "./choices.ts";
import { button, byId, el, fill, patch, prose, toast } from "./dom.ts";
import { Editor } from "./editor.ts";
import { rounded } from "./format.ts";
import { Inspector } from "./inspector.ts";
import { decode, encode } from "./link.ts";
import { Player } from "./player.ts";
import {
  type Example,
  fetchFiles,
  MOST_CHARTS,
  MOST_TICKS,
  type Order,
  type Project,
  packagesOf,
} from "./project.ts";
import { drawTables } from "./tables.ts";

const TYPING_MILLISECONDS = 250;

const examples: Example[] = catalogue;
const [first] = examples as [Example];
const menu = byId<HTMLSelectElement>("examples");
const seed = byId<HTMLInputElement>("seed");
const line = byId<HTMLInputElement>("line");
/** The files of the example that the project began as. */
let original: Project["files"] = {};
/** The debounce timer, which is set while an edit waits to be compiled. */
let typing: ReturnType<typeof setTimeout> | undefined;
/** Counts project loads, so that a slow load cannot replace a later one. */
let visits = 0;

const player = new Player(
  { example: "", files: {}, mods: [], seed: 0, charts: [], actions: [], tick: 0 },
  draw,
);

const editor = new Editor(() => {
  clearTimeout(typing);
  typing = setTimeout(() => change({}), TYPING_MILLISECONDS);
  document.body.ariaBusy = "true";
});

const charts = new Charts((formula) =>
  change({ charts: player.project.charts.filter((own) => own !== formula) }),
);

const inspector = new Inspector({
  reveal(place) {
    if (place.file === "formula") return;
    showPane("rules");
    editor.reveal(place);
  },
  chart(formula) {
    const all = new Set([...player.project.charts, formula]);
    if (all.size > MOST_CHARTS)
      return toast(`There is room for ${MOST_CHARTS} charts. Remove one first.`);
    player.look({ subject: undefined });
    change({ charts: [...all] });
    byId("charts").scrollIntoView({ block: "nearest" });
  },
  give(order) {
    player.look({ subject: undefined });
    give(order);
  },
});

function give(order: Order): void {
  player.act(order);
  remember();
}

function change(part: Partial<Project>): void {
  clearTimeout(typing);
  typing = undefined;
  player.change({ ...part, files: editor.files });
  remember();
}

/**
 * Stores the project in the URL, so that it survives a reload and the Back button returns to it.
 * Resolves to false if the project could not be encoded.
 */
async function remember(): Promise<boolean> {
  const visit = visits;
  menu.value = "";
  try {
    const fragment = await encode({ ...player.project, files: editor.files }, original);
    if (visit === visits) history.replaceState(null, "", `#${fragment}`);
    return true;
  } catch (error) {
    toast(`The address was not updated: ${(error as Error).message}.`);
    return false;
  }
}

async function fromExample({ name, charts, actions = [], tick }: Example): Promise<Project> {
  return {
    example: name,
    files: await fetchFiles(name),
    mods: [],
    seed: 0,
    charts,
    actions: [...actions],
    tick,
  };
}

async function visit(): Promise<void> {
  const own = ++visits;
  const fragment = location.hash.slice(1);
  let named = fragment ? examples.find(({ name }) => name === fragment) : first;
  document.body.ariaBusy = "true";
  const project = await (named ? fromExample(named) : decode(fragment)).catch((error) => {
    toast(`This link could not be opened: ${error.message}.`);
    named = first;
    return fromExample(first);
  });
  const example = examples.find(({ name }) => name === project.example);
  const files = named || !example ? project.files : await fetchFiles(example.name);
  if (own !== visits) return;
  original = example ? files : {};
  clearTimeout(typing);
  typing = undefined;
  menu.value = named?.name ?? "";
  seed.value = `${project.seed}`;
  line.value = "";
  line.placeholder = example?.hint ?? "";
  const about = named ? [el("b", {}, `${named.title}. `), ...prose(named.about)] : [];
  fill(byId("about"), ...about, example?.credit && el("small", {}, ` ${example.credit}`));
  editor.load(project.files);
  player.open({ ...project, files: editor.files });
}

function draw(): void {
  const { snapshot, isCompiled, canTick } = player;
  const isMoving =
    player.isPlaying || (player.isBehind && player.project.tick > (snapshot?.tick ?? 0) + 1);
  document.body.ariaBusy = `${player.isBusy || typing !== undefined}`;
  Object.assign(byId("run"), { disabled: !canTick, ariaPressed: `${isMoving}` });
  patch(byId("run"), isMoving ? "Pause" : "Run");
  byId<HTMLButtonElement>("step").disabled = !canTick;
  byId<HTMLButtonElement>("reset").disabled = false;
  patch(byId("tick"), rounded(snapshot?.tick ?? 0));
  patch(byId("hash"), snapshot?.hash ?? "");
  const time = snapshot?.milliseconds;
  patch(
    byId("speed"),
    time === undefined ? "" : time < 1 ? "under 1 ms a tick" : `${Math.round(time)} ms a tick`,
  );
  const text = notice();
  byId("notice").hidden = !text;
  const isBroken = !isCompiled && player.problems.length > 0;
  const show = { className: "action detour", onclick: () => showPane("rules") };
  patch(byId("notice"), ...prose(text), isBroken && button(show, "Show the errors"));
  byId("state").classList.toggle("stale", !isCompiled);
  byId("console").hidden = !snapshot;
  editor.names = player.names;
  if (typing === undefined)
    editor.show([...player.problems, ...((isCompiled && snapshot?.problems) || [])]);
  drawMods();
  drawChoices(snapshot, give);
  charts.draw(snapshot?.charts ?? []);
  drawTables(snapshot, player.view, (change) => player.look(change));
  // Hide the inspector while the rules have errors, because it would cover the error list.
  const { subject } = player.view;
  inspector.draw(subject, subject && isCompiled ? snapshot?.findings : undefined);
}

function drawMods(): void {
  const { files, mods: chosen } = player.project;
  const switches = packagesOf(files).mods.map(({ name }) => {
    const isOn = chosen.includes(name);
    const onclick = () =>
      change({ mods: isOn ? chosen.filter((own) => own !== name) : [...chosen, name] });
    return button({ role: "switch", ariaChecked: `${isOn}`, onclick }, `Mod: ${name}`);
  });
  patch(byId("mods"), ...switches);
}

function notice(): string {
  const { snapshot, failure, isCompiled, problems } = player;
  if (failure) return `The engine stopped (${failure}). Reset starts it again.`;
  if (!isCompiled && problems.length === 0) return "Loading the engine…";
  if (!isCompiled) {
    return `The rules have errors, so they cannot run.${snapshot ? " This is the last world that did." : ""}`;
  }
  const stop = snapshot?.problems.find(({ severity }) => severity === "error");
  if (stop) return `The run has stopped: ${stop.message}.`;
  return snapshot?.isOver ? `A run in the playground ends at tick ${rounded(MOST_TICKS)}.` : "";
}

function showPane(pane: string): void {
  document.body.dataset.pane = pane;
  for (const tab of byId("panes").querySelectorAll("button"))
    tab.ariaPressed = `${tab.dataset.pane === pane}`;
}

function start(): void {
  visit().catch((error) => toast(`The example could not be loaded: ${error.message}.`));
}

fill(
  menu,
  el("option", { value: "", hidden: true }, "Your game"),
  ...examples.map(({ name, title }) => el("option", { value: name }, title)),
);
menu.onchange = () => {
  location.hash = menu.value;
};
for (const tab of byId("panes").querySelectorAll("button"))
  tab.onclick = () => showPane(tab.dataset.pane ?? "");
byId("run").onclick = () => (byId("run").ariaPressed === "true" ? player.pause() : player.play());
byId("step").onclick = () => player.step();
byId("reset").onclick = () => {
  player.pause();
  // Reset discards the player's orders, but keeps the claims on entities.
  const claims = player.project.actions.filter((action) => "claim" in action);
  change({ tick: 0, actions: claims.map((claim) => ({ ...claim, tick: 0 })) });
};
byId("close").onclick = () => player.look({ subject: undefined });
seed.onchange = () => {
  if (Number.isSafeInteger(seed.valueAsNumber) && seed.valueAsNumber >= 0)
    change({ seed: seed.valueAsNumber });
  else seed.value = `${player.project.seed}`;
};
byId("console").onsubmit = (event) => {
  event.preventDefault();
  line.value = line.value.trim() || line.placeholder;
  if (line.value) player.look({ subject: { type: "line", text: line.value } });
};
byId("share").onclick = async () => {
  if (!(await remember())) return;
  try {
    await navigator.clipboard.writeText(location.href);
    toast("Link copied. It opens this game at this tick.");
  } catch {
    toast("The address of this page now holds the game. Copy it to share it.");
  }
};
addEventListener("keydown", ({ key, ctrlKey, metaKey }) => {
  if (key === "Escape" && player.view.subject) player.look({ subject: undefined });
  if (key === "Enter" && (ctrlKey || metaKey)) byId("run").click();
});
addEventListener("hashchange", start);
start();
