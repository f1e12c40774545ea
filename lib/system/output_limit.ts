/** The end of a text that may grow without bound. */
export class TextTail {
  #text = "";

  /** It keeps at least so many characters, and at most twice as many. */
  constructor(private characters: number) {}

  add(lines: readonly string[]): void {
    const added = lines.join("\n") + "\n";
    if (added.length > this.characters) this.#text = `[cut]\n${added.slice(-this.characters)}`;
    else this.#text += added;
    if (this.#text.length > 2 * this.characters) {
      this.#text = `[cut]\n${this.#text.slice(-this.characters)}`;
    }
  }

  get text(): string {
    return this.#text;
  }
}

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
