import uPlot from "uplot";
import { button, byId, el, patch, prose } from "./dom.ts";
import { rounded, short } from "./format.ts";
import { sideColour } from "./map/colours.ts";
import { isSame } from "./project.ts";
import type { Link } from "./worker/shown.ts";
import type { Chart } from "./worker/track.ts";

const HEIGHT = 150;

const colour = (name: string) => getComputedStyle(document.body).getPropertyValue(`--${name}`);

export class Charts {
  private cards: Card[] = [];

  constructor(private readonly onRemove: (formula: string) => void) {
    matchMedia("(prefers-color-scheme: dark)").onchange = () => {
      for (const card of this.cards) card.plot?.redraw(false, true);
    };
  }

  /** The series of `sides` get the colours that they have on the map. */
  draw(charts: Chart[], sides: Link[]): void {
    for (const card of this.cards.splice(charts.length)) card.remove();
    charts.forEach((chart, at) => {
      this.cards[at] ??= new Card();
      this.cards[at].draw(chart, sides, () => this.onRemove(chart.formula));
    });
  }
}

class Card {
  plot?: uPlot;
  private series: Chart["series"] = [];
  private isOfSides = false;
  private readonly caption = el("figcaption");
  private readonly canvas = el("div", { className: "plot" });
  private readonly legend = el("p", { className: "legend" });
  private readonly note = el("p", { className: "note" });
  private readonly root = el(
    "figure",
    { className: "card" },
    this.caption,
    this.canvas,
    this.legend,
    this.note,
  );
  private readonly sizes = new ResizeObserver(() => this.plot?.setSize(this.size));

  constructor() {
    byId("charts").append(this.root);
    this.sizes.observe(this.canvas);
  }

  private get size() {
    return { width: Math.max(this.canvas.clientWidth, 100), height: HEIGHT };
  }

  draw({ formula, series, note }: Chart, sides: Link[], onclick: () => void): void {
    this.isOfSides = series.some(({ entity }) => sides.some((side) => isSame(side.entity, entity)));
    const remove = button(
      { className: "quiet", ariaLabel: `Remove the chart of ${formula}`, onclick },
      "×",
    );
    patch(this.caption, el("code", { title: formula }, formula), remove);
    patch(this.note, ...prose(note));
    if (series.length !== this.series.length) {
      this.plot?.destroy();
      this.plot =
        series.length > 0 ? new uPlot(this.options(series.length), [], this.canvas) : undefined;
    }
    this.series = series;
    const ticks = series[0]?.samples.map((_, tick) => tick) ?? [];
    this.plot?.setData([ticks, ...series.map(({ samples }) => samples)]);
    this.drawLegend();
  }

  remove(): void {
    this.sizes.disconnect();
    this.plot?.destroy();
    this.root.remove();
  }

  private colourOf(at: number): string {
    return this.isOfSides ? sideColour(this.series[at]?.entity?.id) : colour(`c${at}`);
  }

  /** Shows each series' value at the pointer, or its latest value if there is no pointer. */
  private drawLegend(): void {
    const pointed = this.plot?.cursor.idx ?? undefined;
    const entries = this.series.map(({ label, samples }, at) => {
      const sample = samples.at(pointed ?? -1);
      const value = el("b", {}, typeof sample === "number" ? rounded(sample) : "–");
      const entry = el("span", { className: `c${at}` }, label && `${label} `, value);
      if (this.isOfSides) entry.style.setProperty("--colour", this.colourOf(at));
      return entry;
    });
    patch(this.legend, ...entries, pointed !== undefined && el("small", {}, `tick ${pointed}`));
  }

  private options(count: number): uPlot.Options {
    const axis = {
      stroke: () => colour("muted"),
      font: "11px system-ui, sans-serif",
      ticks: { show: false },
    };
    const steps = [1, 10, 100, 1000].flatMap((power) => [power, 2 * power, 5 * power]);
    const lines = Array.from({ length: count }, (_, at) => ({
      stroke: () => this.colourOf(at),
      fill: count === 1 ? () => `${colour("c0")}1a` : undefined,
      width: 1.75,
      points: { size: 4, space: 30 },
    }));
    return {
      ...this.size,
      padding: [8, 14, 0, 0],
      legend: { show: false },
      cursor: { y: false, drag: { x: false } },
      hooks: { setCursor: [() => this.drawLegend()] },
      scales: { x: { time: false, range: (_, __, last) => [0, Math.max(last, 10)] } },
      axes: [
        { ...axis, size: 22, incrs: steps, grid: { show: false } },
        {
          ...axis,
          size: 46,
          space: 28,
          grid: { stroke: () => colour("grid"), width: 1 },
          values: (_, values) => values.map(short),
        },
      ],
      series: [{}, ...lines],
    };
  }
}
