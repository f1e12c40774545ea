import fs from "node:fs";
import http from "node:http";
import https from "node:https";
import process from "node:process";
import tls from "node:tls";
import { HttpProxyAgent } from "http-proxy-agent";
import { HttpsProxyAgent } from "https-proxy-agent";
import { getProxyForUrl } from "proxy-from-env";
import { SocksProxyAgent } from "socks-proxy-agent";
import type { Rules } from "../protocol.ts";

/** A router may drop a connection that idles for longer, and tell neither end. */
const KEEP_ALIVE = { keepAlive: true, timeout: 30_000 };

/** By their files. Loading them takes longer than a call's whole way through the meter. */
const trusts = new Map<string, tls.SecureContext>();

export function addressOf({ hostname, port, protocol }: URL): string {
  return `${hostname}:${port || (protocol === "http:" ? 80 : 443)}`;
}

/** The way from the proxy to a host: the user's own proxy, and the certificates that they trust. */
export class Upstream {
  #agents = new Map<string, http.Agent>();

  constructor(
    private rules: Pick<Rules, "env" | "direct" | "trusted">,
    readonly reportDown: (host: string, reason: string) => void,
  ) {}

  /** Empty for none. */
  proxyFor(url: URL): string {
    if (this.rules.direct.includes(url.hostname)) return "";
    // The library reads only the process's variables, and each session has its own.
    const own = process.env;
    process.env = this.rules.env;
    try {
      return getProxyForUrl(url.href);
    } finally {
      process.env = own;
    }
  }

  trusted(): string[] {
    // Node.js 22 and later can also read the system's keychain.
    const ofSystem = process.platform === "darwin" ? tls.getCACertificates?.("system") : [];
    const ofFiles = this.rules.trusted.map((path) => fs.readFileSync(path, "utf8"));
    return [...tls.rootCertificates, ...ofSystem ?? [], ...ofFiles];
  }

  secureContext(): tls.SecureContext {
    const key = this.rules.trusted.join("\n");
    if (!trusts.has(key)) trusts.set(key, tls.createSecureContext({ ca: this.trusted() }));
    return trusts.get(key)!;
  }

  /** It sends the headers that it is given, and no others. */
  request(url: URL, method: string, headers: http.OutgoingHttpHeaders): http.ClientRequest {
    const options = { method, headers, agent: this.#agentFor(url) };
    const request = url.protocol === "http:" ? http.request(url, options) : https.request(url, {
      ...options,
      secureContext: this.secureContext(),
      // Through a proxy, Node.js would check an IP address as if it were localhost.
      checkServerIdentity: (_name, cert) => tls.checkServerIdentity(url.hostname, cert),
    } as https.RequestOptions);
    if (!request.hasHeader("connection")) request.removeHeader("connection");
    return request.on("socket", (socket) => socket.setNoDelay());
  }

  close(): void {
    for (const agent of this.#agents.values()) agent.destroy();
  }

  #agentFor(url: URL): http.Agent {
    if (!this.#agents.has(url.origin)) this.#agents.set(url.origin, this.#newAgent(url));
    return this.#agents.get(url.origin)!;
  }

  #newAgent(url: URL): http.Agent {
    const proxy = this.proxyFor(url);
    const isPlain = url.protocol === "http:";
    if (proxy === "") return new (isPlain ? http : https).Agent(KEEP_ALIVE);
    if (proxy.startsWith("socks")) return new SocksProxyAgent(proxy, { keepAlive: true });
    const options = { ...KEEP_ALIVE, secureContext: this.secureContext() };
    return new (isPlain ? HttpProxyAgent : HttpsProxyAgent)(proxy, options);
  }
}
