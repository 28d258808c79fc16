// The card of the chosen entity: whose it is, what it can do, and what it is like.

import type { Entity } from "ordain";
import { chip, type Hands, offerButton, valueButton } from "./buttons.ts";
import { choose } from "./dialog.ts";
import { button, byId, type Child, el, patch } from "./dom.ts";
import { describe } from "./editor.ts";
import { rounded } from "./format.ts";
import type { Action } from "./history.ts";
import { thingsOn, tileOf } from "./map/board.ts";
import { isSame } from "./project.ts";
import type { Board } from "./worker/board.ts";
import type { Card, Links } from "./worker/card.ts";
import type { Button, Group } from "./worker/offers.ts";
import type { Snapshot, View } from "./worker/session.ts";

/** An action with more offers than this is folded under its name. */
const MOST_UNFOLDED = 2;
const MOST_HERE = 20;

export class CardView {
  /** The folds that the user has opened. They stay open from one entity to the next. */
  private readonly unfolded = new Set<string>();
  private shown?: Entity | null;
  private isWanted = false;
  private redraw = () => {};

  constructor(private readonly hands: Hands) {}

  /** `actions` are the project's, which tell how the player has taken over before. */
  draw(snapshot: Snapshot | undefined, view: View, actions: Action[]): void {
    this.redraw = () => this.draw(snapshot, view, actions);
    const { card, board } = snapshot ?? {};
    const root = byId("card");
    root.hidden = !card;
    if (!card) {
      root.replaceChildren();
      return;
    }
    const { entity } = card;
    const fields = (place: Card["fields"][number]["place"]) =>
      card.fields.filter((own) => own.place === place).map((own) => this.field(card, own, view));
    const stats = fields("stats");
    const children = card.children.map((own) => row(own.kind, "", this.links(own), ""));
    patch(
      root,
      this.title(card, actions, !board && !snapshot?.hasTurns && entity !== null),
      el("div", { className: "chips" }, ...(board && entity ? this.here(board, entity) : [])),
      el("dl", { className: "stats" }, ...(stats.length > 1 ? stats : [])),
      el("dl", { className: "facts" }, ...(stats.length > 1 ? [] : stats), ...fields("facts")),
      el("div", { className: "offers" }, ...this.offers(card)),
      el("dl", { className: "fields" }, ...fields("rest"), ...children),
      el("div", { className: "offers" }, ...this.comments(card)),
    );
    if (!isSame(entity, this.shown)) byId("side").scrollTop = 0;
    this.shown = entity;
    if (!this.isWanted || !isSame(entity, view.chosen)) return;
    this.isWanted = false;
    root.querySelector(".title")?.scrollIntoView({ block: "nearest" });
  }

  /** Scrolls to the card once it shows the chosen entity. */
  reveal(): void {
    this.isWanted = true;
  }

  private title(card: Card, actions: Action[], canClose: boolean): HTMLElement {
    const { entity, title, owners } = card;
    const close = () => this.hands.look({ chosen: undefined });
    return el(
      "div",
      { className: "title" },
      el("h2", {}, title),
      entity && !title.startsWith(entity.kind) && el("small", {}, entity.kind),
      ...owners.map((owner) => chip(owner, entity, this.hands)),
      this.claimButton(card, actions),
      canClose && button({ className: "quiet", ariaLabel: "Close the card", onclick: close }, "×"),
    );
  }

  /** Lists what shares a tile with the entity, which a click on the map may have passed over. */
  private here(board: Board, entity: Entity): Child[] {
    const tile = tileOf(board, entity);
    const things = tile === undefined ? [] : thingsOn(board, tile).slice(-MOST_HERE);
    if (things.length < 2) return [];
    return [el("small", {}, "Here"), ...things.map((own) => chip(own, entity, this.hands))];
  }

  private offers({ groups, errors, standing }: Card): Child[] {
    const offers = groups.flatMap((group) => this.group(group));
    const isForeign = standing === "foreign" && offers.length > 0;
    return [
      ...errors.map((error) => el("p", { className: "problem error" }, ...describe(error))),
      ...(isForeign
        ? this.fold("foreign", "Not yours", "give orders anyway", () => offers)
        : offers),
    ];
  }

  /** Lists the fields' comments, which otherwise only a pointer can show. */
  private comments({ fields }: Card): Child[] {
    const commented = fields.filter(({ comment }) => comment);
    if (commented.length === 0) return [];
    const rows = () => commented.map(({ name, comment }) => row(name, "", [comment], ""));
    const list = () => [el("dl", { className: "fields" }, ...rows())];
    return this.fold("comments", "About its fields", "", list);
  }

  private claimButton(card: Card, actions: Action[]): Child {
    if (!card.isPlayable || card.standing === "inherited") return undefined;
    const isClaimed = card.standing !== "own";
    const onclick = async () => {
      const flag = await flagFor(card, actions, isClaimed);
      if (flag !== undefined)
        this.hands.give({ claim: card.entity, isClaimed, isWhole: true, flag });
    };
    const label = card.entity ? "Take over" : "Decide its events";
    return button({ className: "action", onclick }, isClaimed ? label : "Hand back");
  }

  private group({ action, open, closed, omitted, draft, isAimed }: Group): Child[] {
    const { hands } = this;
    const offer = (own: Button) =>
      own.isDraft
        ? offerButton(
            { ...own, title: `${own.title}…` },
            () => hands.draft(own.order),
            isAimed ? "Aim on the map" : "",
          )
        : offerButton(own, () => hands.give(own.order));
    const name = (action[0]?.toUpperCase() + action.slice(1)).replaceAll("_", " ");
    const more =
      draft &&
      button(
        { className: "offer", onclick: () => hands.draft(draft) },
        el("b", {}, `${name}…`),
        el(
          "small",
          {},
          isAimed ? "Aim on the map" : `Choose among these and ${rounded(omitted)} more`,
        ),
      );
    const all = () => [...open, ...closed].map(offer);
    if (open.length + closed.length <= MOST_UNFOLDED) return [more, ...all()];
    const count = open.length > 0 ? `${open.length} open` : `${closed.length} closed`;
    return [more, ...this.fold(`action ${action}`, name, count, all, !open[0])];
  }

  private fold(
    key: string,
    title: string,
    note: string,
    contents: () => Child[],
    isClosed = true,
  ): Child[] {
    const isOpen = this.unfolded.has(key);
    const onclick = () => {
      if (!this.unfolded.delete(key)) this.unfolded.add(key);
      this.redraw();
    };
    return [
      button(
        { className: isClosed ? "group closed" : "group", ariaExpanded: `${isOpen}`, onclick },
        el("b", {}, title),
        el("small", { className: "count" }, note),
      ),
      el("div", { className: "offers" }, ...(isOpen ? contents() : [])),
    ];
  }

  private field({ entity }: Card, field: Card["fields"][number], view: View): HTMLElement {
    const { name, role, comment, value, links } = field;
    const content = links
      ? this.links(links)
      : [valueButton(value, { entity, field: name }, role === "stat", view, this.hands)];
    return row(name, comment, content, role === "stored" ? "" : "derived");
  }

  private links({ links, omitted }: Links): Child[] {
    const more = omitted > 0 && el("small", {}, `and ${rounded(omitted)} more`);
    return [...links.map((link) => chip(link, undefined, this.hands)), more];
  }
}

function row(name: string, title: string, content: Child[], className: string): HTMLElement {
  return el("div", { className }, el("dt", { title }, name), el("dd", {}, ...content));
}

/**
 * Finds the field that keeps the rules' own AI away from a player, or "" if there is none. Nothing in
 * the rules marks it, so the player is asked once for each kind. Undefined if the player cancels.
 */
async function flagFor({ entity, title, flags }: Card, actions: Action[], isClaimed: boolean) {
  const earlier = actions
    .filter((action) => "claim" in action)
    .findLast(({ claim, flag }) => claim?.kind === entity?.kind && flag !== undefined)?.flag;
  if (earlier === "" || flags.some(({ name }) => name === earlier)) return earlier;
  if (!isClaimed || flags.length === 0) return "";
  const text = "You will decide its events. Does a field tell the rules that a person plays it?";
  return choose(`Take over ${title}`, text, [
    ...flags.map(({ name, comment }) => ({ label: `Set ${name}`, note: comment, value: name })),
    { label: "Set no field", value: "" },
  ]);
}
