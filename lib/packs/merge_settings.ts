type Json = Record<string, unknown>;

export function isObject(value: unknown): value is Json {
  return value !== null && typeof value === "object" && !Array.isArray(value);
}

function merge(earlier: unknown, later: unknown): unknown {
  if (Array.isArray(earlier) && Array.isArray(later)) {
    const distinct = new Map([...earlier, ...later].map((item) => [JSON.stringify(item), item]));
    return [...distinct.values()];
  }
  if (!isObject(earlier) || !isObject(later)) return later === undefined ? earlier : later;
  return Object.fromEntries(
    Object.keys({ ...earlier, ...later }).map((key) => [key, merge(earlier[key], later[key])]),
  );
}

/** Objects merge and lists join, so no layer's hooks or rules are lost. Otherwise the last wins. */
export function mergeSettings(...layers: Json[]): Json {
  return layers.reduce((merged, layer) => merge(merged, layer) as Json, {});
}
