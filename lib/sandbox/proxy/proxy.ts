import { join } from "@std/path";
import {
  CA_BUNDLE_VARIABLES,
  type Environment,
  NETWORK_VARIABLES,
  pickVariables,
} from "../../system/environment.ts";
import { BlockedError } from "../../system/errors.ts";
import { npmTool } from "../../system/npm_tool.ts";
import { tempFolder, which } from "../../system/places.ts";
import { lastLines } from "../../system/shell.ts";
import type { Access } from "../access.ts";
import { launch } from "../launch.ts";
import { none } from "../none.ts";
import { CA_FILE, gatewayInput, needsGateway, type Registry } from "./gateway.ts";
import { hostOf, hostsPattern, LOOPBACK, onLoopback, type Reach } from "./hosts.ts";
import { type Fate, PACKAGES, SERVER, type ServerInput, type ServerMessage } from "./server.ts";

/** Where the proxy shows on a sandbox's own loopback. It is below the ports that systems hand out. */
const INSIDE_PORT = 19128;
/** A worker that tries name after name must not fill the run's record. */
const MOST_HOSTS = 50;

export interface ProxyRequest extends Reach {
  /** They may be reached too. Their logins stay in the proxy. */
  registries?: readonly Registry[];
  /** Whether the sandbox has a loopback of its own, which then needs tunnels. */
  ownLoopback: boolean;
  /** The program's environment so far, which may name the user's own proxy. */
  env: Environment;
  onRefused?(): void;
}

/** A sandbox's only way to the network. It runs outside, on this machine. */
export interface Proxy extends AsyncDisposable {
  /** The variables that send a program through it. */
  env: Environment;
  /** `access`, with the proxy in place of the network. */
  confine(access: Access): Access;
  /** The hosts that have met this fate so far. */
  hosts(fate: Fate): string[];
}

export function installProxy(): Promise<string> {
  return npmTool(PACKAGES);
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

interface RunningServer {
  port: number | null;
  stop(): Promise<void>;
}

function startServer(
  input: ServerInput,
  options: { folder: string; env: Environment; onHost(host: string, fate: Fate): void },
): Promise<RunningServer> {
  const { folder, env, onHost } = options;
  return new Promise((resolve, reject) => {
    let errors = "";
    const child = launch({
      argv: [which("node") ?? "node", "-e", SERVER],
      cwd: folder,
      // A version manager's `node` needs these to find the real one.
      env: { ...pickVariables(["PATH", "HOME"]), ...env, TMPDIR: folder },
      stdin: JSON.stringify(input),
      sandbox: none,
    }, {
      stdout(lines): void {
        for (const line of lines) {
          const message: ServerMessage = JSON.parse(line);
          if ("host" in message) onHost(message.host, message.fate);
          else resolve({ port: message.port, stop });
        }
      },
      stderr(lines): void {
        errors = lastLines([errors, ...lines].join("\n"), 20);
      },
    });
    const ended = child.finished.then(() => {
      reject(new BlockedError(`the proxy did not start. It needs Node.js 20 or later.\n${errors}`));
    }, reject);
    function stop(): Promise<void> {
      child.kill();
      return ended;
    }
  });
}

export async function startProxy(request: ProxyRequest): Promise<Proxy> {
  const { sealed, ownLoopback, registries = [] } = request;
  const gated = registries.filter(needsGateway);
  const open = registries.filter((registry) => !needsGateway(registry));
  const hosts = [...request.hosts, ...open.map(({ url }) => url)].map(hostOf);
  // No program sends loopback to a proxy, so a model there shows inside under its own port.
  const near = onLoopback(hosts);
  const input: ServerInput = {
    tools: await installProxy(),
    allowed: sealed ? hostsPattern(hosts) : "",
    direct: LOOPBACK,
    socket: ownLoopback ? String(INSIDE_PORT) : null,
    relays: ownLoopback ? near : [],
    gateway: gated.length > 0 ? await gatewayInput(gated, request.env) : null,
  };
  const fates: Record<Fate, string[]> = { allowed: [], refused: [], down: [] };
  const folder = tempFolder();
  const server = await startServer(input, {
    folder: folder.path,
    env: usersNetwork(request.env),
    onHost(host, fate): void {
      if (fates[fate].length < MOST_HOSTS) fates[fate].push(host);
      if (fate === "refused") request.onRefused?.();
    },
  }).catch((error) => {
    folder[Symbol.dispose]();
    throw error;
  });
  const port = server.port ?? INSIDE_PORT;
  const ports = [port, ...near.map((address) => address.port)];
  const ways: Pick<Access, "tunnels" | "ports"> = ownLoopback
    ? { tunnels: { folder: folder.path, ports } }
    : { ports };
  const gatesLoopback = gated.some(({ url, alias }) => !alias && onLoopback([hostOf(url)])[0]);
  const trust = input.gateway ? CA_BUNDLE_VARIABLES : [];
  return {
    env: {
      ...proxyVariables(port, gatesLoopback ? [] : [...LOOPBACK, "::1", "0.0.0.0"]),
      ...Object.fromEntries(trust.map((name) => [name, join(folder.path, CA_FILE)])),
    },
    confine: (access) => ({
      ...access,
      ...ways,
      network: false,
      read: [...access.read, folder.path],
    }),
    hosts: (fate) => fates[fate].toSorted(),
    async [Symbol.asyncDispose](): Promise<void> {
      using _removed = folder;
      await server.stop();
    },
  };
}
