export { groupBy } from "./group_by.ts";

export function distinct<T>(items: readonly T[]): T[] {
  return [...new Set(items)];
}

export function count<T>(items: readonly T[], isCounted: (item: T) => unknown): number {
  return items.filter(isCounted).length;
}

/** F2 before F10, on every machine alike. */
export const byName: (a: string, b: string) => number =
  new Intl.Collator("en", { numeric: true }).compare;
