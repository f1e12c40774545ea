import type { RepoLayout } from "../agent.ts";

export const SKILL_FOLDERS = [
  ".claude/skills",
  ".agents/skills",
  ".opencode/skill",
  ".opencode/skills",
];
export const COMMAND_FOLDERS = [".opencode/command", ".opencode/commands"];

export const LAYOUT: RepoLayout = {
  // It takes the first of these that it finds.
  instructions: ["**/AGENTS.md", "**/CLAUDE.md", "**/CONTEXT.md"],
  instructionKeys: ["instructions"],
  namedInstructions: (settings) => settings.instructions as string[] ?? [],
  skills: SKILL_FOLDERS,
  commands: COMMAND_FOLDERS,
  subagents: [".opencode/agent", ".opencode/agents"],
};
