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
