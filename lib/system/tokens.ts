export const TOKEN_KINDS = [
  "input",
  "output",
  "cache_read",
  "cache_write",
  "cache_write_1h",
] as const;

/** Disjoint counts: `input` excludes cached tokens, and `cache_write` excludes one-hour writes. */
export type Tokens = Record<typeof TOKEN_KINDS[number], number>;

/** A count from a CLI's stream; 0 for anything that is not one. */
export function countOf(value: unknown): number {
  return typeof value === "number" && Number.isFinite(value) && value > 0 ? value : 0;
}

export function tokens(counts: Partial<Tokens> = {}): Tokens {
  return {
    input: counts.input ?? 0,
    output: counts.output ?? 0,
    cache_read: counts.cache_read ?? 0,
    cache_write: counts.cache_write ?? 0,
    cache_write_1h: counts.cache_write_1h ?? 0,
  };
}

export function sumTokens(parts: Iterable<Tokens>): Tokens {
  const sum = tokens();
  for (const part of parts) for (const kind of TOKEN_KINDS) sum[kind] += part[kind];
  return sum;
}

export function totalTokens(counts: Tokens): number {
  return TOKEN_KINDS.reduce((sum, kind) => sum + counts[kind], 0);
}

/** All that the model read, cached or not. */
export function promptTokens(counts: Tokens): number {
  return totalTokens(counts) - counts.output;
}

/** What a call is billed for beside its tokens. */
export interface Extras {
  fast?: boolean;
  /** Inference was kept within the United States. */
  usOnly?: boolean;
  /** Web searches that the provider ran. */
  searches?: number;
}
