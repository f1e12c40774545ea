// deno-lint-ignore-file no-explicit-any
import { join } from "@std/path";
import { exists, readTextIfAny } from "../../system/files.ts";
import { parseLine } from "../../system/lines.ts";
import { homeFolder } from "../../system/places.ts";
import { lendOnChange, writeLogin } from "../lending.ts";
import type { Vault } from "../vault.ts";

const LOGIN_FILE = "opencode/auth.json";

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

/** By provider. */
export function storedLogins(): Record<string, any> {
  return parseLine(Deno.env.get("OPENCODE_AUTH_CONTENT") || readTextIfAny(loginPath()) || "") ?? {};
}

/**
 * Copies the user's login for one provider to a private home, and returns the function that keeps
 * it current.
 * A refresh token stays behind, since using it would revoke the user's.
 * One that never expires is the login itself.
 */
export function shareLogin(
  provider: string,
  { home, vault }: { home: string; vault: Vault },
): () => void {
  return lendOnChange(() => storedLogins()[provider], (login) => {
    const usable = login.type === "oauth" && login.expires !== 0
      ? { ...login, refresh: "" }
      : login;
    const safe = vault.standIns(usable, ["key", "token", "access", "refresh"]);
    writeLogin(home, `.local/share/${LOGIN_FILE}`, JSON.stringify({ [provider]: safe }));
  });
}
