// The page's entry point. It connects the editor, the map, the tables and the controls to the `Player`.

import { chip, type Hands } from "./buttons.ts";
import { CardView } from "./card.ts";
import { Charts } from "./charts.ts";
import { drawChoices } from "./choices.ts";
import { Controls } from "./controls.ts";
import { button, byId, el, patch, toast } from "./dom.ts";
import { Drafter } from "./drafter.ts";
import { Editor } from "./editor.ts";
import { exampleNamed } from "./games/examples.ts";
import { Library } from "./games/library.ts";
import { connectMenu } from "./games/menu.ts";
import type { Order } from "./history.ts";
import { Inspector } from "./inspector.ts";
import { MapView } from "./map/view.ts";
import { Player } from "./player.ts";
import { MOST_CHARTS } from "./project.ts";
import { ignoreRepeats } from "./repeats.ts";
import { drawTables } from "./tables.ts";
import { hideTooltip, showTooltip } from "./tooltip.ts";

const line = byId<HTMLInputElement>("line");
const noteOrder = ignoreRepeats();
const player = new Player(draw, (reason) => toast(`That could not be done: ${reason}.`));
const editor = new Editor((files) => player.edit({ files }, true));
const controls = new Controls(player, () => showPane("rules"));
const drafter = new Drafter(player, give, drawMap);

const hands: Hands = {
  give,
  look: (change) => player.look(change),
  draft: (order) => drafter.start(order),
  tip: (element, entity, stat) => showTooltip(element, stat, player.ask("tooltip", entity, stat)),
  choose(chosen) {
    if (drafter.isActive) drafter.end();
    player.look({ chosen });
    if (chosen) map.reveal(chosen);
    card.reveal();
  },
};

const card = new CardView(hands);

const map = new MapView({
  choose: (chosen) => player.look({ chosen }),
  point: (tile) => drafter.point(tile),
  aim: (tile, isSure) => drafter.pick(tile, isSure),
  colour: (formula) => player.colour(formula),
  show(grid) {
    player.colour("");
    player.look({ grid });
  },
});

const charts = new Charts((formula) =>
  player.change({ charts: player.project.charts.filter((own) => own !== formula) }),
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
    player.change({ charts: [...all] });
    byId("charts").scrollIntoView({ block: "nearest" });
  },
  give(order) {
    give(order);
    player.look({ subject: undefined });
  },
});

const library = new Library(
  () => player.project,
  (project) => {
    byId("world").scrollTop = 0;
    line.value = "";
    line.placeholder = exampleNamed(project.example)?.hint ?? "";
    editor.load(project.files);
    player.open(project);
  },
);

function give(order: Order): void {
  noteOrder();
  player.act(order);
  if (drafter.isActive) drafter.end();
}

function draw(): void {
  const { snapshot, isCompiled, view } = player;
  library.touch();
  document.body.ariaBusy = `${player.isBusy || library.isLoading}`;
  controls.draw();
  editor.names = player.names;
  if (!player.isTyping)
    editor.report([...player.problems, ...((isCompiled && snapshot?.problems) || [])]);
  byId("state").classList.toggle("stale", !isCompiled);
  byId("console").hidden = !snapshot;
  drafter.check();
  drawRoster();
  drawChoices(snapshot, give);
  // The map measures itself, so what stands beside it is laid out first.
  document.body.classList.toggle("mapped", !!snapshot?.board);
  card.draw(snapshot, view, player.project.actions);
  drawMap();
  charts.draw(snapshot?.charts ?? [], snapshot?.board?.sides ?? []);
  drawTables(snapshot, view, hands);
  // Hide the inspector while the rules have errors, because it would cover the error list.
  inspector.draw(view.subject, view.subject && isCompiled ? snapshot?.findings : undefined);
}

function drawMap(): void {
  map.draw(player.snapshot, drafter.aim, drafter.trial?.routes);
}

/** Draws what the player plays, or says how to begin. */
function drawRoster(): void {
  const { roster = [], card, isPlayable, isWorldPlayable } = player.snapshot ?? {};
  const ariaPressed = `${card?.entity === null}`;
  const world = { className: "chip", ariaPressed, onclick: () => hands.choose(null) };
  const hint = isPlayable && "Choose a name in a table, or something on the map, to take it over.";
  patch(
    byId("roster"),
    roster.length > 0 && el("small", {}, "You play"),
    ...roster.map((link) => chip(link, card?.entity, hands)),
    isWorldPlayable && button(world, "The world"),
    roster.length === 0 && hint && el("small", {}, hint),
  );
}

function showPane(pane: string): void {
  document.body.dataset.pane = pane;
  for (const tab of byId("panes").querySelectorAll("button"))
    tab.ariaPressed = `${tab.dataset.pane === pane}`;
}

connectMenu(library, {
  project: () => player.project,
  replace(source, path) {
    editor.show(source.files, path);
    player.edit(source);
  },
});
for (const tab of byId("panes").querySelectorAll("button"))
  tab.onclick = () => showPane(tab.dataset.pane ?? "");
byId("close").onclick = () => player.look({ subject: undefined });
byId("console").onsubmit = (event) => {
  event.preventDefault();
  line.value = line.value.trim() || line.placeholder;
  if (line.value) player.look({ subject: { type: "line", text: line.value } });
};
addEventListener("scroll", hideTooltip, { capture: true });
addEventListener("keydown", ({ key, ctrlKey, metaKey }) => {
  if (key === "Enter" && (ctrlKey || metaKey))
    byId("controls").querySelector<HTMLElement>(".primary")?.click();
  if (key !== "Escape") return;
  hideTooltip();
  if (drafter.isActive) drafter.end();
  else if (player.view.subject) player.look({ subject: undefined });
});
library.visit();
