import { dirname, join } from "@std/path";
import { exists, namesIn } from "../../system/files.ts";
import type { Agent, Distribution, Install } from "../agent.ts";
import { locate, PLATFORM } from "../locate.ts";
import { claudeOnlyParts } from "../pack_files.ts";
import { poInvocation, turnInvocation } from "./command_line.ts";
import { connect } from "./connect.ts";
import { codexDialect } from "./dialect.ts";
import { LAYOUT } from "./layout.ts";
import { findLogin } from "./login.ts";
import { MANAGED } from "./managed.ts";
import { createParser } from "./parser.ts";
import { checkLogin } from "./provider.ts";
import { REPO_SETTINGS } from "./repo_settings.ts";
import { wire } from "./wire.ts";

const TARGET = `${Deno.build.arch}-${
  Deno.build.os === "darwin" ? "apple-darwin" : "unknown-linux-musl"
}`;

export const CODEX: Distribution = {
  program: "codex",
  npm: { "@openai/codex": "0.177.3" },
  binaries: [`@openai/codex-${PLATFORM}/vendor/${TARGET}/bin/codex`],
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
  defaultModel: "gpt-6.1-sol",
  instructionsFile: "AGENTS.md",
  layout: LAYOUT,
  privateFolders: [".agents/", ".codex/"],
  repoSettings: REPO_SETTINGS,
  managed: MANAGED,
  loadsMcp: true,
  dialect: codexDialect,
  unsupportedParts: claudeOnlyParts,
  distribution: CODEX,
  locate: (executable) => locate(CODEX, executable).then(withHelpers),
  findLogin,
  checkLogin,
  wire,
  connect,
  turn: turnInvocation,
  po: poInvocation,
  createParser,
};
