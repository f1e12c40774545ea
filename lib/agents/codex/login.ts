import { join } from "@std/path";
import { messageOf, UsageError } from "../../system/errors.ts";
import { exists, readTextIfAny, writeJson } from "../../system/files.ts";
import { parseLine } from "../../system/lines.ts";
import { homeFolder } from "../../system/places.ts";
import type { Redactor } from "../../system/secrets.ts";

export interface Provider {
  name?: string;
  base_url?: string;
  env_key?: string;
  env_http_headers?: Record<string, string>;
  http_headers?: Record<string, string>;
  experimental_bearer_token?: string;
  requires_openai_auth?: boolean;
}

function userFile(name: string): string {
  return join(Deno.env.get("CODEX_HOME") || join(homeFolder(), ".codex"), name);
}

/** In the order of their rank. As with Codex itself, a stored login goes before OPENAI_API_KEY. */
export function findLogin(): string | null {
  const stored = exists(userFile("auth.json")) ? userFile("auth.json") : null;
  const set = (name: string): string | null => Deno.env.get(name) ? name : null;
  return set("CODEX_API_KEY") ?? set("CODEX_ACCESS_TOKEN") ?? stored ?? set("OPENAI_API_KEY");
}

/** The provider that the user's own config chooses. Nothing else of that config is used. */
export async function userProvider(): Promise<{ id: string; definition?: Provider } | null> {
  const { parse } = await import("smol-toml");
  const file = userFile("config.toml");
  try {
    const { model_provider: id, model_providers: defined } = parse(readTextIfAny(file) ?? "");
    return typeof id === "string" && id !== "openai"
      ? { id, definition: Object(defined)[id] }
      : null;
  } catch (error) {
    // The rest of the message quotes the file, which may hold a key.
    throw new UsageError(
      `${file} cannot be read (${messageOf(error).split("\n")[0]}). Fix it; it names the provider.`,
    );
  }
}

/**
 * Copies the user's login to a private folder, and returns the function that keeps it current.
 * The refresh token stays behind: it works only once, so a private copy could log the user out.
 */
export function shareLogin(folder: string, redactor: Redactor): () => void {
  let copied: string | null = null;
  return () => {
    const text = readTextIfAny(userFile("auth.json"));
    const login = parseLine(text ?? "");
    if (!login || text === copied) return;
    copied = text;
    const { OPENAI_API_KEY: key, auth_mode, tokens, last_refresh } = login;
    redactor.add(
      [key, tokens?.id_token, tokens?.access_token, tokens?.refresh_token].filter(Boolean),
    );
    const safe = tokens && { ...tokens, refresh_token: "" };
    writeJson(join(folder, "auth.json"), {
      OPENAI_API_KEY: key,
      auth_mode,
      tokens: safe,
      last_refresh,
    });
  };
}
