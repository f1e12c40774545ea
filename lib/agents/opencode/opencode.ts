import type { Agent, Distribution } from "../agent.ts";
import { locate, PLATFORM } from "../locate.ts";
import { claudeOnlyParts } from "../pack_files.ts";
import { poInvocation, turnInvocation } from "./command_line.ts";
import { connect } from "./connect.ts";
import { opencodeDialect } from "./dialect.ts";
import { LAYOUT } from "./layout.ts";
import { findLogin } from "./login.ts";
import { MANAGED } from "./managed.ts";
import { createParser } from "./parser.ts";
import { checkLogin, splitModel } from "./provider.ts";
import { REPO_SETTINGS } from "./repo_settings.ts";
import { ripgrep } from "./ripgrep.ts";
import { wire } from "./wire.ts";

export const OPENCODE: Distribution = {
  program: "opencode",
  npm: { "opencode-ai": "1.19.5" },
  // The baseline builds run on any x64 processor.
  binaries: ["-baseline", "", "-baseline-musl", "-musl"].map((build) =>
    `opencode-${PLATFORM}${build}/bin/opencode`
  ),
};

const DEFAULT_MODEL = "anthropic/claude-sonnet-5-5";

export const opencode: Agent = {
  name: "opencode",
  defaultModel: DEFAULT_MODEL,
  instructionsFile: "AGENTS.md",
  layout: LAYOUT,
  privateFolders: [".opencode/"],
  repoSettings: REPO_SETTINGS,
  managed: MANAGED,
  loadsMcp: true,
  dialect: opencodeDialect,
  hasPrimaryAgents: true,
  poModelFor: (model) => splitModel(model).provider === "anthropic" ? DEFAULT_MODEL : model,
  checkModel: splitModel,
  // Such a plugin is what the pack's authors made of it for this host.
  unsupportedParts: (pack) => pack.opencodePlugin ? [] : claudeOnlyParts(pack),
  distribution: OPENCODE,
  locate: (executable) => ripgrep().then(() => locate(OPENCODE, executable)),
  findLogin,
  checkLogin,
  wire,
  connect,
  turn: turnInvocation,
  po: poInvocation,
  createParser,
};
