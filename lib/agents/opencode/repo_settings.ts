import { z } from "zod";
import { isObject } from "../../packs/merge_settings.ts";
import { entriesWhere, ifValid, type RepoSettingsFile } from "../settings_file.ts";
import { serversOfRepo } from "./mcp.ts";

/**
 * A repo may add agents.
 * Settings for these would change the model or the permissions of the run itself.
 */
const BUILT_IN_AGENTS = ["build", "plan", "general", "explore", "compaction", "summary", "title"];

const switchOrTable = ifValid(z.union([z.boolean(), z.record(z.string(), z.looseObject({}))]));

/** What is loaded is named, so that a new key of the CLI cannot reach the set-up. */
const loaded = z.object({
  $schema: ifValid(z.string()),
  instructions: ifValid(z.array(z.string())),
  plugin: ifValid(z.array(z.unknown())),
  agent: entriesWhere((name, value) => isObject(value) && !BUILT_IN_AGENTS.includes(name)),
  command: entriesWhere((_name, value) => isObject(value)),
  skills: ifValid(z.looseObject({})),
  formatter: switchOrTable,
  lsp: switchOrTable,
  watcher: ifValid(z.looseObject({})),
});

export const REPO_SETTINGS: RepoSettingsFile[] = ["", ".opencode/"]
  .flatMap((folder) => [`${folder}opencode.json`, `${folder}opencode.jsonc`])
  .map((path) => ({ path, loaded, servers: { key: "mcp", read: serversOfRepo } }));
