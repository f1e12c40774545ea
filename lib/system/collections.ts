/** In order of first appearance. `Map.groupBy` is too new for the oldest supported Deno. */
export function groupBy<T>(items: readonly T[], keyOf: (item: T) => string): Map<string, T[]> {
  const groups = new Map<string, T[]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

export function distinct<T>(items: readonly T[]): T[] {
  return [...new Set(items)];
}

export function count<T>(items: readonly T[], isCounted: (item: T) => unknown): number {
  return items.filter(isCounted).length;
}

/** F2 before F10, on every machine alike. */
export const byName: (a: string, b: string) => number =
  new Intl.Collator("en", { numeric: true }).compare;
