import { dollars, duration } from "../system/text.ts";

/** Plain text throughout. Each format escapes it in its own way. */
export interface Table {
  title: string;
  note?: string;
  head: string[];
  /** How many columns at the left hold words. The rest hold figures, and align right. */
  words: number;
  rows: string[][];
}

export const NONE = "–";

export function show(value: number | null | undefined, format: (value: number) => string): string {
  return value === null || value === undefined ? NONE : format(value);
}

export function money(usd: number | null | undefined): string {
  return show(usd, dollars);
}

export function time(seconds: number | null): string {
  return show(seconds, (s) => s >= 90 && s < 600 ? `${(s / 60).toFixed(1)} min` : duration(s));
}

export function decimal(value: number): string {
  return `${Number(value.toFixed(2))}`.replace("-", "−");
}

export function tokenCount(tokens: number | null): string {
  return show(
    tokens,
    (n) =>
      n >= 999500
        ? `${(n / 1e6).toFixed(2)}M`
        : n >= 1e4
        ? `${Math.round(n / 1e3)}k`
        : n.toFixed(0),
  );
}

export function nameOf({ config, label }: { config: string; label: string | null }): string {
  return label ? `${config} (${label})` : config;
}

/** Drops the columns in which nothing was measured, and then the table if no row is left. */
export function trimmed(table: Table): Table[] {
  const isKept = table.head.map((_, i) =>
    i < table.words || table.rows.some((row) => row[i] !== NONE)
  );
  const keep = (row: string[]): string[] => row.filter((_, i) => isKept[i]);
  return table.rows.length === 0
    ? []
    : [{ ...table, head: keep(table.head), rows: table.rows.map(keep) }];
}
