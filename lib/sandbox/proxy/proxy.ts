import { join } from "@std/path";
import type { Registry } from "../../languages/package_manager.ts";
import { type Environment, pickVariables } from "../../system/environment.ts";
import { namesIn, statOf } from "../../system/files.ts";
import { tempFolder } from "../../system/places.ts";
import type { Access } from "../access.ts";
import { CA_BUNDLE_VARIABLES, CA_VARIABLES, NETWORK_VARIABLES } from "../environment.ts";
import type { CallPart } from "./call_part.ts";
import { type Address, hostOf, hostsPattern, LOOPBACK, onLoopback, type Reach } from "./hosts.ts";
import type { MeteredCall } from "./metered_call.ts";
import type { ProxyProcess } from "./process.ts";
import type { Fate, Key, Order, Report } from "./protocol.ts";
import { holdProxy } from "./shared.ts";

/** Where the proxy shows on a sandbox's own loopback. It is below the ports that systems hand out. */
const INSIDE_PORT = 19128;
/** A worker that tries name after name must not fill the run's record. */
const MOST_HOSTS = 50;

const SYSTEM_BUNDLES = [
  "/etc/ssl/certs/ca-certificates.crt",
  "/etc/pki/tls/certs/ca-bundle.crt",
  "/etc/ssl/cert.pem",
];

export interface ProxyRules extends Reach {
  /** Even if it is not sealed, of this machine's loopback it reaches only `hosts`. */
  refusesLoopback?: boolean;
  /** They may be reached too. Their logins stay in the proxy. */
  registries?: readonly Registry[];
  /** The URLs or hosts whose traffic the meter reads, where it is allowed. */
  metered?: readonly string[];
  /** The program's environment so far, which may name the user's own proxy. */
  env: Environment;
  onRefused?(): void;
}

function proxyVariables(port: number, direct: readonly string[]): Environment {
  const url = `http://127.0.0.1:${port}`;
  const values = {
    HTTP_PROXY: url,
    HTTPS_PROXY: url,
    ALL_PROXY: url,
    NO_PROXY: direct.join(","),
  };
  return Object.fromEntries(
    Object.entries(values).flatMap(([name, value]) => [[name, value], [name.toLowerCase(), value]]),
  );
}

/** As for curl, a proxy with no scheme speaks plain HTTP. */
function usersNetwork(env: Environment): Environment {
  const entries = Object.entries(pickVariables(NETWORK_VARIABLES, env)).map(([name, value]) => {
    const lacksScheme = /^(https?|all)_proxy$/i.test(name) && !value.includes("://");
    return [name, lacksScheme ? `http://${value}` : value];
  });
  return Object.fromEntries(entries);
}

function trustedFiles(env: Environment): string[] {
  const named = Object.values(pickVariables(CA_VARIABLES, env)).flatMap((path) =>
    statOf(path)?.isDirectory ? namesIn(path).map((name) => join(path, name)) : path
  );
  return [...new Set([...SYSTEM_BUNDLES, ...named])].filter((path) => statOf(path)?.isFile);
}

function needsGateway({ authorization, alias }: Registry): boolean {
  return Boolean(authorization ?? alias);
}

/** One sandbox's way to the network. It runs outside, on this machine. */
export class Proxy implements AsyncDisposable {
  /** The variables that send a program through it, once `allow` has resolved. */
  env: Environment = {};
  /** Gets each record of a call. */
  onCall: ((call: MeteredCall) => void) | null = null;
  #hold = holdProxy();
  #folder = tempFolder();
  #process?: ProxyProcess;
  #session = 0;
  #port = INSIDE_PORT;
  /** The other ports of loopback that the sandbox may reach. */
  #ports: number[] = [];
  #fates: Record<Fate, Map<string, string>> = {
    allowed: new Map(),
    refused: new Map(),
    down: new Map(),
  };
  #onRefused?: () => void;
  #onPart?: (part: CallPart) => void;

  private constructor(private ownLoopback: boolean) {}

  /** `ownLoopback` is whether the sandbox has a loopback of its own, which then needs tunnels. */
  static async open({ ownLoopback }: { ownLoopback: boolean }): Promise<Proxy> {
    const proxy = new Proxy(ownLoopback);
    await proxy.orClose(async () => {
      proxy.#process = await proxy.#hold.process();
      proxy.#session = proxy.#process.addSession((report) => proxy.#hear(report));
      const socket = ownLoopback ? String(INSIDE_PORT) : null;
      const port = await proxy.#order({ do: "open", folder: proxy.#folder.path, socket });
      proxy.#port = port ?? INSIDE_PORT;
    });
    return proxy;
  }

  /** Why it no longer works, or null. */
  get fault(): string | null {
    return this.#process?.fault ?? null;
  }

  /** Closes it if a step of its set-up fails. */
  async orClose<T>(step: () => Promise<T>): Promise<T> {
    try {
      return await step();
    } catch (error) {
      await this[Symbol.asyncDispose]();
      throw error;
    }
  }

  /** The port that leads from the sandbox through the proxy to a port of this machine's loopback. */
  async portFor(to: Address): Promise<number> {
    if (this.ownLoopback) return to.port;
    const port = await this.#order({ do: "relay", to }) as number;
    this.#ports.push(port);
    return port;
  }

  async allow(rules: ProxyRules): Promise<void> {
    const { sealed, refusesLoopback = false, registries = [], metered = [] } = rules;
    const gated = registries.filter(needsGateway);
    const open = registries.filter((registry) => !needsGateway(registry));
    const hosts = [...rules.hosts, ...open.map(({ url }) => url)].map(hostOf);
    // No program sends loopback to a proxy, so a model there shows inside under its own port.
    const near = onLoopback(hosts);
    const opensTls = gated.length > 0 || metered.some((endpoint) => !/^http:/i.test(endpoint));
    const bundle = opensTls ? join(this.#folder.path, "authorities.pem") : null;
    this.#onRefused = rules.onRefused;
    await this.#order({
      do: "allow",
      rules: {
        allowed: sealed ? hostsPattern(hosts) : null,
        refusesLoopback,
        metered: hostsPattern(metered.map(hostOf)),
        registries: gated,
        relays: this.ownLoopback ? near : [],
        env: usersNetwork(rules.env),
        direct: LOOPBACK,
        trusted: trustedFiles(rules.env),
        bundle,
      },
    });
    const gatesLoopback = gated.some(({ url, alias }) => !alias && onLoopback([hostOf(url)])[0]);
    // Some gateways give one of these as their address, which must then lead through the meter.
    const unmetered = ["::1", "0.0.0.0"].filter((name) =>
      !metered.some((url) => url.includes(name))
    );
    this.#ports.push(...near.map(({ port }) => port));
    this.env = {
      ...proxyVariables(this.#port, gatesLoopback ? [] : [...LOOPBACK, ...unmetered]),
      ...Object.fromEntries(bundle ? CA_BUNDLE_VARIABLES.map((name) => [name, bundle]) : []),
    };
  }

  /** Tells it the real keys. When it resolves, every call so far has also gone to `onCall`. */
  async sync(keys: readonly Key[]): Promise<void> {
    if (this.fault === null) await this.#order({ do: "swap", keys });
  }

  /** Hands on what each call says, until the result is disposed of. */
  async read(onPart: (part: CallPart) => void): Promise<Disposable> {
    this.#onPart = onPart;
    if (this.fault === null) await this.#order({ do: "tell" });
    return {
      [Symbol.dispose]: () => {
        this.#onPart = undefined;
      },
    };
  }

  /** `access`, with the proxy beside the network. */
  offer(access: Access): Access {
    return { ...access, read: [...access.read, this.#folder.path] };
  }

  /** `access`, with the proxy in place of the network. */
  confine(access: Access): Access {
    const ports = [this.#port, ...this.#ports];
    const ways = this.ownLoopback ? { tunnels: { folder: this.#folder.path, ports } } : { ports };
    return { ...this.offer(access), ...ways, network: false };
  }

  /** The hosts that have met this fate so far. */
  hosts(fate: Fate): string[] {
    return [...this.#fates[fate].keys()].sort();
  }

  /** For each host that the proxy itself could not reach, why. */
  outages(): string[] {
    return [...this.#fates.down].flatMap(([host, reason]) => reason ? `${host}: ${reason}` : []);
  }

  async [Symbol.asyncDispose](): Promise<void> {
    using _removed = this.#folder;
    await using _released = this.#hold;
    // A process that has died has nothing left to close.
    if (this.#process) await this.#order({ do: "close" }).catch(() => {});
  }

  #order(order: Order): Promise<number | undefined> {
    return this.#process!.order(this.#session, order);
  }

  #hear(report: Report): void {
    if ("call" in report) return this.onCall?.(report.call);
    if ("part" in report) return this.#onPart?.(report.part);
    const { host, fate, reason = "" } = report;
    if (this.#fates[fate].size < MOST_HOSTS) this.#fates[fate].set(host, reason);
    if (fate === "refused") this.#onRefused?.();
  }
}

export async function startProxy(request: ProxyRules & { ownLoopback: boolean }): Promise<Proxy> {
  const proxy = await Proxy.open(request);
  await proxy.orClose(() => proxy.allow(request));
  return proxy;
}
