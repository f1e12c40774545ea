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
