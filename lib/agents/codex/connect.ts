import { isAbsolute, join } from "@std/path";
import { type Environment, pickVariables } from "../../system/environment.ts";
import { writeText } from "../../system/files.ts";
import { SECRET_NAME } from "../../system/secrets.ts";
import type { Connection, ConnectRequest, Place } from "../agent.ts";
import type { Vault } from "../vault.ts";
import { installGuard } from "../guard.ts";
import { findLogin, shareLogin } from "./login.ts";
import {
  type Provider,
  providerIn,
  reachProvider,
  type Routing,
  routingTo,
  userRouting,
  withoutProfile,
} from "./provider.ts";

/** Each of these reaches the network, or brings in what belongs to the user's account. */
const SWITCHED_OFF = [
  "apps",
  "plugins",
  "remote_plugin",
  "memories",
  "image_generation",
  "api_key_model_discovery",
];

export function codexHome(home: string): string {
  return join(home, ".codex");
}

async function writeConfig(
  place: Place,
  routing: Routing,
  features: Record<string, boolean> = {},
): Promise<void> {
  const { stringify } = await import("smol-toml");
  const config = {
    ...withoutProfile(routing),
    approval_policy: "never",
    web_search: "disabled",
    // A login shell would put the machine's PATH in place of the task's.
    allow_login_shell: false,
    check_for_update_on_startup: false,
    cli_auth_credentials_store: "file",
    analytics: { enabled: false },
    features: {
      ...Object.fromEntries(SWITCHED_OFF.map((name) => [name, false])),
      // An outage must end the turn as one, and not use up the worker's time.
      unbounded_connection_retries: false,
      ...features,
    },
    projects: { [place.work]: { trust_level: "trusted" } },
    hooks: {
      PreToolUse: [{
        matcher: "Bash|apply_patch",
        hooks: [{ type: "command", command: await installGuard(place.home) }],
      }],
    },
  };
  writeText(join(codexHome(place.home), "config.toml"), stringify(config));
}

/** The provider as the CLI is to have it, with the variables that it names. */
function withStandIns(provider: Provider, vault: Vault): { provider: Provider; env: Environment } {
  const variable = (name: string, field?: string): Environment =>
    vault.standIns(pickVariables([name]), [name], { field });
  const named = Object.entries(provider.env_http_headers ?? {})
    .map(([field, name]) => variable(name, field));
  const { http_headers, query_params: query } = provider;
  return {
    provider: {
      ...vault.standIns(provider, ["experimental_bearer_token"]),
      http_headers: http_headers && vault.headers(http_headers),
      query_params: query &&
        vault.standIns(query, Object.keys(query).filter((name) => SECRET_NAME.test(name))),
    },
    env: Object.assign(variable(provider.env_key ?? ""), ...named),
  };
}

/** `codex exec` reads no OPENAI_API_KEY. It signs its requests with CODEX_ACCESS_TOKEN. */
function loginVariable(name: string, { vault, redactor }: ConnectRequest): Environment {
  const value = Deno.env.get(name) as string;
  if (name.endsWith("_API_KEY")) return { CODEX_API_KEY: vault.standIn(value) };
  redactor.add([value]);
  return { [name]: value };
}

export async function connect(request: ConnectRequest): Promise<Connection> {
  const { place, scripted, vault, redactor } = request;
  const own: Environment = { CODEX_HOME: codexHome(place.home) };
  if (scripted !== null) {
    // With the older subagent tools, one scripted reply could not both start a subagent and wait
    // for it.
    await writeConfig(place, routingTo(`${scripted}/v1`), { multi_agent_v2: true });
    return { env: own, paths: [] };
  }
  const routing = await userRouting();
  const lent = await vault.reroute(structuredClone(routing));
  const env = { ...pickVariables(["OPENAI_ORGANIZATION", "OPENAI_PROJECT"]), ...own };
  for (const [id, defined] of Object.entries(lent.model_providers ?? {})) {
    const { provider, env: variables } = withStandIns(defined, vault);
    lent.model_providers![id] = provider;
    Object.assign(env, variables);
  }
  await writeConfig(place, lent);
  const borrower = { user: Deno.env.toObject(), home: place.home, vault, redactor };
  const reach = await reachProvider(routing, borrower);
  const connection = { ...reach, env: { ...reach.env, ...env } };
  const login = providerIn(routing).requires_openai_auth ? findLogin() : null;
  if (login === null) return connection;
  if (!isAbsolute(login)) {
    return { ...connection, env: { ...connection.env, ...loginVariable(login, request) } };
  }
  const share = shareLogin(place.home, vault);
  return { ...connection, refresh: () => Promise.resolve(share()) };
}
