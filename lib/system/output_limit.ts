/** For one process, over stdout and stderr. An agent's long turn prints a few megabytes. */
const MOST_BYTES = 512 * 1024 * 1024;
const MOST_LINES = 5_000_000;

export const OUTPUT_LIMIT = "512 MiB or 5 million lines";

/** Counts what a program prints. */
export class OutputMeter {
  #bytes = 0;
  #lines = 0;

  add(lines: readonly string[], bytes: number): void {
    this.#lines += lines.length;
    this.#bytes += bytes;
  }

  get overflowed(): boolean {
    return this.#bytes > MOST_BYTES || this.#lines > MOST_LINES;
  }
}
