import { userInfo } from "node:os";
import { join } from "@std/path";
import { capture } from "../../sandbox/capture.ts";
import { basicEnvironment, NETWORK_VARIABLES } from "../../sandbox/environment.ts";
import { none } from "../../sandbox/none.ts";
import { type Environment, pickVariables } from "../../system/environment.ts";
import { exists, readTextIfAny } from "../../system/files.ts";
import { sha256 } from "../../system/hash.ts";
import { parseLine } from "../../system/lines.ts";
import { withLock } from "../../system/lock.ts";
import { cachePath, homeFolder, tempFolder } from "../../system/places.ts";
import { runTool } from "../../system/shell.ts";
import type { ConnectRequest } from "../agent.ts";
import { writeLogin } from "../lending.ts";
import { CLOUD_SWITCHES, isOn } from "./providers.ts";
import { managedLogin, userFile, userSettings, userVariables } from "./user_settings.ts";

export const CREDENTIAL_VARIABLES = [
  "ANTHROPIC_API_KEY",
  "ANTHROPIC_AUTH_TOKEN",
  "CLAUDE_CODE_OAUTH_TOKEN",
  "ANTHROPIC_FEDERATION_RULE_ID",
  ...CLOUD_SWITCHES,
];

const CREDENTIALS = ".credentials.json";

/** The CLI renews a token in its last five minutes. */
const RENEW_WITHIN_MS = 4 * 60_000;

interface OauthLogin {
  accessToken: string;
  refreshToken?: string | null;
  expiresAt?: number | null;
}

function readState(): { primaryApiKey?: string; oauthAccount?: unknown } {
  return parseLine(
    readTextIfAny(join(Deno.env.get("CLAUDE_CONFIG_DIR") || homeFolder(), ".claude.json")) ?? "",
  ) ?? {};
}

/** The variables that are a login. */
export function credentialsIn(env: Environment): string[] {
  return CREDENTIAL_VARIABLES.filter((name) => isOn(env[name]));
}

export function findLogin(): string | null {
  const { env, apiKeyHelper } = userSettings();
  const [variable] = credentialsIn(userVariables(CREDENTIAL_VARIABLES));
  const managed = managedLogin();
  if (managed.apiKeyHelper || managed.env[variable]) return "the managed settings";
  if (variable) return env[variable] ? `${variable} in ${userFile("settings.json")}` : variable;
  if (apiKeyHelper) return `apiKeyHelper in ${userFile("settings.json")}`;
  if (exists(userFile(CREDENTIALS))) return userFile(CREDENTIALS);
  const { primaryApiKey, oauthAccount } = readState();
  return primaryApiKey || oauthAccount ? "the CLI's own login" : null;
}

/** The arguments of macOS's `security` that print the CLI's entry in the keychain. */
export function keychainQuery({ CLAUDE_CONFIG_DIR: folder, USER }: Environment): string[] {
  const service = `Claude Code-credentials${folder ? `-${sha256(folder).slice(0, 8)}` : ""}`;
  return ["find-generic-password", "-a", USER || userInfo().username, "-w", "-s", service];
}

interface Credentials {
  claudeAiOauth?: OauthLogin;
  enterpriseGateway?: unknown;
}

/** As for the CLI, the keychain goes first: a file beside it may hold an old login. */
export async function storedCredentials(): Promise<Credentials | undefined> {
  const inKeychain = Deno.build.os === "darwin"
    ? (await runTool(["/usr/bin/security", ...keychainQuery(Deno.env.toObject())])).stdout
    : "";
  return parseLine(inKeychain) ?? parseLine(readTextIfAny(userFile(CREDENTIALS)) ?? "");
}

async function readLogin(): Promise<OauthLogin | undefined> {
  return (await storedCredentials())?.claudeAiOauth;
}

/**
 * Has the user's own CLI renew the login, in the user's own home and under its own lock.
 * It does so before any model call; that call goes to a local server that refuses it, so it costs
 * nothing.
 */
async function renewLogin(executable: string): Promise<void> {
  using scratch = tempFolder();
  const stop = new AbortController();
  const port = await new Promise<number>((resolve) => {
    const onListen = (address: { port: number }): void => resolve(address.port);
    Deno.serve(
      { hostname: "127.0.0.1", port: 0, signal: stop.signal, onListen },
      () => new Response("", { status: 400 }),
    );
  });
  const env = {
    ...basicEnvironment({ home: homeFolder(), tmp: scratch.path }),
    ...userVariables(NETWORK_VARIABLES),
    ...pickVariables(["CLAUDE_CONFIG_DIR", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC"]),
    ANTHROPIC_BASE_URL: `http://127.0.0.1:${port}`,
    NO_PROXY: "127.0.0.1",
    DISABLE_AUTOUPDATER: "1",
  };
  const argv = [
    executable,
    "-p",
    "--tools",
    "",
    "--setting-sources",
    "",
    "--strict-mcp-config",
    "--no-session-persistence",
  ];
  await capture({ argv, cwd: scratch.path, env, stdin: "ok", sandbox: none }, { seconds: 120 })
    .finally(() => stop.abort());
}

function isDue(login: OauthLogin | undefined): boolean {
  return Boolean(
    login?.refreshToken && login.expiresAt && login.expiresAt - Date.now() < RENEW_WITHIN_MS,
  );
}

/**
 * Copies the user's login to a private config folder, and returns the function that keeps it
 * current.
 * The refresh token stays behind: using one revokes it, so a private copy could log the user out.
 */
export function shareLogin({ install, place, vault }: ConnectRequest): () => Promise<void> {
  const write = (name: string, value: object): string =>
    writeLogin(place.home, `.claude/${name}`, JSON.stringify(value));
  const { primaryApiKey, oauthAccount } = vault.standIns(readState(), ["primaryApiKey"]);
  if (primaryApiKey || oauthAccount) {
    write(".claude.json", { primaryApiKey, oauthAccount });
  }
  let copied: string | undefined;
  return async () => {
    if (isDue(await readLogin())) {
      await withLock(
        cachePath("login.lock"),
        async () => isDue(await readLogin()) && await renewLogin(install.executable),
      );
    }
    const login = await readLogin();
    if (!login || login.accessToken === copied) return;
    const accessToken = vault.standIn(login.accessToken);
    write(CREDENTIALS, { claudeAiOauth: { ...login, accessToken, refreshToken: null } });
    copied = login.accessToken;
  };
}
