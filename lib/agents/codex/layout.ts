import type { RepoLayout } from "../agent.ts";

export const LAYOUT: RepoLayout = {
  instructions: ["**/AGENTS.md", "**/AGENTS.override.md"],
  rivals: ["AGENTS.override.md", "AGENTS.md"],
  instructionKeys: ["developer_instructions", "project_doc_fallback_filenames"],
  namedInstructions: (settings) => settings.project_doc_fallback_filenames as string[] ?? [],
  skills: [".agents/skills", ".codex/skills"],
  subagents: [".codex/agents"],
};
