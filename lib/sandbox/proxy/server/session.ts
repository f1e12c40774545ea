import { lookup } from "node:dns/promises";
import { once } from "node:events";
import fs from "node:fs";
import http, { type IncomingMessage, type ServerResponse } from "node:http";
import net, { type AddressInfo, type Socket } from "node:net";
import process from "node:process";
import tls from "node:tls";
import { RequestError, Server } from "proxy-chain";
import type { Address } from "../hosts.ts";
import type { Fate, Report, Rules } from "../protocol.ts";
import { Keys } from "./keys.ts";
import { Meter } from "./meter.ts";
import { addressOf, Upstream } from "./upstream.ts";
import { passWebSocket } from "./websocket.ts";

const TLS_HANDSHAKE = 0x16;

/** What answers in the place of a host whose traffic is opened. */
export interface Handler {
  serve(url: URL, request: IncomingMessage, response: ServerResponse): Promise<void>;
}

/** One sandbox's way out. TLS passes unopened, except to its model and its private registries. */
export class Session {
  readonly keys = new Keys();
  #servers: net.Server[] = [];
  #sockets = new Set<Socket>();
  #told = new Set<string>();
  /** These are set by `allow`, before the sandbox starts. */
  #rules!: Rules;
  #upstream?: Upstream;
  #meter!: Meter;
  #gateway?: Handler & { serves(address: string): boolean };

  constructor(private folder: string, private report: (report: Report) => void) {}

  open(socket: string | null): Promise<number | undefined> {
    const { server } = new Server({
      prepareRequestFunction: ({ hostname, port, isHttp }) => this.#admit(hostname, port, isHttp),
    });
    // proxy-chain drops a connection that has no address.
    server.prependListener("connection", (inside: Socket) => {
      Object.defineProperty(inside, "remoteAddress", { value: "sandbox" });
    });
    this.#takeOver(server);
    return this.#listen(withoutTimeouts(server), socket);
  }

  /** Gives a port of this machine's loopback a second entrance, since no program proxies those. */
  relay({ host, port }: Address, socket: string | null): Promise<number | undefined> {
    const address = `${host}:${port}`;
    const server = net.createServer({ allowHalfOpen: true, noDelay: true }, (inside) => {
      if (this.#handlerFor(address)) return this.#openUp(inside, address);
      const outside = net.connect({ host, port, allowHalfOpen: true, noDelay: true });
      inside.on("error", () => outside.destroy()).pipe(outside);
      outside.on("error", () => inside.destroy()).pipe(inside);
    });
    return this.#listen(server, socket);
  }

  async allow(rules: Rules): Promise<void> {
    const upstream = new Upstream(rules, (host, reason) => this.#tell(host, "down", reason));
    this.#rules = rules;
    this.#upstream = upstream;
    this.#meter = new Meter(upstream, this.keys, {
      sealed: rules.allowed !== null,
      record: (call) => this.report({ call }),
    });
    if (rules.registries.length > 0) {
      const { Gateway } = await import("./gateway.ts");
      this.#gateway = new Gateway(rules.registries, upstream);
    }
    if (rules.bundle) {
      const { authorityPem } = await import("./certificates.ts");
      fs.writeFileSync(rules.bundle, [authorityPem, ...upstream.trusted()].join("\n"));
    }
    await Promise.all(rules.relays.map((to) => this.relay(to, String(to.port))));
  }

  tellContent(): void {
    this.#meter.tell = (part) => this.report({ part });
  }

  close(): void {
    for (const server of this.#servers) server.close();
    for (const socket of this.#sockets) socket.destroy();
    this.#upstream?.close();
  }

  async #listen(server: net.Server, socket: string | null): Promise<number | undefined> {
    this.#servers.push(server);
    server.on("connection", (inside) => {
      this.#sockets.add(inside);
      inside.on("close", () => this.#sockets.delete(inside));
    });
    // The path of a socket may have only about 100 bytes.
    process.chdir(this.folder);
    if (socket) server.listen(`./${socket}`);
    else server.listen(0, "127.0.0.1");
    process.chdir("/");
    await once(server, "listening");
    return (server.address() as AddressInfo).port;
  }

  #tell(host: string, fate: Fate, reason?: string): void {
    if (!this.#told.has(host + fate)) this.report({ host, fate, reason });
    this.#told.add(host + fate);
  }

  #isAllowed(address: string): boolean {
    return new RegExp(this.#rules.allowed ?? "").test(address);
  }

  async #admit(
    hostname: string,
    port: number,
    isHttp: boolean,
  ): Promise<{ upstreamProxyUrl?: string }> {
    const host = hostname.toLowerCase();
    const address = `${host}:${port}`;
    const isAllowed = this.#isAllowed(address) &&
      !(this.#rules.refusesLoopback && await leadsToLoopback(host));
    this.#tell(port === (isHttp ? 80 : 443) ? host : address, isAllowed ? "allowed" : "refused");
    if (!isAllowed) {
      throw new RequestError(`The network is sealed, and ${address} is not allowed.\n`, 403);
    }
    const url = new URL(`${isHttp ? "http" : "https"}://${address}`);
    return { upstreamProxyUrl: this.#upstream!.proxyFor(url) };
  }

  #handlerFor(address: string): Handler | null {
    if (this.#gateway?.serves(address)) return this.#gateway;
    const isMetered = new RegExp(this.#rules.metered).test(address) && this.#isAllowed(address);
    return isMetered ? this.#meter : null;
  }

  /**
   * Takes the hosts that have a handler from proxy-chain, and watches the rest for outages, which
   * programs behind a proxy word in many ways.
   */
  #takeOver(server: http.Server): void {
    const [passRequest] = server.listeners("request");
    const [passConnect] = server.listeners("connect");
    server.removeAllListeners("request").on("request", (request, response) => {
      const url = URL.canParse(request.url!) ? new URL(request.url!) : null;
      const handler = url && this.#handlerFor(addressOf(url));
      if (handler) return serve(handler, url, request, response);
      response.on("finish", () => {
        if (url && response.statusCode >= 500) this.#tell(url.host, "down");
      });
      passRequest(request, response);
    });
    server.removeAllListeners("connect").on("connect", (request, socket: Socket, head) => {
      const address = request.url!.toLowerCase();
      if (this.#handlerFor(address)) {
        socket.write("HTTP/1.1 200 OK\r\n\r\n");
        socket.unshift(head);
        return this.#openUp(socket, address);
      }
      if (this.#isAllowed(address)) unlessConnected(socket, () => this.#tell(address, "down"));
      passConnect(request, socket, head);
    });
  }

  /** Answers in the place of `address`, in TLS if the client begins with that. */
  #openUp(socket: Socket, address: string): void {
    const serveIn = async (first: Uint8Array): Promise<void> => {
      socket.pause().unshift(first);
      const isSecure = first[0] === TLS_HANDSHAKE;
      const origin = new URL(`${isSecure ? "https" : "http"}://${address}`);
      const inside = isSecure ? await endTls(socket, origin.hostname) : socket;
      const server = http.createServer((request, response) => {
        serve(this.#handlerFor(address)!, origin, request, response);
      });
      server.on("upgrade", (request, client: Socket) => {
        if (this.#handlerFor(address) !== this.#meter) return client.destroy();
        return passWebSocket(this.#meter, { url: urlOf(request, origin), request, client });
      });
      withoutTimeouts(server).emit("connection", inside);
      inside.resume();
    };
    socket.on("error", () => socket.destroy()).once("end", () => socket.end());
    socket.once("data", (first: Uint8Array) => serveIn(first).catch(() => socket.destroy()));
  }
}

async function leadsToLoopback(host: string): Promise<boolean> {
  const loopback = new net.BlockList();
  loopback.addSubnet("127.0.0.0", 8);
  loopback.addAddress("0.0.0.0");
  loopback.addRange("::", "::1", "ipv6");
  // Only the user's own proxy may know the name.
  const found = await lookup(host.replace(/^\[|\]$/g, ""), { all: true }).catch(() => []);
  return found.some(({ address, family }) =>
    loopback.check(address, family === 6 ? "ipv6" : "ipv4")
  );
}

/** A large upload may take its time, and only the client should end an idle connection. */
function withoutTimeouts(server: http.Server): http.Server {
  return Object.assign(server, { requestTimeout: 0, keepAliveTimeout: 0 });
}

async function endTls(socket: Socket, host: string): Promise<Socket> {
  const secureContext = await (await import("./certificates.ts")).contextFor(host);
  return new tls.TLSSocket(socket, { isServer: true, secureContext, ALPNProtocols: ["http/1.1"] });
}

/** The connection decides the host, whatever the request says. */
function urlOf({ url = "/" }: IncomingMessage, { origin }: URL): URL {
  const { pathname, search } = new URL(url.startsWith("/") ? origin + url : url, origin);
  return new URL(origin + pathname + search);
}

function serve(
  handler: Handler,
  to: URL,
  request: IncomingMessage,
  response: ServerResponse,
): void {
  handler.serve(urlOf(request, to), request, response).catch(() => response.destroy());
}

function unlessConnected(socket: Socket, onFailure: () => void): void {
  const write = socket.write.bind(socket);
  let answer = "";
  socket.write = (data: string | Uint8Array, ...rest: never[]): boolean => {
    answer ||= String(data.slice(0, 12));
    return write(data, ...rest);
  };
  socket.on("close", () => answer.endsWith(" 200") || onFailure());
}
