import { join } from "@std/path";
import { capture } from "../../sandbox/capture.ts";
import { none } from "../../sandbox/none.ts";
import { BlockedError } from "../../system/errors.ts";
import { exists } from "../../system/files.ts";
import { homeFolder } from "../../system/places.ts";
import { shellQuote } from "../../system/text.ts";
import { keepLent, writeLogin } from "../lending.ts";
import type { Vault } from "../vault.ts";
import { managedLogin, userFile, userSettings, userVariables } from "./user_settings.ts";

// An `apiKeyHelper` needs the user's home and their vault, so it runs here, outside the sandbox.
// The CLI gets a helper of ours, which prints the latest key's stand-in from a file.

export const TTL_VARIABLE = "CLAUDE_CODE_API_KEY_HELPER_TTL_MS";

/** As in the CLI. */
const DEFAULT_TTL_MS = 5 * 60_000;
const HELPER_SECONDS = 120;

const KEY_FILE = ".claude/api-key";

/** The helper that the CLI gets. */
export function ourHelper(home: string): string {
  return `cat ${shellQuote(keyPath(home))}`;
}

function keyPath(home: string): string {
  return join(home, KEY_FILE);
}

async function runHelper(command: string): Promise<string> {
  const { env: ofManaged, apiKeyHelper: managed } = managedLogin();
  const env = { ...Deno.env.toObject(), ...userSettings().env, ...ofManaged };
  const { code, stdout, timedOut } = await capture(
    { argv: ["/bin/sh", "-c", command], cwd: homeFolder(), env, stdin: "", sandbox: none },
    { seconds: HELPER_SECONDS },
  );
  const key = stdout.trim();
  if (code === 0 && key !== "") return key;
  // Its text and its output may hold a key, so neither is shown.
  const problem = timedOut
    ? `took over ${HELPER_SECONDS} s`
    : code === 0
    ? "printed no key"
    : `exited with ${code}`;
  const source = managed ? "the managed settings" : userFile("settings.json");
  throw new BlockedError(`the apiKeyHelper in ${source} ${problem}. Run it yourself to see why.`);
}

/** Copies the helper's key to a private home, and returns the function that keeps it current. */
export function shareHelperKey(
  command: string,
  { home, vault }: { home: string; vault: Vault },
): Promise<() => Promise<void>> {
  const ttl = Number(userVariables([TTL_VARIABLE])[TTL_VARIABLE]) || DEFAULT_TTL_MS;
  return keepLent(async () => {
    writeLogin(home, KEY_FILE, vault.standIn(await runHelper(command)));
    return Date.now() + ttl;
  });
}

/**
 * Adds our helper to the arguments' `--settings`, if a key was copied.
 * The CLI takes that flag only once.
 */
export function withKeyHelper(args: readonly string[], home: string): string[] {
  if (!exists(keyPath(home))) return [...args];
  const apiKeyHelper = ourHelper(home);
  const at = args.indexOf("--settings");
  if (at < 0) return [...args, "--settings", JSON.stringify({ apiKeyHelper })];
  return args.with(at + 1, JSON.stringify({ ...JSON.parse(args[at + 1]), apiKeyHelper }));
}
