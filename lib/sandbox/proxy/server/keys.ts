import { Buffer } from "node:buffer";
import type { Key } from "../protocol.ts";

/** A provider may quote any other field back, as in "unknown version …". */
const KEY_FIELD = /authorization|key|token/i;
/** A shorter value, such as a team's name, may be a word of the reply's own. */
const SHORTEST_HIDDEN = 16;

/** The real credentials of one sandbox. */
export class Keys {
  #keys: readonly Key[] = [];

  set(keys: readonly Key[]): void {
    this.#keys = keys;
  }

  /** The value of a header or a query parameter, with the keys that `origin` may have. */
  putIn(value: string, { field, origin }: { field: string; origin: string }): string {
    const fitting = this.#keys.filter((key) =>
      new RegExp(key.origins).test(origin) &&
      (KEY_FIELD.test(field) || key.field?.toLowerCase() === field.toLowerCase())
    );
    const swap = (text: string): string =>
      fitting.reduce((swapped, key) => swapped.replaceAll(key.standIn, () => key.secret), text);
    const [, encoded] = /^Basic (.+)/.exec(value) ?? [];
    const login = Buffer.from(encoded ?? "", "base64").toString();
    return swap(login) === login ? swap(value) : `Basic ${btoa(swap(login))}`;
  }

  /** Puts the stand-ins back into a reply that quotes a key. */
  takeOut(text: string): string {
    return this.#keys.filter(({ secret }) => secret.length >= SHORTEST_HIDDEN)
      .reduce((clean, { secret, standIn }) => clean.replaceAll(secret, standIn), text);
  }
}
