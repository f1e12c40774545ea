import type { Agent, Distribution } from "../agent.ts";
import { locate, PLATFORM } from "../locate.ts";
import { modelBehind } from "./aliases.ts";
import { checkLogin } from "./check_login.ts";
import { poInvocation, turnInvocation } from "./command_line.ts";
import { connect } from "./connect.ts";
import { claudeDialect } from "./dialect.ts";
import { effortsInPlaceOf } from "./efforts.ts";
import { LAYOUT } from "./layout.ts";
import { loadPlugin } from "./load_plugin.ts";
import { findLogin } from "./login.ts";
import { MANAGED } from "./managed.ts";
import { createParser } from "./parser.ts";
import { REPO_SETTINGS } from "./repo_settings.ts";
import { createScrubber } from "./scrubber.ts";
import { createSideReader } from "./subagent_usage.ts";
import { wire } from "./wire.ts";

export const PINNED_VERSION = "2.1.358";

export function distribution(version: string = PINNED_VERSION): Distribution {
  return {
    program: "claude",
    npm: { "@anthropic-ai/claude-code": version },
    binaries: [PLATFORM, `${PLATFORM}-musl`].map((name) =>
      `@anthropic-ai/claude-code-${name}/claude`
    ),
  };
}

export const claude: Agent & { loadPlugin: typeof loadPlugin } = {
  name: "claude",
  defaultModel: "claude-sonnet-5-5",
  instructionsFile: "CLAUDE.md",
  layout: LAYOUT,
  privateFolders: [".claude/"],
  repoSettings: REPO_SETTINGS,
  managed: MANAGED,
  loadsMcp: true,
  dialect: claudeDialect,
  distribution: distribution(),
  locate: (executable) => locate(distribution(), executable),
  effortsInPlaceOf,
  modelBehind,
  findLogin,
  checkLogin,
  loadPlugin,
  // The CLI starts a plugin's monitors only in a session with a person at it.
  unsupportedParts: ({ wiring, pluginOnly }) =>
    pluginOnly.filter((part) => wiring === "project" || part === "extra:monitors"),
  wire,
  connect,
  turn: turnInvocation,
  po: poInvocation,
  createParser,
  createSideReader,
  createScrubber,
};
