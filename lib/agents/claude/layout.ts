import type { RepoLayout } from "../agent.ts";

/** What the CLI loads from a folder. It reads AGENTS.md where it finds no CLAUDE.md. */
export const INSTRUCTION_FILES = [
  "CLAUDE.md",
  "CLAUDE.local.md",
  "AGENTS.md",
  ".claude/CLAUDE.md",
  ".claude/AGENTS.md",
  ".claude/rules/**",
];

export const LAYOUT: RepoLayout = {
  instructionsFile: "CLAUDE.md",
  instructions: INSTRUCTION_FILES.map((file) => `**/${file}`),
  rivals: ["CLAUDE.md", ".claude/CLAUDE.md", "AGENTS.md"],
  followsImports: true,
  skills: [".claude/skills"],
  commands: [".claude/commands"],
  subagents: [".claude/agents"],
  hooksFile: ".claude/settings.json",
  privateFolders: [".claude/"],
};
