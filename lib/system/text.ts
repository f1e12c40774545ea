import widthOf from "fast-string-width";

// deno-lint-ignore no-control-regex
const CONTROLS = /[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;

/** Text from agents and users must not move the cursor, retitle the window or reorder a line. */
export function plain(text: string): string {
  return text.replaceAll("\r\n", "\n").replace(CONTROLS, "\uFFFD");
}

export function dollars(usd: number | null): string {
  if (usd === null) return "unknown";
  const isSmall = usd !== 0 && Math.abs(usd) < 0.1;
  return `$${usd.toFixed(isSmall ? 4 : 2)}`;
}

/** An amount that may be only a lower bound. */
export function spentDollars(usd: number | null, isLowerBound: boolean): string {
  return isLowerBound && usd !== null ? `at least ${dollars(usd)}` : dollars(usd);
}

export function duration(seconds: number): string {
  if (seconds < 90) return `${Math.round(seconds)} s`;
  return seconds < 5400 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}

/** Rows as columns that line up in a terminal, where a character may be 0, 1 or 2 cells wide. */
export function columns(rows: readonly (readonly string[])[]): string {
  const widths: number[] = [];
  for (const row of rows) {
    for (const [column, cell] of row.entries()) {
      widths[column] = Math.max(widths[column] ?? 0, widthOf(cell));
    }
  }
  const pad = (cell: string, column: number): string =>
    cell + " ".repeat(widths[column] - widthOf(cell));
  return rows.map((row) => row.map(pad).join("  ").trimEnd()).join("\n");
}

/** One word for a POSIX shell, whatever it holds. */
export function shellQuote(text: string): string {
  return `'${text.replaceAll("'", `'\\''`)}'`;
}

/** Quoted only if the shell may need it. `alsoBare` lists more characters to leave unquoted. */
export function shellWord(text: string, { alsoBare = "" }: { alsoBare?: string } = {}): string {
  const isBare = (letter: string): boolean =>
    /[\w./=:@-]/.test(letter) || alsoBare.includes(letter);
  return text !== "" && [...text].every(isBare) ? text : shellQuote(text);
}
