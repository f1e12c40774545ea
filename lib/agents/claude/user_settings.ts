import { parse } from "@std/jsonc";
import { join } from "@std/path";
import { type Environment, pickVariables } from "../../system/environment.ts";
import { exists, walk } from "../../system/files.ts";
import { readUserText } from "../../system/user_text.ts";
import { homeFolder } from "../../system/places.ts";
import { MANAGED } from "./managed.ts";

/** All that we take from a settings file of Claude Code's. */
export interface LoginSettings {
  env: Environment;
  apiKeyHelper?: string;
  exportsAwsKeys?: boolean;
  unreadable?: boolean;
}

const NOTHING: LoginSettings = { env: {} };

export function userFile(name: string): string {
  return join(Deno.env.get("CLAUDE_CONFIG_DIR") || join(homeFolder(), ".claude"), name);
}

function readLoginSettings(path: string): LoginSettings {
  if (!exists(path)) return NOTHING;
  try {
    const { env, apiKeyHelper, awsCredentialExport } = Object(
      parse(readUserText(path).trim() || "{}"),
    );
    return {
      env: Object.fromEntries(
        Object.entries(env ?? {}).map(([name, value]) => [name, String(value ?? "")]),
      ),
      apiKeyHelper: typeof apiKeyHelper === "string" ? apiKeyHelper : undefined,
      exportsAwsKeys: Boolean(awsCredentialExport),
    };
  } catch {
    return { ...NOTHING, unreadable: true };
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

export function userSettings(): LoginSettings {
  return readLoginSettings(userFile("settings.json"));
}

/** The variables that match, as the user's own CLI has them: settings go over the shell's. */
export function userVariables(patterns: readonly string[]): Environment {
  return pickVariables(patterns, {
    ...Deno.env.toObject(),
    ...userSettings().env,
    ...managedLogin().env,
  });
}
