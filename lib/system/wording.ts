export function plural(n: number, noun: string): string {
  return `${n} ${noun}${n === 1 ? "" : "s"}`;
}

/** Never rounds to all or none when it is neither. */
export function percent(rate: number): string {
  if (rate > 0 && rate < 0.005) return "<1%";
  return rate < 1 && rate >= 0.995 ? ">99%" : `${Math.round(rate * 100)}%`;
}

/** A difference of rates in percentage points, with its sign. */
export function points(difference: number): string {
  const size = Number(Math.abs(difference * 100).toFixed(1));
  return size === 0 ? "0" : `${difference < 0 ? "−" : "+"}${size}`;
}

export function times(ratio: number): string {
  if (ratio >= 1e6 || ratio < 1e-4) return `${ratio.toExponential(1)}×`;
  if (ratio >= 100) return `${Math.round(ratio)}×`;
  return `${ratio >= 0.1 ? ratio.toFixed(2) : ratio.toPrecision(2)}×`;
}

/** With digits enough that 0.0504 does not read as 0.05. */
export function pValue(p: number): string {
  if (p < 0.0001) return "p < 0.0001";
  const isNearAlpha = Math.abs(p - 0.05) < 0.001;
  const usualDigits = p < 0.1 ? 2 : 3;
  return `p = ${Number(p.toPrecision(isNearAlpha ? 4 : usualDigits))}`;
}

/** With decimals enough that 99.991% does not read as 100%. */
export function confidence(level: number): string {
  const decimals = Math.max(1, Math.ceil(-Math.log10(1 - level)) - 1);
  return `${Number((level * 100).toFixed(decimals))}%`;
}

/** Two or more names, as in "a, b and c". */
export function allOf(names: readonly string[]): string {
  return `${names.slice(0, -1).join(", ")} and ${names.at(-1)}`;
}

/** The first few names, and how many more there are. */
export function listed(names: readonly string[], limit = 6): string {
  const more = names.length - limit;
  return names.slice(0, limit).join(", ") + (more > 0 ? ` and ${more} more` : "");
}
