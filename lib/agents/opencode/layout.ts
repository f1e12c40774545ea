import type { RepoLayout } from "../agent.ts";

export const SKILL_FOLDERS = [
  ".claude/skills",
  ".agents/skills",
  ".opencode/skill",
  ".opencode/skills",
];
export const COMMAND_FOLDERS = [".opencode/command", ".opencode/commands"];

const INSTRUCTION_FILES = ["AGENTS.md", "CLAUDE.md", "CONTEXT.md"];

export const LAYOUT: RepoLayout = {
  instructions: INSTRUCTION_FILES.map((file) => `**/${file}`),
  rivals: INSTRUCTION_FILES,
  instructionKeys: ["instructions"],
  namedInstructions: (settings) => settings.instructions as string[] ?? [],
  skills: SKILL_FOLDERS,
  commands: COMMAND_FOLDERS,
  subagents: [".opencode/agent", ".opencode/agents"],
};
