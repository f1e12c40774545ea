import { isAbsolute, join } from "@std/path";
import { type Environment, pickVariables } from "../../system/environment.ts";
import { writeText } from "../../system/files.ts";
import { which } from "../../system/places.ts";
import { shellQuote } from "../../system/text.ts";
import type { Connection, ConnectRequest, Place } from "../agent.ts";
import { GUARD, guardPath } from "./guard.ts";
import { findLogin, shareLogin } from "./login.ts";
import {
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
  const command = [which("node") ?? "node", guardPath(place.home)].map(shellQuote);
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
        hooks: [{ type: "command", command: command.join(" ") }],
      }],
    },
  };
  writeText(join(codexHome(place.home), "config.toml"), stringify(config));
  writeText(guardPath(place.home), GUARD);
}

export async function connect({ place, scripted, redactor }: ConnectRequest): Promise<Connection> {
  const own: Environment = { CODEX_HOME: codexHome(place.home) };
  if (scripted !== null) {
    // With the older subagent tools, one scripted reply could not both start a subagent and wait
    // for it.
    await writeConfig(place, routingTo(`${scripted}/v1`), { multi_agent_v2: true });
    return { env: own, paths: [] };
  }
  const routing = await userRouting();
  await writeConfig(place, routing);
  const reach = await reachProvider(routing, {
    user: Deno.env.toObject(),
    home: place.home,
    redactor,
  });
  const { env_key: key, env_http_headers: named, ...definition } = providerIn(routing);
  const forProvider = pickVariables([key ?? "", ...Object.values(named ?? {})]);
  const written = [
    definition.experimental_bearer_token ?? "",
    ...Object.values(definition.http_headers ?? {}),
  ];
  redactor.add([
    ...Object.values(forProvider),
    ...written.map((value) => value.replace(/^Bearer\s+/i, "")),
  ]);
  const env = {
    ...reach.env,
    ...forProvider,
    ...pickVariables(["OPENAI_ORGANIZATION", "OPENAI_PROJECT"]),
    ...own,
  };
  const login = definition.requires_openai_auth ? findLogin() : null;
  if (login !== null && isAbsolute(login)) {
    const share = shareLogin(place.home, redactor);
    return { ...reach, env, refresh: () => Promise.resolve(share()) };
  }
  // `codex exec` reads no OPENAI_API_KEY.
  const variable = login && { [login.replace("OPENAI", "CODEX")]: Deno.env.get(login) as string };
  return { ...reach, env: { ...env, ...variable } };
}
