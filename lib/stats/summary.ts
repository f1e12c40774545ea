export function sum(values: readonly number[]): number {
  return values.reduce((total, value) => total + value, 0);
}

export function mean(values: readonly number[]): number {
  return sum(values) / values.length;
}

/** The sample variance. It needs two values. */
export function variance(values: readonly number[]): number {
  const centre = mean(values);
  return sum(values.map((value) => (value - centre) ** 2)) / (values.length - 1);
}

export function known(values: readonly (number | null | undefined)[]): number[] {
  return values.filter((value): value is number => typeof value === "number");
}

/** The mean of what was measured; null if nothing was. */
export function meanOfKnown(values: readonly (number | null | undefined)[]): number | null {
  const measured = known(values);
  return measured.length === 0 ? null : mean(measured);
}

/** A figure stands on the known values while at least this share of them is known. */
const MOSTLY = 0.8;

/** The mean of what was measured; null if more than a few values are unknown. */
export function meanIfMostlyKnown(values: readonly (number | null | undefined)[]): number | null {
  return known(values).length >= MOSTLY * values.length ? meanOfKnown(values) : null;
}

/** Null if any part is unknown, since the sum of the rest would pass for the whole. */
export function sumIfKnown(values: readonly (number | null | undefined)[]): number | null {
  const measured = known(values);
  return measured.length === values.length ? sum(measured) : null;
}

/** Null where the quotient would be unknown or infinite. */
export function quotient(above: number | null, below: number | null): number | null {
  return above === null || below === null || below === 0 ? null : above / below;
}

export function least(values: readonly number[]): number {
  return values.reduce((a, b) => Math.min(a, b), Infinity);
}

export function most(values: readonly number[]): number {
  return values.reduce((a, b) => Math.max(a, b), -Infinity);
}
