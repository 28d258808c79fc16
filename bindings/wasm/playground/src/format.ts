const whole = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const places = new Intl.NumberFormat("en", { maximumFractionDigits: 2 });
const digits = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });
const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 4 });

const isExtreme = (size: number) => size >= 1e15 || (size < 1e-5 && size > 0);

/** Rounded for reading. The exact number goes in a tooltip. */
export function rounded(number: number): string {
  const size = Math.abs(number);
  if (isExtreme(size)) return number.toExponential(2);
  return (size >= 10_000 ? whole : size >= 1 ? places : digits).format(number + 0);
}

/** The most that a `decimal` has. */
const MOST_PLACES = 9;
/** The noise of arithmetic fills 16 or 17. */
const MOST_DIGITS = 14;

const fixed = Array.from(
  { length: MOST_PLACES + 1 },
  (_, count) =>
    new Intl.NumberFormat("en", { minimumFractionDigits: count, maximumFractionDigits: count }),
);

/** Shows these numbers whole and with equal places, if they are as short as those of a `decimal`. */
export function formatFor(numbers: number[]): (number: number) => string {
  const isShort = (number: number) => Number(number.toPrecision(MOST_DIGITS)) === number;
  const exact = fixed.find((_, count) =>
    numbers.every((number) => Number(number.toFixed(count)) === number),
  );
  const fits = numbers.every((number) => isShort(number) && Math.abs(number) < 1e15);
  return exact && fits ? (number) => exact.format(number + 0) : rounded;
}

export function signed(number: number): string {
  return (number > 0 ? "+" : "") + rounded(number);
}

/** For the axis of a chart. */
export function short(number: number): string {
  return isExtreme(Math.abs(number)) ? number.toExponential(1) : compact.format(number + 0);
}

export function counted(count: number, noun: string): string {
  return `${whole.format(count)} ${noun}${count === 1 ? "" : "s"}`;
}
