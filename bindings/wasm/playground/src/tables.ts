// The globals, a page of one kind's entities, and the log.

import { type Hands, valueButton } from "./buttons.ts";
import { button, byId, el, patch } from "./dom.ts";
import { rounded } from "./format.ts";
import { isSame } from "./project.ts";
import type { Snapshot, View } from "./worker/session.ts";
import { PAGE, type Table } from "./worker/table.ts";

type Look = Hands["look"];

export function drawTables(snapshot: Snapshot | undefined, view: View, hands: Hands): void {
  const { globals = [], kinds = [], log = [], table, card } = snapshot ?? {};
  const { look } = hands;

  const facts = globals.map(({ name, value: own }) =>
    el(
      "div",
      {},
      el("dt", {}, name),
      el("dd", {}, valueButton(own, { entity: null, field: name }, false, view, hands)),
    ),
  );
  patch(byId("globals"), ...facts);

  const lines = log
    .toReversed()
    .map(({ tick, text, source }) =>
      el("li", { className: source }, el("small", {}, `${tick}`), el("span", {}, text)),
    );
  patch(byId("log"), ...lines);
  byId("journal").hidden = log.length === 0;

  byId("entities").hidden = !table;
  if (!table) {
    patch(byId("table"));
    return;
  }
  const tabs = kinds.map(({ name, count }) => {
    const onclick = () => look({ table: { kind: name, page: 0 } });
    return button(
      { ariaPressed: `${name === table.kind}`, onclick },
      `${name} `,
      el("small", {}, rounded(count)),
    );
  });
  patch(byId("kinds"), ...tabs);
  drawPager(table, (page) => look({ table: { ...view.table, page } }));

  const rows = table.rows.map(({ entity, cells }) => {
    const own = table.columns.map(({ field, isDerived, isStat }, at) => {
      const cell = cells[at] ?? { text: "" };
      const isNumber = cell.exact !== undefined;
      const ariaPressed = `${isSame(entity, card?.entity)}`;
      const name = { className: "value", ariaPressed, onclick: () => hands.choose(entity) };
      const content =
        at === 0
          ? button(name, cell.text || "–")
          : isDerived || isNumber
            ? valueButton(cell, { entity, field }, isStat, view, hands)
            : cell.text;
      return el(
        "td",
        { className: `${isNumber ? "number" : ""} ${isDerived ? "derived" : ""}` },
        content,
      );
    });
    return el("tr", {}, ...own);
  });
  const head = el("thead", {}, el("tr", {}, ...headings(table, view, look)));
  patch(byId("table"), el("table", {}, head, el("tbody", {}, ...rows)));
}

function headings({ columns, rows, kind }: Table, { table: { sort } }: View, look: Look) {
  return columns.map(({ field, canSort }, at) => {
    const isNumber = rows[0]?.cells[at]?.exact !== undefined;
    const own = sort?.field === field ? sort : undefined;
    const isDescending = own ? !own.isDescending : isNumber;
    const onclick = () => look({ table: { kind, sort: { field, isDescending }, page: 0 } });
    const ariaSort = own ? (own.isDescending ? "descending" : "ascending") : null;
    const label = canSort ? button({ onclick, title: "Sort" }, field) : field;
    return el("th", { className: isNumber ? "number" : "", scope: "col", ariaSort }, label);
  });
}

function drawPager({ page, count }: Table, turn: (page: number) => void): void {
  const last = Math.min((page + 1) * PAGE, count);
  const arrow = (sign: string, ariaLabel: string, to: number, disabled: boolean) =>
    button({ className: "quiet", ariaLabel, disabled, onclick: () => turn(to) }, sign);
  byId("pager").hidden = count <= PAGE;
  patch(
    byId("pager"),
    arrow("‹", "Previous page", page - 1, page === 0),
    `${rounded(page * PAGE + 1)}–${rounded(last)}`,
    arrow("›", "Next page", page + 1, last === count),
  );
}
