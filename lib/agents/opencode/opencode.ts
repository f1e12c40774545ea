import { z } from "zod";
import { isObject } from "../../packs/merge_settings.ts";
import type { Agent, Distribution } from "../agent.ts";
import { PLATFORM } from "../locate.ts";
import { claudeOnlyParts } from "../pack_files.ts";
import { entriesWhere, ifValid, type RepoSettingsFile } from "../settings_file.ts";
import { poInvocation, turnInvocation } from "./command_line.ts";
import { connect } from "./connect.ts";
import { opencodeDialect } from "./dialect.ts";
import { LAYOUT } from "./layout.ts";
import { findLogin } from "./login.ts";
import { MANAGED } from "./managed.ts";
import { serversOfRepo } from "./mcp.ts";
import { createParser } from "./parser.ts";
import { checkLogin, splitModel } from "./provider.ts";
import { ripgrep } from "./catalogue.ts";
import { wire } from "./wire.ts";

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

const REPO_SETTINGS: RepoSettingsFile[] = ["", ".opencode/"]
  .flatMap((folder) => [`${folder}opencode.json`, `${folder}opencode.jsonc`])
  .map((path) => ({ path, loaded, servers: { key: "mcp", read: serversOfRepo } }));

export const OPENCODE: Distribution = {
  program: "opencode",
  npm: { "opencode-ai": "1.19.5" },
  // The baseline builds run on any x64 processor.
  binaries: ["-baseline", "", "-baseline-musl", "-musl"].map((build) =>
    `opencode-${PLATFORM}${build}/bin/opencode`
  ),
  complete: (install) => ripgrep().then(() => install),
};

const DEFAULT_MODEL = "anthropic/claude-sonnet-5-5";

export const opencode: Agent = {
  name: "opencode",
  title: "OpenCode",
  defaultModel: DEFAULT_MODEL,
  layout: { ...LAYOUT, settings: REPO_SETTINGS },
  managed: MANAGED,
  honours: ["mcp", "primaryAgent"],
  dialect: opencodeDialect,
  poModelFor: (model) => splitModel(model).provider === "anthropic" ? DEFAULT_MODEL : model,
  modelBehind: (model) => splitModel(model) && model,
  // Such a plugin is what the pack's authors made of it for this host.
  unsupportedParts: (pack) => pack.opencodePlugin ? [] : claudeOnlyParts(pack),
  distribution: OPENCODE,
  findLogin,
  checkLogin,
  wire,
  connect,
  turn: turnInvocation,
  po: poInvocation,
  createParser,
};
