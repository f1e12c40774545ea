import { GATEWAY, type GatewayInput } from "./gateway.ts";
import type { Address } from "./hosts.ts";

export const PACKAGES = { "proxy-chain": "3.0.1", "proxy-from-env": "2.1.0" };

/** What the server reads on stdin. */
export interface ServerInput {
  /** The folder in which `PACKAGES` are installed. */
  tools: string;
  /** A regular expression for the `host:port` that may be reached. */
  allowed: string;
  /** The hosts that are never sent to the user's own proxy. */
  direct: readonly string[];
  /** The Unix socket to listen on. With none, it takes a free port on loopback. */
  socket: string | null;
  /** Each gets a Unix socket that is named after its port, and leads to it. */
  relays: readonly Address[];
  gateway: GatewayInput | null;
}

/** `down` is a host that was allowed and did not answer. */
export type Fate = "allowed" | "refused" | "down";

/** What it prints, one a line. Each fate of a host is reported once. */
export type ServerMessage = { port: number | null } | { host: string; fate: Fate };

/**
 * The proxy, as a script for Node.js: Deno 1.41's `node:http` cannot serve CONNECT. It passes TLS
 * on unopened, except to the registries of its gateway.
 */
export const SERVER = String.raw`
const { once } = require("node:events");
const net = require("node:net");
const input = JSON.parse(require("node:fs").readFileSync(0, "utf8"));
const { resolve } = require("node:module").createRequire(input.tools + "/");
const load = (name) => import(require("node:url").pathToFileURL(resolve(name)));
const say = (message) => console.log(JSON.stringify(message));
const allowed = new RegExp(input.allowed);
const told = new Set();

function tell(host, fate) {
  if (!told.has(host + fate)) say({ host, fate });
  told.add(host + fate);
}

// Programs word an outage behind a proxy in many ways, so the proxy itself says when there is one.
function watchForOutages(server) {
  server.prependListener("connect", ({ url }, socket) => {
    const { write } = socket;
    let answer = "";
    socket.write = (data, ...rest) => {
      answer ||= String(data.slice(0, 12));
      return write.call(socket, data, ...rest);
    };
    socket.on("close", () => {
      if (!answer.endsWith(" 200") && allowed.test(url.toLowerCase())) tell(url, "down");
    });
  });
  server.prependListener("request", ({ headers }, response) => {
    response.on("finish", () => response.statusCode >= 500 && tell(headers.host, "down"));
  });
}
${GATEWAY}
function relay({ host, port }) {
  const server = net.createServer({ allowHalfOpen: true }, (inside) => {
    const outside = net.connect({ host, port, allowHalfOpen: true, noDelay: true });
    inside.on("error", () => outside.destroy()).pipe(outside);
    outside.on("error", () => inside.destroy()).pipe(inside);
  });
  return once(server.listen("./" + port), "listening");
}

async function main() {
  const { RequestError, Server } = await load("proxy-chain");
  const { getProxyForUrl } = await load("proxy-from-env");

  function prepareRequestFunction({ hostname, port, isHttp }) {
    const host = hostname.toLowerCase();
    const address = host + ":" + port;
    const refused = !allowed.test(address);
    tell(port === (isHttp ? 80 : 443) ? host : address, refused ? "refused" : "allowed");
    if (refused) {
      throw new RequestError("The network is sealed, and " + address + " is not allowed.\n", 403);
    }
    if (input.direct.includes(host)) return {};
    return { upstreamProxyUrl: getProxyForUrl((isHttp ? "http://" : "https://") + address) };
  }

  const { server } = new Server({ prepareRequestFunction });
  if (input.gateway) addGateway(server, input.gateway);
  watchForOutages(server);
  // A large upload may take its time.
  server.requestTimeout = 0;
  if (input.socket) {
    // proxy-chain drops a connection that has no address.
    server.prependListener("connection", (socket) => {
      Object.defineProperty(socket, "remoteAddress", { value: "sandbox" });
    });
    server.listen("./" + input.socket);
  } else {
    server.listen(0, "127.0.0.1");
  }
  await Promise.all([once(server, "listening"), ...input.relays.map(relay)]);
  // One odd request must not cut the worker off from its model.
  process.on("uncaughtException", (error) => console.error(error));
  say({ port: server.address().port ?? null });
}

main();
`;
