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

/**
 * Returns a formatter that shows all these numbers with the same decimal places. It shows them
 * exactly if they are short enough for a `decimal`, and otherwise rounds to suit the largest.
 */
export function formatFor(numbers: number[]): (number: number) => string {
  const largest = Math.max(0, ...numbers.map(Math.abs));
  const isShort = (number: number) => Number(number.toPrecision(MOST_DIGITS)) === number;
  const exact = fixed.find((_, count) =>
    numbers.every((number) => isShort(number) && Number(number.toFixed(count)) === number),
  );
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
