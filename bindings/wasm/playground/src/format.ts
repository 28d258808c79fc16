const whole = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const places = new Intl.NumberFormat("en", { maximumFractionDigits: 2 });
const digits = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });
const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 4 });

const isExtreme = (size: number) => size >= 1e15 || (size < 1e-5 && size > 0);

/** Formats a number rounded for display. Callers put the exact number in a tooltip. */
export function rounded(number: number): string {
  const size = Math.abs(number);
  if (isExtreme(size)) return number.toExponential(2);
  return (size >= 10_000 ? whole : size >= 1 ? places : digits).format(number + 0);
}

/** The most decimal places that a `decimal` field can have. */
const MOST_PLACES = 9;
/**
 * A number with more significant digits than this is taken to have floating-point error, which
 * fills 16 or 17 digits.
 */
const MOST_DIGITS = 14;

const fixed = Array.from(
  { length: MOST_PLACES + 1 },
  (_, count) =>
    new Intl.NumberFormat("en", { minimumFractionDigits: count, maximumFractionDigits: count }),
);

/** Returns the decimal places that show a number exactly, if it is short enough for a `decimal`. */
function placesOf(number: number): number | undefined {
  if (Number(number.toPrecision(MOST_DIGITS)) !== number) return undefined;
  const count = fixed.findIndex((_, places) => Number(number.toFixed(places)) === number);
  return count < 0 ? undefined : count;
}

/**
 * Returns a formatter that shows all these numbers with the same decimal places. It shows them
 * exactly if they are short enough for a `decimal`, and otherwise rounds to suit the largest.
 */
export function formatFor(numbers: number[]): (number: number) => string {
  const largest = Math.max(0, ...numbers.map(Math.abs));
  const exact = fixed[Math.max(0, ...numbers.map((number) => placesOf(number) ?? Infinity))];
  const needed = largest >= 10_000 ? 0 : Math.max(2, 2 - Math.floor(Math.log10(largest)));
  const format = exact ?? (numbers.length > 1 ? fixed[needed] : undefined);
  if (!format || largest >= 1e15) return rounded;
  return (number) => {
    const text = format.format(number + 0);
    return number === 0 || /[1-9]/.test(text) ? text : rounded(number);
  };
}

export function signed(number: number): string {
  return (number > 0 ? "+" : "") + rounded(number);
}

/** Formats a number compactly, such as 1.2K, for the axis of a chart. */
export function short(number: number): string {
  return isExtreme(Math.abs(number)) ? number.toExponential(1) : compact.format(number + 0);
}

export function counted(count: number, noun: string): string {
  return `${whole.format(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** Lists the first few items, and counts the rest. */
export function listed(items: string[], most = 5): string {
  const more = items.length > most ? ` and ${whole.format(items.length - most)} more` : "";
  return items.slice(0, most).join(", ") + more;
}

/** The steps of a sum are shown with this many digits of its result. */
const SUM_DIGITS = 6;
const EXACT_DIGITS = 15;
const full = new Intl.NumberFormat("en", { maximumSignificantDigits: EXACT_DIGITS });

export function runningTotals(terms: number[]): number[] {
  let total = 0;
  return terms.map((term) => {
    total += term;
    return total;
  });
}

/**
 * Formats a sum from its running totals, as its first term, the signed steps after that, and its
 * result. It rounds the totals and not the steps, so that the texts add up exactly.
 */
export function summed(totals: number[]): { steps: string[]; result: string } {
  const power = (number: number) => Number(number.toExponential().split("e")[1]);
  const shifted = (number: number, places: number) =>
    Number(`${number.toExponential().split("e")[0]}e${power(number) + places}`);
  const largest = Math.max(...totals.map(Math.abs));
  const needed = Math.max(0, ...totals.map((total) => placesOf(total) ?? 0));
  const wanted = Math.max(2, needed, SUM_DIGITS - 1 - power(totals.at(-1) || largest));
  const places = Math.min(wanted, EXACT_DIGITS - 2 - power(largest));
  const units = totals.map((total) => Math.round(shifted(total, places)));
  const text = (count: number) => {
    const number = shifted(count, -places) + 0;
    return isExtreme(Math.abs(number)) ? number.toExponential() : full.format(number);
  };
  const steps = units.map((count, at) => {
    const step = count - (units[at - 1] ?? 0);
    return (at > 0 && step >= 0 ? "+" : "") + text(step);
  });
  return { steps, result: text(units.at(-1) ?? 0) };
}
