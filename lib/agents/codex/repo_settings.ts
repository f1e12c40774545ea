import { z } from "zod";
import { isObject } from "../../packs/merge_settings.ts";
import { entriesWhere, ifValid, type RepoSettingsFile } from "../settings_file.ts";
import { serversOfRepo } from "./mcp.ts";

/** What is loaded is named, so that a new key of the CLI cannot reach the set-up. */
const loaded = z.object({
  developer_instructions: ifValid(z.string()),
  project_doc_max_bytes: ifValid(z.int().min(0)),
  project_doc_fallback_filenames: ifValid(z.array(z.string())),
  // Its roles are tables, and its hooks lists. The other keys there switch subagents or hooks off.
  agents: entriesWhere((_name, value) => isObject(value)),
  hooks: entriesWhere((_event, value) => Array.isArray(value)),
});

export const REPO_SETTINGS: RepoSettingsFile[] = [
  { path: ".codex/config.toml", loaded, servers: { key: "mcp_servers", read: serversOfRepo } },
  { path: ".codex/rules" },
];
