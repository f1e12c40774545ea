import { Buffer } from "node:buffer";
import type { Key } from "../protocol.ts";
import { addressOf } from "./upstream.ts";

/** A provider may quote any other field back, as in "unknown version …". */
const KEY_FIELD = /authorization|key|token/i;
/** A shorter value, such as a team's name, may be a word of the reply's own. */
const SHORTEST_HIDDEN = 16;

function isOnPath({ paths = "" }: Key, { pathname }: URL): boolean {
  return new RegExp(paths).test(pathname);
}

/** The real credentials of one sandbox. */
export class Keys {
  #keys: readonly Key[] = [];

  set(keys: readonly Key[]): void {
    this.#keys = keys;
  }

  /** Whether its host is reached for a model's sake, and it asks for something else. */
  isOffLimits(url: URL): boolean {
    return this.#keysFor(url).some((key) => !isOnPath(key, url));
  }

  /** The value of a header or a query parameter, with the keys that `url` may have. */
  putIn(value: string, { field, url }: { field: string; url: URL }): string {
    const fitting = this.#keysFor(url).filter((key) =>
      isOnPath(key, url) &&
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

  #keysFor(url: URL): Key[] {
    const origin = `${url.protocol}//${addressOf(url)}`;
    return this.#keys.filter((key) => new RegExp(key.origins).test(origin));
  }
}
