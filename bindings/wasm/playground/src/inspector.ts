// The panel that explains a number, or says what a line from the console would do.

import { effect } from "./buttons.ts";
import { button, byId, el, patch, prose } from "./dom.ts";
import { describe } from "./editor.ts";
import { rounded } from "./format.ts";
import type { Order } from "./history.ts";
import type { Branch, Findings, Place, Subject } from "./worker/inspect.ts";
import type { Cell } from "./worker/shown.ts";

/** How many levels of the explanation tree start expanded. */
const OPEN_LEVELS = 2;

export interface Commands {
  reveal(place: Place): void;
  chart(formula: string): void;
  give(order: Order): void;
}

export class Inspector {
  private subject?: Subject;
  private findings?: Findings;
  private opener: Element | null = null;
  /** The paths of the branches that the user has toggled from their initial state. */
  private readonly toggled = new Set<string>();

  constructor(private readonly commands: Commands) {}

  /** The panel takes the focus only for a new subject, never while the rules are being typed. */
  draw(subject: Subject | undefined, findings: Findings | undefined): void {
    const isNew = subject !== this.subject && (!subject || !!findings);
    if (isNew) {
      this.toggled.clear();
      this.subject = subject;
      if (!byId("inspector").contains(document.activeElement)) this.opener = document.activeElement;
      else if (!subject && this.opener instanceof HTMLElement)
        this.opener.focus({ preventScroll: true });
    }
    this.findings = findings;
    byId("inspector").hidden = !findings;
    if (!findings) return;
    const { title, value, note, parts = [], chart, effects = [], offer, errors = [] } = findings;
    const act = (label: string, onclick: () => void) =>
      button({ className: "action", onclick }, label);
    patch(byId("subject"), title);
    patch(
      byId("findings"),
      value &&
        el(
          "p",
          { className: "headline" },
          figure(value),
          chart !== undefined && act("Chart it", () => this.commands.chart(chart)),
        ),
      parts.length > 0 && this.branches(parts, 0, []),
      note && el("p", { className: "note" }, ...prose(note)),
      effects.length > 0 && el("div", { className: "effects" }, ...effects.map(effect)),
      ...errors.map((error) =>
        el("p", { className: `problem ${error.severity}` }, ...describe(error)),
      ),
      offer && act(offer.label, () => this.commands.give(offer.order)),
    );
    if (isNew) byId("inspector").focus({ preventScroll: true });
  }

  private branches(parts: Branch[], omitted: number, path: number[]): HTMLElement {
    const items = parts.map((part, at) => this.branch(part, [...path, at]));
    return el(
      "ul",
      {},
      ...items,
      omitted > 0 && el("li", { className: "note" }, `and ${rounded(omitted)} more`),
    );
  }

  private branch(part: Branch, path: number[]): HTMLElement {
    const { text, note, place, role = "", value, holds, fault, parts, omitted = 0 } = part;
    const key = path.join();
    const isOpen =
      (path.length <= OPEN_LEVELS && role !== "element" && !!place) !== this.toggled.has(key);
    const toggle = () => {
      if (!this.toggled.delete(key)) this.toggled.add(key);
      this.draw(this.subject, this.findings);
    };
    const hasParts = parts.length > 0;
    const source = {
      className: "source",
      title: "Show in the rules",
      onclick: () => place && this.commands.reveal(place),
    };
    const isElement = role === "element";
    const [only] = isElement && parts.length === 1 ? parts : [];
    const result = isElement ? only?.value : value;
    const line = el(
      "div",
      { className: `line ${role} ${holds === undefined ? "" : holds ? "holds" : "fails"}` },
      hasParts
        ? button({
            className: "fold",
            ariaExpanded: `${isOpen}`,
            ariaLabel: "Parts",
            onclick: toggle,
          })
        : el("span", { className: "fold" }),
      isElement || !place
        ? el("span", { className: "source" }, (isElement && value?.text) || text)
        : button(source, text),
      note && el("small", {}, note),
      holds === undefined ? result && figure(result) : el("b", {}, holds ? "✓ yes" : "✗ no"),
      fault !== undefined &&
        !parts.some((inner) => inner.fault) &&
        el("b", { className: "error" }, fault),
    );
    return el("li", {}, line, hasParts && isOpen && this.branches(parts, omitted, path));
  }
}

function figure({ text, exact }: Cell): HTMLElement {
  return el("b", { title: exact === undefined ? "" : `${exact}` }, text);
}
