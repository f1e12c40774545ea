import { join } from "@std/path";
import { exists, readTextIfAny } from "../../system/files.ts";
import { parseLine } from "../../system/lines.ts";
import { homeFolder } from "../../system/places.ts";
import { lendOnChange, writeLogin } from "../lending.ts";
import type { Vault } from "../vault.ts";

export function userFile(name: string): string {
  return join(Deno.env.get("CODEX_HOME") || join(homeFolder(), ".codex"), name);
}

/** In the order of their rank. As with Codex itself, a stored login goes before OPENAI_API_KEY. */
export function findLogin(): string | null {
  const stored = exists(userFile("auth.json")) ? userFile("auth.json") : null;
  const set = (name: string): string | null => Deno.env.get(name) ? name : null;
  return set("CODEX_API_KEY") ?? set("CODEX_ACCESS_TOKEN") ?? stored ?? set("OPENAI_API_KEY");
}

/**
 * Copies the user's login to a private home, and returns the function that keeps it current.
 * The refresh token stays behind: it works only once, so a private copy could log the user out.
 */
export function shareLogin(home: string, vault: Vault): () => void {
  return lendOnChange(() => parseLine(readTextIfAny(userFile("auth.json")) ?? ""), (login) => {
    const { OPENAI_API_KEY: key, auth_mode, tokens, last_refresh } = vault
      .standIns(login, ["OPENAI_API_KEY"]);
    const safe = tokens &&
      { ...vault.standIns(tokens, ["id_token", "access_token"]), refresh_token: "" };
    const lent = { OPENAI_API_KEY: key, auth_mode, tokens: safe, last_refresh };
    writeLogin(home, ".codex/auth.json", JSON.stringify(lent));
  });
}
