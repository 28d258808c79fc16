// An action that still lacks arguments. The player aims it on the map, or fills in a form.

import type { Value } from "ordain";
import { offerButton } from "./buttons.ts";
import { button, byId, el, fill, patch, prose } from "./dom.ts";
import type { Take } from "./history.ts";
import { type Aim, aimOf } from "./map/board.ts";
import type { Player } from "./player.ts";
import { isSame } from "./project.ts";
import type { Blank, Trial } from "./worker/draft.ts";

export class Drafter {
  /** What the order would do, with the tile under the pointer if the player is aiming. */
  trial?: Trial;
  /** The tiles that the player can aim at. */
  aim?: Aim & { at: number };
  private order?: Take;
  /** The hash of the world that the draft is for. */
  private hash?: string;
  private opener: Element | null = null;
  /** The order to try once the worker has answered for the last one. */
  private queued?: Take;
  private isTrying = false;

  constructor(
    private readonly player: Player,
    private readonly give: (order: Take) => void,
    private readonly onUpdate: () => void,
  ) {}

  get isActive(): boolean {
    return this.order !== undefined;
  }

  async start(order: Take): Promise<void> {
    this.player.pause();
    this.opener = document.activeElement;
    [this.order, this.hash] = [order, this.player.snapshot?.hash];
    await this.refresh();
    const field = byId("draft").querySelector<HTMLElement>(`[name="${order.args.indexOf(null)}"]`);
    (this.aim ? byId("map") : field)?.focus({ preventScroll: true });
    byId(this.aim ? "play" : "draft").scrollIntoView({ block: "nearest" });
  }

  /** Ends the draft if the world has changed under it. */
  check(): void {
    if (this.order && this.hash !== this.player.snapshot?.hash) this.end();
  }

  end(): void {
    const hadFocus = byId("draft").contains(document.activeElement);
    Object.assign(this, { order: undefined, aim: undefined, trial: undefined, queued: undefined });
    byId("draft").hidden = true;
    this.onUpdate();
    if (hadFocus && this.opener instanceof HTMLElement) this.opener.focus({ preventScroll: true });
  }

  /** Shows what aiming at a tile would do. */
  point(tile: number | undefined): void {
    const value = tile === undefined ? undefined : this.aim?.valueAt(tile);
    if (this.aim) this.try(value === undefined ? this.order : this.with(this.aim.at, value));
  }

  /** Aims at a tile. Unless `isSure`, the player sees the preview first, and then confirms it. */
  async pick(tile: number, isSure: boolean): Promise<void> {
    const { aim, order } = this;
    const value = aim?.valueAt(tile);
    if (!aim || !order || value === undefined) return;
    const aimed = this.with(aim.at, value);
    const isReady = aim.isOpen(tile) && !aimed.args.includes(null);
    if (isReady && (isSure || isSame(aimed, order))) return this.give(aimed);
    this.order = aimed;
    await this.refresh();
  }

  private with(at: number, value: Value): Take {
    const order = this.order as Take;
    return { ...order, args: order.args.with(at, value) };
  }

  /** Asks the worker what each argument can now be, and draws the form. */
  private async refresh(): Promise<void> {
    const { order, player } = this;
    const blanks = order && (await player.ask("blanks", order));
    if (order !== this.order) return;
    if (!order || !blanks) return this.end();
    const { board } = player.snapshot ?? {};
    const aims = blanks.flatMap(({ targets }, at) => {
      const aim = board && targets && aimOf(board, targets);
      return aim ? { ...aim, at } : [];
    });
    this.aim = aims.find(({ at }) => order.args[at] === null) ?? aims.at(-1);
    const focused = document.activeElement?.closest("#draft [name]")?.getAttribute("name");
    const aimed = this.aim && blanks[this.aim.at];
    fill(
      byId("draft"),
      el("h2", {}, `${player.snapshot?.card?.title}: ${order.take}`),
      aimed && el("p", {}, ...prose(`Choose \`${aimed.name}\` on the map.`)),
      ...blanks.map((blank, at) => this.input(blank, at)),
      el("div", { id: "trial", ariaLive: "polite" }),
      button({ className: "action", onclick: () => this.end() }, "Cancel"),
    );
    byId("draft").hidden = false;
    byId("draft").onsubmit = (event) => {
      event.preventDefault();
      byId("trial").querySelector("button")?.click();
    };
    byId("draft").querySelector<HTMLElement>(`[name="${focused}"]`)?.focus();
    this.onUpdate();
    await this.try(order);
  }

  private input({ name, type, isList, options }: Blank, at: number) {
    const given = this.order?.args[at] ?? null;
    const labelled = (control: HTMLElement) => el("label", {}, name, control);
    if (type !== "choice") {
      const control = el("input", { name: `${at}`, value: `${given ?? ""}`, autocomplete: "off" });
      if (isList) control.placeholder = "Separated by commas";
      else if (type === "number") Object.assign(control, { type, step: "any" });
      control.oninput = () => {
        const parts = isList ? control.value.split(",").map((own) => own.trim()) : [control.value];
        const values = type === "number" ? parts.map(Number) : parts;
        this.order = this.with(at, control.value ? (isList ? values : (values[0] ?? null)) : null);
        this.try(this.order);
      };
      return labelled(control);
    }
    if (options.length === 0) return undefined;
    const chosen = isList && Array.isArray(given) ? given : [given];
    const control = el(
      "select",
      { name: `${at}`, multiple: isList },
      !isList && el("option", { value: "" }, "–"),
      ...options.map(({ label, value }, place) => {
        const selected = chosen.some((own) => isSame(own, value));
        return el("option", { value: `${place}`, selected }, label);
      }),
    );
    control.onchange = () => {
      const values = Array.from(control.selectedOptions, (own) =>
        own.value ? (options[Number(own.value)]?.value ?? null) : null,
      );
      this.order = this.with(at, isList ? values : (values[0] ?? null));
      this.refresh();
    };
    return labelled(control);
  }

  /** The pointer moves faster than the worker answers, so only the latest order is tried. */
  private async try(order: Take | undefined): Promise<void> {
    this.queued = order;
    if (this.isTrying) return;
    this.isTrying = true;
    while (this.queued) {
      const next: Take = this.queued;
      this.queued = undefined;
      const trial = next.args.includes(null) ? undefined : await this.player.ask("trial", next);
      if (!this.order) break;
      this.trial = trial;
      patch(byId("trial"), trial && offerButton(trial.button, () => this.give(next)));
      this.onUpdate();
    }
    this.isTrying = false;
  }
}
