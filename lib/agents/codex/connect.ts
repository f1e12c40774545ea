import { isAbsolute, join } from "@std/path";
import { type Environment, pickVariables } from "../../system/environment.ts";
import { writeText } from "../../system/files.ts";
import { which } from "../../system/places.ts";
import { shellQuote } from "../../system/text.ts";
import type { Connection, ConnectRequest, Place } from "../agent.ts";
import { GUARD, guardPath } from "./guard.ts";
import { findLogin, type Provider, shareLogin, userProvider } from "./login.ts";

/** Each of these reaches the network, or brings in what belongs to the user's account. */
const SWITCHED_OFF = [
  "apps",
  "plugins",
  "remote_plugin",
  "memories",
  "image_generation",
  "api_key_model_discovery",
];

/** For a key, and for a ChatGPT plan. */
const OPENAI_HOSTS = ["api.openai.com", "chatgpt.com"];

export function codexHome(home: string): string {
  return join(home, ".codex");
}

async function writeConfig(
  place: Place,
  provider: { id: string; definition?: Provider } | null,
  features: Record<string, boolean> = {},
): Promise<void> {
  const { stringify } = await import("smol-toml");
  const command = [which("node") ?? "node", guardPath(place.home)].map(shellQuote);
  const config = {
    ...provider && { model_provider: provider.id },
    ...provider?.definition && { model_providers: { [provider.id]: provider.definition } },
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

function endpoint(url: string, more: Provider): { id: string; definition: Provider } {
  return { id: "endpoint", definition: { name: "endpoint", base_url: url, ...more } };
}

export async function connect({ place, scripted, redactor }: ConnectRequest): Promise<Connection> {
  const own: Environment = { CODEX_HOME: codexHome(place.home) };
  if (scripted !== null) {
    // With the older subagent tools, one scripted reply could not both start a subagent and wait
    // for it.
    await writeConfig(place, endpoint(`${scripted}/v1`, {}), { multi_agent_v2: true });
    return { env: own, paths: [] };
  }
  const url = Deno.env.get("OPENAI_BASE_URL");
  const provider = url ? endpoint(url, { requires_openai_auth: true }) : await userProvider();
  await writeConfig(place, provider);
  const { env_key: key, env_http_headers: named, ...definition } = provider?.definition ?? {};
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
    ...forProvider,
    ...pickVariables(["OPENAI_ORGANIZATION", "OPENAI_PROJECT"]),
    ...own,
  };
  const endpoints = definition.base_url ? [String(definition.base_url)] : OPENAI_HOSTS;
  const login = provider && !definition.requires_openai_auth ? null : findLogin();
  if (login !== null && isAbsolute(login)) {
    const share = shareLogin(own.CODEX_HOME, redactor);
    return { env, paths: [], endpoints, refresh: () => Promise.resolve(share()) };
  }
  // `codex exec` reads no OPENAI_API_KEY.
  const variable = login && { [login.replace("OPENAI", "CODEX")]: Deno.env.get(login) as string };
  return { env: { ...env, ...variable }, paths: [], endpoints };
}
