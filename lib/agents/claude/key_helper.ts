import { join } from "@std/path";
import { capture } from "../../sandbox/capture.ts";
import { none } from "../../sandbox/none.ts";
import { BlockedError } from "../../system/errors.ts";
import { draftPath, exists } from "../../system/files.ts";
import { homeFolder } from "../../system/places.ts";
import type { Redactor } from "../../system/secrets.ts";
import { shellQuote } from "../../system/text.ts";
import { userFile, userSettings, userVariables } from "./user_settings.ts";

// The user's `apiKeyHelper` needs their home and their vault, so it runs here, outside the sandbox.
// The CLI gets a helper of ours, which prints the latest key from a file.

export const TTL_VARIABLE = "CLAUDE_CODE_API_KEY_HELPER_TTL_MS";

/** As in the CLI. */
const DEFAULT_TTL_MS = 5 * 60_000;
const HELPER_SECONDS = 120;

function keyPath(home: string): string {
  return join(home, ".claude", "api-key");
}

async function runHelper(command: string): Promise<string> {
  const env = { ...Deno.env.toObject(), ...userSettings().env };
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
  throw new BlockedError(
    `the apiKeyHelper in ${userFile("settings.json")} ${problem}. Run it yourself to see why.`,
  );
}

/** Copies the helper's key to a private home, and returns the function that keeps it current. */
export async function shareHelperKey(
  command: string,
  { home, redactor }: { home: string; redactor: Redactor },
): Promise<() => Promise<void>> {
  const ttl = Number(userVariables([TTL_VARIABLE])[TTL_VARIABLE]) || DEFAULT_TTL_MS;
  let copiedAt = 0;
  const copyKey = async (): Promise<void> => {
    const key = await runHelper(command);
    redactor.add([key]);
    const draft = draftPath(keyPath(home));
    Deno.writeTextFileSync(draft, key, { createNew: true, mode: 0o600 });
    Deno.renameSync(draft, keyPath(home));
    copiedAt = Date.now();
  };
  await copyKey();
  return async () => {
    // A paid run goes on with the last key, which may well still hold.
    // If not, the provider says so.
    if (Date.now() - copiedAt >= ttl) await copyKey().catch(() => {});
  };
}

/**
 * Adds our helper to the arguments' `--settings`, if a key was copied.
 * The CLI takes that flag only once.
 */
export function withKeyHelper(args: readonly string[], home: string): string[] {
  if (!exists(keyPath(home))) return [...args];
  const apiKeyHelper = `cat ${shellQuote(keyPath(home))}`;
  const at = args.indexOf("--settings");
  if (at < 0) return [...args, "--settings", JSON.stringify({ apiKeyHelper })];
  return args.with(at + 1, JSON.stringify({ ...JSON.parse(args[at + 1]), apiKeyHelper }));
}
