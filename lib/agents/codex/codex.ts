import { dirname, join } from "@std/path";
import { z } from "zod";
import { isObject } from "../../packs/merge_settings.ts";
import { exists, namesIn } from "../../system/files.ts";
import type { Agent, Distribution, Install, RepoLayout } from "../agent.ts";
import { PLATFORM } from "../locate.ts";
import { entriesWhere, ifValid, type RepoSettingsFile } from "../settings_file.ts";
import { poInvocation, turnInvocation } from "./command_line.ts";
import { connect } from "./connect.ts";
import { codexDialect } from "./dialect.ts";
import { findLogin } from "./login.ts";
import { MANAGED } from "./managed.ts";
import { serversOfRepo } from "./mcp.ts";
import { createParser } from "./parser.ts";
import { checkLogin } from "./provider.ts";
import { wire } from "./wire.ts";

/** What is loaded is named, so that a new key of the CLI cannot reach the set-up. */
const loaded = z.object({
  developer_instructions: ifValid(z.string()),
  project_doc_max_bytes: ifValid(z.int().min(0)),
  project_doc_fallback_filenames: ifValid(z.array(z.string())),
  // Its roles are tables, and its hooks lists. The other keys there switch subagents or hooks off.
  agents: entriesWhere((_name, value) => isObject(value)),
  hooks: entriesWhere((_event, value) => Array.isArray(value)),
});

const REPO_SETTINGS: RepoSettingsFile[] = [
  { path: ".codex/config.toml", loaded, servers: { key: "mcp_servers", read: serversOfRepo } },
  { path: ".codex/rules" },
];

const LAYOUT: RepoLayout = {
  instructionsFile: "AGENTS.md",
  instructions: ["**/AGENTS.md", "**/AGENTS.override.md"],
  rivals: ["AGENTS.override.md", "AGENTS.md"],
  instructionKeys: ["developer_instructions", "project_doc_fallback_filenames"],
  namedInstructions: (settings) => settings.project_doc_fallback_filenames as string[] ?? [],
  skills: [".agents/skills", ".codex/skills"],
  subagents: [".codex/agents"],
  settings: REPO_SETTINGS,
  privateFolders: [".agents/", ".codex/"],
};

const TARGET = `${Deno.build.arch}-${
  Deno.build.os === "darwin" ? "apple-darwin" : "unknown-linux-musl"
}`;

export const CODEX: Distribution = {
  program: "codex",
  npm: { "@openai/codex": "0.177.3" },
  binaries: [`@openai/codex-${PLATFORM}/vendor/${TARGET}/bin/codex`],
  complete: withHelpers,
};

/** Codex runs its models' scripts in a second program, which lies beside it or in its package. */
function withHelpers(install: Install): Install {
  const folder = dirname(install.executable);
  const helpers = exists(join(folder, "..", "codex-package.json"))
    ? [dirname(folder)]
    : namesIn(folder).filter((name) => name.startsWith("codex-")).map((name) => join(folder, name));
  return { ...install, paths: [...install.paths, ...helpers], tiedToFolder: true };
}

export const codex: Agent = {
  name: "codex",
  title: "Codex",
  defaultModel: "gpt-6.1-sol",
  layout: LAYOUT,
  managed: MANAGED,
  honours: ["mcp"],
  dialect: codexDialect,
  distribution: CODEX,
  findLogin,
  checkLogin,
  wire,
  connect,
  turn: turnInvocation,
  po: poInvocation,
  createParser,
};
