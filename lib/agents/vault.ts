import { hostOf, onLoopback, originsPattern } from "../sandbox/proxy/hosts.ts";
import type { Key } from "../sandbox/proxy/protocol.ts";
import type { Proxy } from "../sandbox/proxy/proxy.ts";
import type { Environment } from "../system/environment.ts";
import { type Redactor, SECRET_NAME, SHORTEST_SECRET } from "../system/secrets.ts";

interface Use {
  /** The header or query parameter that carries it, where the user has named one. */
  field?: string;
  /** Where it may go, if not to the agent's own model. */
  endpoints?: readonly string[];
  /** A regular expression for the only paths that may get it, if it opens more than a model. */
  paths?: string;
}

type Kept = Use & Pick<Key, "standIn" | "secret">;

const JWT = /^([\w-]+\.eyJ[\w-]+\.)[\w-]*$/;
const KIND_OF_KEY = /^(sk-(ant-[a-z]+\d\d-)?|gh[a-z]_|github_pat_)/;
const LOOPBACK_ORIGIN = /https?:\/\/(localhost|127\.0\.0\.1)(:\d+)?(?![\w.-])/g;

/** A CLI reads a key's prefix and a token's claims. Without its signature, a JWT opens nothing. */
function standInFor(secret: string): string {
  const kept = JWT.exec(secret)?.[1] ?? KIND_OF_KEY.exec(secret)?.[0] ?? "";
  return `${kept}standin0${crypto.randomUUID().replaceAll("-", "")}`;
}

/** Keeps one CLI's credentials outside its sandbox, for the proxy to put in. */
export class Vault {
  #kept: Kept[] = [];
  #ports = new Map<string, number>();

  /** With no proxy, the CLI gets the real credentials, and the redactor is told of them. */
  constructor(private proxy: Pick<Proxy, "portFor"> | null, private redactor: Redactor) {}

  get isMetered(): boolean {
    return this.proxy !== null;
  }

  /** For traffic that the proxy cannot open. Call it before any other method. */
  leaveUnmetered(): void {
    this.proxy = null;
  }

  /** What the CLI gets in place of a credential. */
  standIn(given: string, use: Use = {}): string {
    // A scheme is no secret, and a line break that came with a pasted key is no part of it.
    const [, scheme, secret] = /^\s*((?:Bearer|Basic)\s+|)(.*?)\s*$/is.exec(given)!;
    if (secret === "") return given;
    if (!this.isMetered) {
      if (SECRET_NAME.test(use.field ?? "key")) this.redactor.add([secret]);
      return given;
    }
    const isSame = (kept: Use & { secret: string }): boolean =>
      kept.secret === secret && kept.field === use.field && kept.endpoints === use.endpoints;
    const entry = this.#kept.find(isSame) ?? { ...use, secret, standIn: standInFor(secret) };
    if (!this.#kept.includes(entry)) this.#kept.push(entry);
    return scheme + entry.standIn;
  }

  /** `record`, with stand-ins for the texts under `names`. */
  standIns<T extends object>(record: T, names: readonly string[], use?: Use): T {
    const entries = Object.entries(record).map(([name, value]) => [
      name,
      names.includes(name) && typeof value === "string" ? this.standIn(value, use) : value,
    ]);
    return Object.fromEntries(entries);
  }

  /** Any header may be a gateway's credential, so each gets a stand-in. */
  headers(headers: Environment = {}): Environment {
    const entries = Object.entries(headers)
      .map(([field, value]) => [field, this.standIn(String(value), { field })]);
    return Object.fromEntries(entries);
  }

  /** The same for headers that are written as `Name: value`, one to a line. */
  headerLines(lines: string): string {
    return lines.replace(
      /^([^:\n]+):(.*)$/gm,
      (_line, field, value) => `${field}: ${this.standIn(value.trim(), { field: field.trim() })}`,
    );
  }

  /** `settings`, with each URL on this machine's loopback changed to one that the meter serves. */
  async reroute<T>(settings: T): Promise<T> {
    const text = JSON.stringify(settings);
    if (this.proxy === null) return settings;
    for (const origin of text.match(LOOPBACK_ORIGIN) ?? []) {
      const [address] = onLoopback([hostOf(origin)]);
      if (!this.#ports.has(origin)) this.#ports.set(origin, await this.proxy.portFor(address));
    }
    return JSON.parse(text.replace(LOOPBACK_ORIGIN, (origin, _host, port = "") => {
      return `${origin.slice(0, origin.length - port.length)}:${this.#ports.get(origin)}`;
    }));
  }

  /** `settings`, with its stand-in wherever a text holds a credential that is kept so far. */
  disguise<T>(settings: T): T {
    const swap = (text: string): string =>
      this.#credentials().filter(({ secret }) => secret.length >= SHORTEST_SECRET)
        .reduce((swapped, { secret, standIn }) => swapped.replaceAll(secret, standIn), text);
    return JSON.parse(
      JSON.stringify(settings),
      (_name, value) => typeof value === "string" ? swap(value) : value,
    );
  }

  /** Those of the kept values that are sure to be credentials. */
  secrets(): string[] {
    return this.#credentials().map(({ secret }) => secret);
  }

  /** `ofModel` are the endpoints of the agent's own model. */
  keys(ofModel: readonly string[]): Key[] {
    return this.#kept.map(({ endpoints = ofModel, ...key }) => (
      { ...key, origins: originsPattern(endpoints) }
    ));
  }

  #credentials(): Kept[] {
    return this.#kept.filter(({ field }) => SECRET_NAME.test(field ?? "key"));
  }
}
