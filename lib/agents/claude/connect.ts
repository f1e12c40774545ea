import { join } from "@std/path";
import { NETWORK_VARIABLES } from "../../sandbox/environment.ts";
import { type Environment, pickVariables } from "../../system/environment.ts";
import { makeFolder } from "../../system/files.ts";
import { secretsIn } from "../../system/secrets.ts";
import type { Connection, ConnectRequest } from "../agent.ts";
import type { Vault } from "../vault.ts";
import { ourHelper, shareHelperKey, TTL_VARIABLE } from "./key_helper.ts";
import { CREDENTIAL_VARIABLES, credentialsIn, shareLogin } from "./login.ts";
import { isOn, lendCloud, PROVIDER_SWITCHES, SKIP_SWITCHES } from "./providers.ts";
import { managedLogin, userSettings, userVariables } from "./user_settings.ts";

const PASSED_ON = [
  ...CREDENTIAL_VARIABLES,
  ...NETWORK_VARIABLES,
  "ANTHROPIC_*",
  ...PROVIDER_SWITCHES,
  ...SKIP_SWITCHES,
  "CLAUDE_CODE_CERT_STORE",
  "CLAUDE_CODE_CLIENT_*",
  "CLAUDE_CODE_DISABLE_EXPERIMENTAL_BETAS",
  "CLAUDE_CODE_MAX_RETRIES",
  "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC",
];

/** The variables that requests carry as they are. */
const KEY_VARIABLES = [
  "ANTHROPIC_API_KEY",
  "ANTHROPIC_AUTH_TOKEN",
  "ANTHROPIC_AWS_API_KEY",
  "ANTHROPIC_FOUNDRY_API_KEY",
  "ANTHROPIC_FOUNDRY_AUTH_TOKEN",
  "CLAUDE_CODE_OAUTH_TOKEN",
];

/** Reading the copied key costs nothing, so the CLI may look for a new one often. */
const KEY_FILE_TTL_MS = "5000";

export function configFolder(home: string): string {
  return join(home, ".claude");
}

/** The CLI reads an administrator's address by itself, so that cannot be rerouted. */
async function canBeMetered(env: Environment, vault: Vault): Promise<boolean> {
  const managed = managedLogin().env.ANTHROPIC_BASE_URL ?? "";
  return !env.CLAUDE_CODE_CLIENT_CERT && await vault.reroute(managed) === managed;
}

/** The user's variables for the CLI. Other keys, such as one for the admin API, stay behind. */
async function passedVariables({ vault, redactor }: ConnectRequest): Promise<Environment> {
  const { ANTHROPIC_CUSTOM_HEADERS: headers, ...all } = userVariables(PASSED_ON);
  if (!await canBeMetered(all, vault)) vault.leaveUnmetered();
  const others = Object.entries(all).filter(([name]) => !/^ANTHROPIC_.*KEY$/.test(name));
  const env = Object.fromEntries(others.filter(([name]) => !KEY_VARIABLES.includes(name)));
  redactor.add(secretsIn(env));
  if (headers) env.ANTHROPIC_CUSTOM_HEADERS = vault.headerLines(headers);
  return { ...env, ...vault.standIns(pickVariables(KEY_VARIABLES, all), KEY_VARIABLES) };
}

export async function connect(request: ConnectRequest): Promise<Connection> {
  const { home, tmp } = request.place;
  const own: Environment = {
    CLAUDE_CONFIG_DIR: makeFolder(configFolder(home)),
    CLAUDE_CODE_TMPDIR: tmp,
    CLAUDE_CODE_DISABLE_AUTO_MEMORY: "1",
    DISABLE_AUTOUPDATER: "1",
  };
  // The CLI hands these to the worker by itself, and only the model's own get stand-ins.
  request.redactor.add(secretsIn(managedLogin().env));
  if (request.scripted !== null) {
    const offline = {
      ANTHROPIC_API_KEY: "rehearsal-dummy-key",
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    };
    return { env: { ...own, ...offline, ANTHROPIC_BASE_URL: request.scripted }, paths: [] };
  }
  const { vault, redactor } = request;
  const env = await passedVariables(request);
  const cloud = await lendCloud({ user: userVariables(["*"]), home, vault, redactor });
  // A cloud has no use for the user's own account, unless a gateway stands in front of it.
  if (cloud && !SKIP_SWITCHES.some((name) => isOn(env[name]))) {
    const { ANTHROPIC_API_KEY: _key, CLAUDE_CODE_OAUTH_TOKEN: _token, ...rest } = env;
    return { ...cloud, env: { ...rest, ...cloud.env, ...own } };
  }
  const connection = {
    paths: [],
    endpoints: [env.ANTHROPIC_BASE_URL ?? "https://api.anthropic.com"],
    ...cloud,
    env: { ...env, ...cloud?.env, ...own },
  };
  const apiKeyHelper = managedLogin().apiKeyHelper ?? userSettings().apiKeyHelper;
  if (apiKeyHelper) {
    const refresh = await shareHelperKey(apiKeyHelper, { home, vault });
    const env = { ...connection.env, [TTL_VARIABLE]: KEY_FILE_TTL_MS };
    return { ...connection, env, refresh, managed: { apiKeyHelper: ourHelper(home) } };
  }
  return credentialsIn(env).length > 0
    ? connection
    : { ...connection, refresh: shareLogin(request) };
}
