import { hashValue } from "../../system/hash.ts";

/**
 * What the trials of neighbouring commits have in common: one's reference is the next one's base.
 * Only the results that were last asked for are kept, so memory does not grow with the history.
 */
export class SharedWork {
  readonly #results = new Map<string, Promise<unknown>>();

  constructor(readonly capacity: number = 8) {}

  /** Does the work, unless it has been started under this key. A failure is shared too. */
  once<T>(key: unknown, work: () => Promise<T>): Promise<T> {
    const hash = hashValue(key);
    const result = this.#results.get(hash) ?? work();
    // A map keeps its order, so the first key is the one that has been unused for longest.
    this.#results.delete(hash);
    this.#results.set(hash, result);
    const [oldest] = this.#results.keys();
    if (this.#results.size > this.capacity) this.#results.delete(oldest);
    return result as Promise<T>;
  }
}
