// deno-lint-ignore-file no-explicit-any
import { parse } from "@std/jsonc";
import { dirname, join, resolve } from "@std/path";
import { type Environment, pickVariables } from "../../system/environment.ts";
import { messageOf, UsageError } from "../../system/errors.ts";
import { exists, readTextIfAny, writeJson } from "../../system/files.ts";
import { parseLine } from "../../system/lines.ts";
import { homeFolder } from "../../system/places.ts";
import type { Redactor } from "../../system/secrets.ts";

const LOGIN_FILE = "opencode/auth.json";

/** Any other provider's variables start with its name. */
const PROVIDER_VARIABLES: Record<string, string[]> = {
  "amazon-bedrock": ["AWS_*"],
  "google": ["GOOGLE_API_KEY", "GOOGLE_GENERATIVE_AI_API_KEY", "GEMINI_API_KEY"],
  "google-vertex": ["GOOGLE_*"],
  "opencode": ["OPENCODE_API_KEY"],
};

const USUAL_KEYS = ["ANTHROPIC", "OPENAI", "OPENROUTER", "GEMINI", "OPENCODE"].map((name) =>
  `${name}_API_KEY`
);

function loginPath(): string {
  return join(Deno.env.get("XDG_DATA_HOME") || join(homeFolder(), ".local/share"), LOGIN_FILE);
}

export function findLogin(): string | null {
  return USUAL_KEYS.find((name) => Deno.env.get(name)) ??
    (exists(loginPath()) ? loginPath() : null);
}

/** The sandbox would not show the file behind a `{file:…}`. */
function withFilesRead(definition: unknown, folder: string): unknown {
  const read = (_match: string, path: string): string =>
    Deno.readTextFileSync(resolve(folder, path.replace(/^~(?=\/)/, homeFolder()))).trim();
  const fill = (_key: string, value: unknown): unknown =>
    typeof value === "string" ? value.replace(/\{file:([^}]+)\}/g, read) : value;
  return JSON.parse(JSON.stringify(definition), fill);
}

/** How the user's own config defines the provider. Nothing else of that config is used. */
export function userProvider(provider: string): any {
  const folder = join(Deno.env.get("XDG_CONFIG_HOME") || join(homeFolder(), ".config"), "opencode");
  const files = [
    Deno.env.get("OPENCODE_CONFIG"),
    join(folder, "opencode.jsonc"),
    join(folder, "opencode.json"),
  ];
  for (const file of files.filter((file): file is string => !!file && exists(file))) {
    try {
      const defined = Object(parse(Deno.readTextFileSync(file).trim() || "{}")).provider
        ?.[provider];
      if (defined) return withFilesRead(defined, dirname(file));
    } catch (error) {
      throw new UsageError(
        `${file} cannot be read (${messageOf(error)}). Fix it; it may define ${provider}.`,
      );
    }
  }
  return {};
}

/** The provider's own variables, and those that its definition names. */
export function providerVariables(provider: string, definition: unknown): Environment {
  const named = [...JSON.stringify(definition).matchAll(/\{env:(\w+)\}/g)].map(([, name]) => name);
  const usual = PROVIDER_VARIABLES[provider] ??
    [`${provider.toUpperCase().replaceAll("-", "_")}_*`];
  return pickVariables([...usual, ...named, ...Object(definition).env ?? []]);
}

/**
 * Copies the user's login for one provider to a private home, and returns the function that keeps
 * it current.
 * A refresh token stays behind, since using it would revoke the user's.
 * One that never expires is the login itself.
 */
export function shareLogin(
  provider: string,
  { home, redactor }: { home: string; redactor: Redactor },
): () => void {
  let copied: string | undefined;
  return () => {
    const login = parseLine(readTextIfAny(loginPath()) ?? "")?.[provider];
    if (!login || JSON.stringify(login) === copied) return;
    copied = JSON.stringify(login);
    redactor.add([login.key, login.token, login.access, login.refresh].filter(Boolean));
    const safe = login.type === "oauth" && login.expires !== 0 ? { ...login, refresh: "" } : login;
    writeJson(join(home, ".local/share", LOGIN_FILE), { [provider]: safe });
  };
}
