import { type Environment, NETWORK_VARIABLES, pickVariables } from "../../system/environment.ts";
import { BlockedError } from "../../system/errors.ts";
import { npmTool } from "../../system/npm_tool.ts";
import { tempFolder, which } from "../../system/places.ts";
import { lastLines } from "../../system/shell.ts";
import type { Access, Tunnels } from "../access.ts";
import { launch } from "../launch.ts";
import { none } from "../none.ts";
import { hostOf, hostsPattern, LOOPBACK, onLoopback } from "./hosts.ts";
import { PACKAGES, SERVER, type ServerInput, type ServerMessage } from "./server.ts";

/** Where the proxy shows on a sandbox's own loopback. It is below the ports that systems hand out. */
const INSIDE_PORT = 19128;
/** A worker that tries name after name must not fill the run's record. */
const MOST_REFUSED = 50;

export interface ProxyRequest {
  /** URLs, or hosts as the `hosts` setting has them. */
  hosts: readonly string[];
  /** Whether all other hosts are refused. */
  sealed: boolean;
  /** Whether the sandbox has a loopback of its own, which then needs tunnels. */
  ownLoopback: boolean;
  /** The program's environment so far, which may name the user's own proxy. */
  env: Environment;
}

/** A sandbox's only way to the network. It runs outside, on this machine. */
export interface Proxy extends AsyncDisposable {
  /** The variables that send a program through it. */
  env: Environment;
  /** `access`, with the proxy in place of the network. */
  confine(access: Access): Access;
  /** The hosts that it has refused so far. */
  refused(): string[];
}

export function installProxy(): Promise<string> {
  return npmTool(PACKAGES);
}

function proxyVariables(port: number): Environment {
  const url = `http://127.0.0.1:${port}`;
  const values = {
    HTTP_PROXY: url,
    HTTPS_PROXY: url,
    ALL_PROXY: url,
    NO_PROXY: [...LOOPBACK, "::1", "0.0.0.0"].join(","),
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
  options: { folder: string; env: Environment; onRefused(host: string): void },
): Promise<RunningServer> {
  const { folder, env, onRefused } = options;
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
          if ("refused" in message) onRefused(message.refused);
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
  const { sealed, ownLoopback } = request;
  const hosts = request.hosts.map(hostOf);
  // No program sends loopback to a proxy, so a model there shows inside under its own port.
  const relays = ownLoopback ? onLoopback(hosts) : [];
  const input: ServerInput = {
    tools: await installProxy(),
    allowed: sealed ? hostsPattern(hosts) : "",
    direct: LOOPBACK,
    socket: ownLoopback ? String(INSIDE_PORT) : null,
    relays,
  };
  const refused = new Set<string>();
  const folder = tempFolder();
  const server = await startServer(input, {
    folder: folder.path,
    env: usersNetwork(request.env),
    onRefused(host): void {
      if (refused.size < MOST_REFUSED) refused.add(host);
    },
  }).catch((error) => {
    folder[Symbol.dispose]();
    throw error;
  });
  const tunnels: Tunnels = {
    folder: folder.path,
    ports: [INSIDE_PORT, ...relays.map(({ port }) => port)],
  };
  return {
    env: proxyVariables(server.port ?? INSIDE_PORT),
    confine: (access) =>
      ownLoopback
        ? { ...access, network: false, tunnels, read: [...access.read, folder.path] }
        : { ...access, network: false },
    refused: () => [...refused].sort(),
    async [Symbol.asyncDispose](): Promise<void> {
      using _removed = folder;
      await server.stop();
    },
  };
}
