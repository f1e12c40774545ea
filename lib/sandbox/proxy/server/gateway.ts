// A private registry needs a token, and the code that an install runs must not get it. So the
// proxy ends the connection to such a registry itself, and asks again with the token.
import { Buffer } from "node:buffer";
import type { IncomingMessage, ServerResponse } from "node:http";
import { pipeline } from "node:stream/promises";
import { Agent, type Dispatcher, fetch, ProxyAgent } from "undici";
import type { Registry } from "../../../languages/package_manager.ts";
import { addressOf, type Upstream } from "./upstream.ts";

const PASSED_BACK = ["content-type", "etag", "last-modified", "retry-after"];
const PACKAGE_PATH = /\.(tgz|whl|whl\.metadata|crate)$|\/download$/;

function secretsOf({ authorization = "" }: Registry): string[] {
  const token = authorization.replace(/^\w+ /, "");
  const password = /^Basic /.test(authorization) ? atob(token).replace(/^[^:]*:/, "") : "";
  return [token, password].filter((secret) => secret.length >= 8);
}

function dispatcherFor(url: URL, upstream: Upstream): Dispatcher {
  const trust = { secureContext: upstream.secureContext() };
  const uri = upstream.proxyFor(url);
  return uri
    ? new ProxyAgent({ uri, requestTls: trust, proxyTls: trust })
    : new Agent({ connect: trust });
}

export class Gateway {
  /** By the address that the sandbox knows each under. */
  #origins: Map<string, URL>;
  #secrets: string[];
  #dispatcher: Dispatcher;

  constructor(private registries: readonly Registry[], private upstream: Upstream) {
    this.#origins = new Map(registries.map(({ url, alias }) => [
      alias ? `${alias}:80` : addressOf(new URL(url)),
      new URL(url),
    ]));
    this.#secrets = registries.flatMap(secretsOf);
    this.#dispatcher = new Agent({ factory: (origin) => dispatcherFor(new URL(origin), upstream) });
  }

  serves(address: string): boolean {
    return this.#origins.has(address);
  }

  async serve(asked: URL, request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { method, headers } = request;
    if (method !== "GET" && method !== "HEAD") return void response.writeHead(405).end();
    const { origin, host } = this.#origins.get(addressOf(asked))!;
    const url = new URL(origin + asked.pathname + asked.search);
    const sent = {
      "accept": headers.accept,
      "user-agent": headers["user-agent"],
      "authorization": this.#authorizationFor(url),
    };
    try {
      // It follows a redirect to the registry's storage, and leaves the token behind.
      const reply = await fetch(url, {
        method,
        headers: Object.entries(sent).flatMap(([name, value]) => value ? [[name, value]] : []),
        dispatcher: this.#dispatcher,
      });
      const passed = [...reply.headers]
        .filter(([name, value]) => PASSED_BACK.includes(name) && !this.#holdsSecret(value));
      response.writeHead(reply.status, Object.fromEntries(passed));
      await pipeline(this.#withoutSecrets(reply.body ?? []), response);
    } catch (error) {
      if (response.headersSent) throw error;
      const reason = String((error as Error).cause ?? error);
      this.upstream.reportDown(host, reason);
      response.writeHead(502).end(`${host}: ${reason}\n`);
    }
  }

  /** The same host may serve the user's repos too, so the token goes only with packages. */
  #authorizationFor(url: URL): string | undefined {
    const onHost = this.registries
      .filter((it) => it.authorization && new URL(it.url).origin === url.origin);
    const [nearest] = onHost.filter((it) => url.href.startsWith(new URL(it.url).href))
      .sort((a, b) => b.url.length - a.url.length);
    return (nearest ?? (PACKAGE_PATH.test(url.pathname) ? onHost[0] : undefined))?.authorization;
  }

  #holdsSecret(data: string | Buffer): boolean {
    return this.#secrets.some((secret) => data.includes(secret));
  }

  /** Some registries have a page that prints the caller's token. */
  async *#withoutSecrets(chunks: AsyncIterable<Uint8Array> | never[]): AsyncGenerator<Uint8Array> {
    const longestSecret = Math.max(0, ...this.#secrets.map((secret) => secret.length));
    let held = Buffer.alloc(0);
    for await (const chunk of chunks) {
      const bytes = Buffer.concat([held, chunk]);
      if (this.#holdsSecret(bytes)) throw new Error("the reply holds a token");
      held = bytes.subarray(Math.max(0, bytes.length - longestSecret));
      yield bytes.subarray(0, bytes.length - held.length);
    }
    yield held;
  }
}
