// The panel that explains a number, or says what a line from the console would do.

import type { Span } from "ordain";
import { button, byId, el, patch } from "./dom.ts";
import { describe } from "./editor.ts";
import { rounded } from "./format.ts";
import type { Branch, Findings } from "./worker/inspect.ts";
import type { Cell } from "./worker/table.ts";

/** Deeper parts begin folded. */
const OPEN_LEVELS = 2;

export interface Commands {
  reveal(span: Span): void;
  chart(formula: string): void;
  apply(script: string): void;
}

export class Inspector {
  private findings?: Findings;
  /** The paths of the branches that the reader has folded or unfolded. */
  private readonly toggled = new Set<string>();

  constructor(private readonly commands: Commands) {}

  draw(findings: Findings | undefined): void {
    const isNew = findings?.title !== this.findings?.title;
    if (isNew) this.toggled.clear();
    this.findings = findings;
    byId("inspector").hidden = !findings;
    if (!findings) return;
    const { title, value, parts = [], before, chart, script, errors = [] } = findings;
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
      before &&
        el(
          "p",
          { className: "note" },
          "A stored value. Before this tick it was ",
          figure(before),
          ".",
        ),
      ...errors.map((error) =>
        el("p", { className: `problem ${error.severity}` }, ...describe(error)),
      ),
      script !== undefined && act("Apply", () => this.commands.apply(script)),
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
    const { text, span, role, value, holds, fault, parts, omitted } = part;
    const key = path.join();
    const isOpen = (path.length <= OPEN_LEVELS && role !== "element") !== this.toggled.has(key);
    const toggle = () => {
      if (!this.toggled.delete(key)) this.toggled.add(key);
      this.draw(this.findings);
    };
    const hasParts = parts.length > 0;
    const source = {
      className: "source",
      title: "Show in the rules",
      onclick: () => this.commands.reveal(span),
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
      isElement ? el("span", { className: "source" }, value?.text ?? text) : button(source, text),
      role.startsWith("not-") && el("small", {}, role.replace("-", " ")),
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
