// The clock's buttons, the mods' switches, and the notice that says what holds the game up.

import { confirm } from "./dialog.ts";
import { button, byId, type Child, patch, prose } from "./dom.ts";
import { counted, rounded } from "./format.ts";
import { isOwnOrder, standingClaims, withoutRevisions } from "./history.ts";
import type { Player } from "./player.ts";
import { MOST_TICKS, modsOf } from "./project.ts";

export class Controls {
  private readonly seed = byId<HTMLInputElement>("seed");
  private readonly edits = byId<HTMLSelectElement>("edits");

  constructor(
    private readonly player: Player,
    private readonly showErrors: () => void,
  ) {
    const { seed, edits } = this;
    byId("run").onclick = () => (this.isMoving ? player.pause() : player.play());
    byId("step").onclick = () => player.seek(player.project.tick + 1);
    byId("undo").onclick = () => this.forget([this.lastOrder]);
    byId("reset").onclick = () => this.reset();
    seed.onchange = () => {
      if (Number.isSafeInteger(seed.valueAsNumber) && seed.valueAsNumber >= 0)
        player.change({ seed: seed.valueAsNumber });
      else seed.value = `${player.project.seed}`;
    };
    edits.onchange = () => {
      const keepsPast = edits.value === "now";
      const { actions } = player;
      player.change({ keepsPast, actions: keepsPast ? actions : withoutRevisions(actions) });
    };
  }

  draw(): void {
    const { snapshot, canTick, project } = this.player;
    const { tick = 0, hash = "", milliseconds: time, hasTurns = false } = snapshot ?? {};
    Object.assign(byId("run"), { disabled: !canTick, ariaPressed: `${this.isMoving}` });
    byId("run").classList.toggle("primary", !hasTurns);
    byId("step").classList.toggle("primary", hasTurns);
    patch(byId("run"), this.isMoving ? "Pause" : "Run");
    patch(byId("step"), hasTurns ? "End turn" : "Step");
    byId<HTMLButtonElement>("step").disabled = !canTick;
    byId<HTMLButtonElement>("undo").disabled = this.lastOrder < 0;
    byId<HTMLButtonElement>("reset").disabled = false;
    patch(byId("tick"), rounded(tick));
    patch(byId("hash"), hash);
    patch(
      byId("speed"),
      time === undefined ? "" : time < 1 ? "under 1 ms a tick" : `${Math.round(time)} ms a tick`,
    );
    if (document.activeElement !== this.seed) this.seed.value = `${project.seed}`;
    this.edits.value = project.keepsPast ? "now" : "replay";
    const [text = "", ...buttons] = this.notice();
    byId("notice").hidden = !text;
    patch(byId("notice"), ...prose(text), ...buttons);
    this.drawMods();
  }

  private get isMoving(): boolean {
    const { isPlaying, isBehind, project, snapshot } = this.player;
    return isPlaying || (isBehind && project.tick > (snapshot?.tick ?? 0) + 1);
  }

  /** The place of the last order that the player gave in this tick, or -1. */
  private get lastOrder(): number {
    const { actions, tick } = this.player.project;
    return actions.findLastIndex((action) => action.tick === tick && isOwnOrder(action));
  }

  private forget(places: number[]): void {
    const gone = new Set(places);
    this.player.change({ actions: this.player.actions.filter((_, at) => !gone.has(at)) });
  }

  /** Goes back to tick 0. The player keeps what they have taken over, and loses the other orders. */
  private async reset(): Promise<void> {
    const { player } = this;
    const lost = player.actions.filter((action) => isOwnOrder(action) && !("claim" in action));
    const text = `This forgets your ${counted(lost.length, "order")}. The rules stay as they are.`;
    if (player.isPlaying) player.pause();
    if (lost.length > 0 && !(await confirm("Start again from tick 0?", text, "Start again")))
      return;
    player.change({ tick: 0, actions: standingClaims(player.actions) });
  }

  private drawMods(): void {
    const { files, mods } = this.player.project;
    const switches = modsOf(files).map((name) => {
      const isOn = mods.includes(name);
      const onclick = () =>
        this.player.edit({ mods: isOn ? mods.filter((own) => own !== name) : [...mods, name] });
      return button({ role: "switch", ariaChecked: `${isOn}`, onclick }, `Mod: ${name}`);
    });
    patch(byId("mods"), ...switches);
  }

  /** Returns a text, and the buttons that go with it. */
  private notice(): [string?, ...Child[]] {
    const { player } = this;
    const { snapshot, failure, isCompiled, problems, project } = player;
    const action = (label: string, onclick: () => void, className = "") =>
      button({ className: `action ${className}`, onclick }, label);
    if (failure) return [`The engine stopped (${failure}). Reset starts it again.`];
    if (!isCompiled && problems.length > 0) {
      const last = snapshot ? " This is the last world that did." : "";
      const show = action("Show the errors", this.showErrors, "detour");
      return [`The rules have errors, so they cannot run.${last}`, show];
    }
    if (!isCompiled || !snapshot) return ["Loading the engine…"];
    const stop = snapshot.problems.find(({ severity }) => severity === "error");
    if (stop) return [`The run has stopped: ${stop.message}.`];
    if (snapshot.isOver) return [`A run in the playground ends at tick ${rounded(MOST_TICKS)}.`];
    const later = project.actions.flatMap((own, at) =>
      own.tick > project.tick && isOwnOrder(own) ? at : [],
    );
    const last = project.actions.at(-1)?.tick ?? 0;
    if (later.length > 0) {
      return [
        `Still to be replayed: ${counted(later.length, "later order")}.`,
        action(`Go on to tick ${rounded(last)}`, () => player.seek(last)),
        action("Forget them", () => this.forget(later)),
      ];
    }
    const { misfits } = snapshot;
    if (misfits.length === 0) return [];
    return [
      `${counted(misfits.length, "order")} could not be given in this replay. The log says why.`,
      action("Forget them", () => this.forget(misfits)),
    ];
  }
}
