import { dirname, isAbsolute, join } from "@std/path";
import type { Agent, Connection, Meter } from "../agents/agent.ts";
import type { Cli } from "../agents/cli.ts";
import { managedLogins } from "../agents/managed_settings.ts";
import { AGENTS } from "../agents/registry.ts";
import { settingsText } from "../agents/settings_file.ts";
import { Vault } from "../agents/vault.ts";
import type { Settings } from "../bench/settings.ts";
import { NETWORK_VARIABLES } from "../sandbox/environment.ts";
import { hasServices } from "../sandbox/prelude.ts";
import type { Reach } from "../sandbox/proxy/hosts.ts";
import { Proxy } from "../sandbox/proxy/proxy.ts";
import { type Environment, pickVariables } from "../system/environment.ts";
import { writeText } from "../system/files.ts";
import { type Redactor, secretsIn } from "../system/secrets.ts";
import { extendWorkspace, type Workspace } from "../workspace/workspace.ts";
import type { Role } from "./plan/plan_run.ts";

// What the user's `passEnv` gives a CLI. A model's key among it gets a stand-in like any other.

/** Where each provider's own library sends the key whose variable begins with its name. */
const PROVIDERS: Record<string, string> = {
  ANTHROPIC: "api.anthropic.com",
  OPENAI: "api.openai.com",
  GEMINI: "generativelanguage.googleapis.com",
  OPENROUTER: "openrouter.ai",
};

const PROVIDER_HOSTS: string[] = Object.values(PROVIDERS);

/** Variables with which clients are pointed at another address for their model. */
const NAMES_AN_ENDPOINT = /_(BASE_URL|API_BASE)$|^AWS_ENDPOINT_URL/;

function endpointsIn(env: Environment): Environment {
  return Object.fromEntries(Object.entries(env).filter(([name]) => NAMES_AN_ENDPOINT.test(name)));
}

/** Undefined for a variable that is not known to hold a model's key. */
function endpointOfKey(name: string, env: Environment): string | undefined {
  const [, provider] = /^(\w+)_(?:API_KEY|AUTH_TOKEN)$/.exec(name) ?? [];
  return provider &&
    (env[`${provider}_BASE_URL`] ?? env[`${provider}_API_BASE`] ?? PROVIDERS[provider]);
}

/** `given` are the variables that the agent's own connection sets, which go over these. */
function passedOn(
  variables: Environment,
  { given, vault, redactor }: { given: Environment; vault: Vault; redactor: Redactor },
): { env: Environment; endpoints: string[] } {
  const env: Environment = {};
  const endpoints: string[] = [];
  for (const [name, value] of Object.entries(variables).filter(([name]) => !(name in given))) {
    const endpoint = endpointOfKey(name, { ...variables, ...given });
    env[name] = endpoint ? vault.standIn(value, { endpoints: [endpoint] }) : value;
    if (endpoint) endpoints.push(endpoint);
    else redactor.add(secretsIn({ [name]: value }));
  }
  return { env, endpoints: [...endpoints, ...Object.values(endpointsIn(env))] };
}

/** Variables whose value is a file or folder that the CLI must be able to read. */
const NAMES_A_FILE = /CERT|_CA_?|CREDENTIALS|_FILE$|CLIENT_KEY$/;

interface ConnectOptions {
  workspace: Workspace;
  /** The URL of a rehearsal's model. With one, none of the user's variables is passed on. */
  scripted: string | null;
  settings: Pick<Settings, "passEnv" | "meter">;
  /** What it may reach besides its model. */
  reach: Reach;
  redactor: Redactor;
}

export interface ConnectedCli extends Cli, AsyncDisposable {
  proxy: Proxy | null;
}

function meterOf(proxy: Proxy, settle: () => Promise<void>): Meter {
  let lastId = 0;
  return {
    follow(onCall): Disposable {
      // The end of an earlier turn's call may come late.
      const earlier = lastId;
      proxy.onCall = (call) => {
        lastId = Math.max(lastId, call.id);
        if (call.id > earlier) onCall(call);
      };
      return {
        [Symbol.dispose](): void {
          proxy.onCall = null;
        },
      };
    },
    read: (onPart) => proxy.read(onPart),
    settle,
  };
}

/**
 * Shows a CLI the managed settings that hold its login, as copies with stand-ins. The rest of an
 * administrator's rules stays as it is. Gives whether a real file had to be shown.
 */
async function showManagedLogins(
  { work, sandbox, access }: Workspace,
  { agent, vault, managed = {} }: { agent: Agent; vault: Vault } & Pick<Connection, "managed">,
): Promise<boolean> {
  // An image has its own /etc.
  if (sandbox.fetchImage) return false;
  // A `command` agent may be any of them inside.
  const files = await managedLogins(agent.managed ? [agent] : AGENTS);
  access.hide = access.hide.filter((hidden) => !files.some(({ path }) => path === hidden.path));
  if (!sandbox.mounts) return files.length > 0;
  for (const [index, { name, path, settings }] of files.entries()) {
    const replaced = Object.entries(managed).filter(([key]) => key in settings);
    const copy = await vault.reroute(
      vault.disguise({ ...settings, ...Object.fromEntries(replaced) }),
    );
    const from = join(dirname(work), "managed", String(index));
    writeText(from, await settingsText(name, copy));
    access.mounts = [...access.mounts ?? [], { from, at: path, writable: false }];
  }
  return false;
}

async function connectThrough(
  proxy: Proxy | null,
  role: Role,
  options: ConnectOptions & { isConfined: boolean },
): Promise<ConnectedCli> {
  const { workspace, scripted, settings, reach, redactor } = options;
  const vault = new Vault(settings.meter ? proxy : null, redactor);
  const connection = await role.agent.connect({
    ...role,
    place: workspace,
    scripted: await vault.reroute(scripted),
    vault,
    redactor,
  });
  const isLive = scripted === null;
  const patterns = isLive ? [...NETWORK_VARIABLES, ...settings.passEnv] : [];
  const passed = passedOn(pickVariables(patterns), { given: connection.env, vault, redactor });
  const ofModel = isLive
    ? [...connection.endpoints ?? [], ...Object.values(endpointsIn(connection.env))]
    : [scripted];
  const endpoints = [...ofModel, ...passed.endpoints];
  redactor.add(ofModel.flatMap((url) => secretsIn({ url })));

  const env: Environment = { ...passed.env, ...workspace.env, ...connection.env };
  if (isLive) {
    Object.assign(env, await vault.reroute(endpointsIn({ ...passed.env, ...connection.env })));
  }
  env.PATH = [...connection.bins ?? [], env.PATH].join(":");
  const files = Object.entries(env)
    .filter(([name, value]) => NAMES_A_FILE.test(name) && isAbsolute(value))
    .map(([, path]) => path);
  const { install, model } = { ...role, ...connection.standIn };
  const read = [...install.paths, install.executable, ...connection.paths, ...files];

  // A hook or a command agent may call another provider, if the network lets it.
  const reachesMore = isLive && (!reach.sealed || reach.hosts.length > 0);
  const metered = vault.isMetered ? [...endpoints, ...reachesMore ? PROVIDER_HOSTS : []] : [];
  await proxy?.allow({ ...reach, hosts: [...reach.hosts, ...endpoints], metered, env });
  const placed = extendWorkspace(workspace, { read, env: { ...env, ...proxy?.env } });
  const showsRealLogin = await showManagedLogins(placed, {
    agent: role.agent,
    vault,
    managed: connection.managed,
  });
  if (proxy) {
    placed.access = options.isConfined ? proxy.confine(placed.access) : proxy.offer(placed.access);
  }
  async function sync(): Promise<void> {
    const keys = vault.keys(ofModel);
    // With no sandbox, the worker can read the user's own files.
    if (!workspace.sandbox.enforces || showsRealLogin) redactor.add(vault.secrets());
    await proxy?.sync(keys);
  }
  return {
    ...role,
    install,
    model,
    workspace: placed,
    redactor,
    proxy,
    meter: proxy && vault.isMetered ? meterOf(proxy, sync) : null,
    async refreshLogin(): Promise<void> {
      await connection.refresh?.();
      await sync();
    },
    fault: () => proxy?.fault ?? null,
    [Symbol.asyncDispose]: async () => await proxy?.[Symbol.asyncDispose](),
  };
}

/** Gives a CLI the variables, the files and the proxy by which it reaches its model. */
export async function connectCli(role: Role, options: ConnectOptions): Promise<ConnectedCli> {
  const { workspace: { sandbox, access }, settings, reach } = options;
  // Services take the worker off this machine's loopback, and so off its network.
  const isConfined = sandbox.enforces && (reach.sealed || hasServices(access));
  const request = {
    ...options,
    isConfined,
    reach: { ...reach, sealed: reach.sealed && isConfined },
  };
  if (!isConfined && !settings.meter) return await connectThrough(null, role, request);
  const proxy = await Proxy.open({ ownLoopback: isConfined && sandbox.ownLoopback });
  return await proxy.orClose(() => connectThrough(proxy, role, request));
}
