import { join } from "@std/path";
import { exists, makeFolder, writeJson } from "../../system/files.ts";
import type { RepoLayout } from "../agent.ts";

/** observer.mjs reads these two. */
export const JOURNAL_VARIABLE = "FLOWBENCH_JOURNAL";
export const STEPS_VARIABLE = "FLOWBENCH_TURN_STEPS";

export function observerPath(home: string): string {
  return join(home, ".flowbench", "observer.js");
}

/**
 * At each start OpenCode tries to install its plugin library in every config folder whose lock file
 * lacks it.
 */
export function skipPluginLibrary(folder: string): void {
  if (exists(join(folder, "package.json"))) return;
  makeFolder(join(folder, "node_modules"));
  writeJson(join(folder, "package-lock.json"), {
    packages: { "": { dependencies: { "@opencode-ai/plugin": "*" } } },
  });
}

export const SKILL_FOLDERS = [
  ".claude/skills",
  ".agents/skills",
  ".opencode/skill",
  ".opencode/skills",
];
export const COMMAND_FOLDERS = [".opencode/command", ".opencode/commands"];

const INSTRUCTION_FILES = ["AGENTS.md", "CLAUDE.md", "CONTEXT.md"];

export const LAYOUT: RepoLayout = {
  instructionsFile: "AGENTS.md",
  instructions: INSTRUCTION_FILES.map((file) => `**/${file}`),
  rivals: INSTRUCTION_FILES,
  instructionKeys: ["instructions"],
  namedInstructions: (settings) => settings.instructions as string[] ?? [],
  skills: SKILL_FOLDERS,
  commands: COMMAND_FOLDERS,
  subagents: [".opencode/agent", ".opencode/agents"],
  privateFolders: [".opencode/"],
};
