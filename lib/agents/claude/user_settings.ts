import { parse } from "@std/jsonc";
import { join } from "@std/path";
import { type Environment, pickVariables } from "../../system/environment.ts";
import { exists, walk } from "../../system/files.ts";
import { readUserText } from "../../system/user_text.ts";
import { homeFolder } from "../../system/places.ts";
import { announce } from "../../system/progress.ts";
import { MANAGED } from "./managed.ts";

/** All that we take from a settings file of Claude Code's. */
export interface LoginSettings {
  env: Environment;
  apiKeyHelper?: string;
}

const NOTHING: LoginSettings = { env: {} };
const warned = new Set<string>();

export function userFile(name: string): string {
  return join(Deno.env.get("CLAUDE_CONFIG_DIR") || join(homeFolder(), ".claude"), name);
}

/** As with the CLI, a file that cannot be read counts as empty. */
function readLoginSettings(path: string): LoginSettings {
  if (!exists(path)) return NOTHING;
  try {
    const { env, apiKeyHelper } = Object(parse(readUserText(path).trim() || "{}"));
    return {
      env: Object.fromEntries(
        Object.entries(env ?? {}).map(([name, value]) => [name, String(value ?? "")]),
      ),
      apiKeyHelper: typeof apiKeyHelper === "string" ? apiKeyHelper : undefined,
    };
  } catch {
    // The parser's own message would quote the file, which may hold a key.
    if (!warned.has(path)) {
      announce(`warning: ${path} cannot be read as JSON, so no login is taken from it. Fix it.`);
    }
    warned.add(path);
    return NOTHING;
  }
}

/** The login that an administrator set. The CLI reads it by itself, over all else. */
export function managedLogin(): LoginSettings {
  const layers = MANAGED.folders.flatMap((folder) =>
    walk(folder).filter((name) => name.endsWith(".json") && MANAGED.files.test(name))
      // The main file comes before the folder of additions.
      .sort((a, b) => Number(a.includes("/")) - Number(b.includes("/")))
      .map((name) => readLoginSettings(join(folder, name)))
  );
  return {
    env: Object.assign({}, ...layers.map((layer) => layer.env)),
    apiKeyHelper: layers.findLast((layer) => layer.apiKeyHelper)?.apiKeyHelper,
  };
}

/**
 * The user's settings, unless the shell names another endpoint: their login is not for that one.
 */
export function userSettings(): LoginSettings {
  const settings = readLoginSettings(userFile("settings.json"));
  const [theirs, typed] = [settings.env.ANTHROPIC_BASE_URL, Deno.env.get("ANTHROPIC_BASE_URL")];
  return theirs && typed && theirs.replace(/\/$/, "") !== typed.replace(/\/$/, "")
    ? NOTHING
    : settings;
}

/** The variables that match, as the user's own CLI has them: settings go over the shell's. */
export function userVariables(patterns: readonly string[]): Environment {
  return pickVariables(patterns, {
    ...Deno.env.toObject(),
    ...userSettings().env,
    ...managedLogin().env,
  });
}
