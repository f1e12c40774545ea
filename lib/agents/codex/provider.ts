// The keys and the built-in providers are those of Codex 0.177.3.
import { messageOf, UsageError } from "../../system/errors.ts";
import { exists } from "../../system/files.ts";
import { readUserText } from "../../system/user_text.ts";
import { mergeSettings } from "../../packs/merge_settings.ts";
import { lendAws } from "../clouds/aws.ts";
import type { Borrower, CloudLogin } from "../clouds/cloud.ts";
import { lendGoogle } from "../clouds/google.ts";
import { cannotLend } from "../lending.ts";
import { readManagedSettings } from "../managed_settings.ts";
import { userFile } from "./login.ts";
import { MANAGED } from "./managed.ts";

export interface Provider {
  name?: string;
  base_url?: string;
  env_key?: string;
  env_http_headers?: Record<string, string>;
  http_headers?: Record<string, string>;
  query_params?: Record<string, string>;
  experimental_bearer_token?: string;
  requires_openai_auth?: boolean;
  aws?: { profile?: string; region?: string };
  /** These two get a token by a program, or by a login of their own. */
  auth?: unknown;
  gateway_oauth?: unknown;
}

/** The keys of Codex's config that say where its requests go, and under which account. */
export interface Routing {
  model_provider?: string;
  model_providers?: Record<string, Provider>;
  openai_base_url?: string;
  chatgpt_base_url?: string;
  forced_login_method?: string;
  forced_chatgpt_workspace_id?: unknown;
}

type UserConfig = Routing & { profile?: string; cli_auth_credentials_store?: string };

/** For a key, and for a ChatGPT plan. */
const OPENAI_HOSTS = ["api.openai.com", "chatgpt.com", "gov.chatgpt.com"];
const ON_THIS_MACHINE: Record<string, string> = {
  ollama: "localhost:11434",
  lmstudio: "localhost:1234",
};
const BEDROCK = ["amazon-bedrock", "amazon-bedrock-runtime"];
const BUILT_IN = ["openai", "gcp", ...BEDROCK, ...Object.keys(ON_THIS_MACHINE)];

/** The user's config, over the machine's. */
async function readUserConfig(): Promise<UserConfig> {
  const { parse } = await import("smol-toml");
  const file = userFile("config.toml");
  const text = exists(file) ? readUserText(file) : "";
  const managed = await readManagedSettings(MANAGED);
  try {
    return mergeSettings(managed?.settings ?? {}, parse(text));
  } catch (error) {
    // The rest of the message quotes the file, which may hold a key.
    throw new UsageError(
      `${file} cannot be read (${messageOf(error).split("\n")[0]}). Fix it; it names the provider.`,
    );
  }
}

export function providerIn({ model_provider: id = "openai", model_providers }: Routing): Provider {
  return { requires_openai_auth: id === "openai", ...model_providers?.[id] };
}

export function routingTo(url: string, more: Provider = {}): Routing {
  const endpoint = { name: "endpoint", base_url: url, ...more };
  return { model_provider: "endpoint", model_providers: { endpoint } };
}

/** Nothing else of the user's config is used. Where it names no address, OPENAI_BASE_URL may. */
export async function userRouting(): Promise<Routing> {
  const config = await readUserConfig();
  const { model_provider: id = "openai", openai_base_url, chatgpt_base_url } = config;
  const { forced_login_method, forced_chatgpt_workspace_id } = config;
  const account = { chatgpt_base_url, forced_login_method, forced_chatgpt_workspace_id };
  const url = Deno.env.get("OPENAI_BASE_URL");
  if (url && id === "openai" && !openai_base_url) {
    return { ...account, ...routingTo(url, { requires_openai_auth: true }) };
  }
  const defined = config.model_providers?.[id];
  return {
    ...account,
    model_provider: id,
    model_providers: defined && { [id]: defined },
    openai_base_url,
  };
}

export async function checkLogin(): Promise<void> {
  const config = await readUserConfig();
  const { model_provider: id = "openai", cli_auth_credentials_store: store = "file" } = config;
  const provider = providerIn(config);
  const refuse = (key: string, wayOut: string): never => {
    throw cannotLend(`${key} in ${userFile("config.toml")}`, wayOut);
  };
  if (config.profile) refuse("profile", "Put that profile's keys at the top of the file.");
  if (!BUILT_IN.includes(id) && !provider.base_url) {
    refuse(`model_provider = "${id}"`, `Give [model_providers.${id}] a base_url.`);
  }
  for (const key of ["auth", "gateway_oauth"] as const) {
    if (provider[key]) refuse(`model_providers.${id}.${key}`, "Give the token by env_key.");
  }
  const hasKey = Deno.env.get("CODEX_API_KEY") || Deno.env.get("CODEX_ACCESS_TOKEN");
  const isInKeyring = store === "keyring" || store === "auto" && !exists(userFile("auth.json"));
  if (provider.requires_openai_auth && isInKeyring && !hasKey) {
    refuse("cli_auth_credentials_store", 'Set CODEX_API_KEY, or log in with the store "file".');
  }
}

/** Where the provider is, with the login of its cloud if it has one. */
export async function reachProvider(routing: Routing, borrower: Borrower): Promise<CloudLogin> {
  const { model_provider: id = "openai", openai_base_url, chatgpt_base_url } = routing;
  const { base_url, aws } = providerIn(routing);
  const own = id === "openai" ? openai_base_url : base_url;
  const named = [own, chatgpt_base_url].flatMap((url) => url ?? []);
  const profile = { AWS_PROFILE: aws?.profile, AWS_REGION: aws?.region };
  const user = { ...borrower.user, ...JSON.parse(JSON.stringify(profile)) };
  const cloud = BEDROCK.includes(id) || aws
    ? await lendAws({ ...borrower, user })
    : id === "gcp" && lendGoogle(borrower);
  if (cloud) return { ...cloud, endpoints: [...cloud.endpoints, ...named] };
  const usual = id === "openai" ? OPENAI_HOSTS : [ON_THIS_MACHINE[id]];
  return { env: {}, paths: [], endpoints: own ? named : [...usual, ...named] };
}

/** For the run's config. The AWS profile that it is lent is the default one. */
export function withoutProfile(routing: Routing): Routing {
  return JSON.parse(JSON.stringify(routing, (key, value) => key === "profile" ? undefined : value));
}
