import { act } from "./scripted_model.ts";
import { SOLVE, tinyBench } from "./tiny_bench.ts";

/** A host loads a subfolder's instructions when the worker reads a file there. */
export const READ_AND_SOLVE = [act({ do: "read", path: "src/greet.mjs" }), SOLVE];

/** A bench whose repo has instructions in every place that any host loads them from. */
export function instructedBench(): string {
  return tinyBench({
    "tasks/app/CLAUDE.md": "MARK-CLAUDE\n\n@docs/style.md\n",
    "tasks/app/docs/style.md": "MARK-IMPORTED\n",
    "tasks/app/AGENTS.md": "MARK-AGENTS\n\n## Old\nMARK-SECTION\n",
    "tasks/app/CONTEXT.md": "MARK-CONTEXT\n",
    "tasks/app/TEAM.md": "MARK-NAMED\n",
    "tasks/app/src/CLAUDE.md": "MARK-BELOW\n",
    "tasks/app/src/AGENTS.md": "MARK-BELOW\n",
    "tasks/app/.claude/rules/team.md": "MARK-RULE\n",
    "tasks/app/opencode.json": { instructions: ["TEAM.md"] },
    "tasks/app/.codex/config.toml":
      'developer_instructions = "MARK-SETTING"\nproject_doc_fallback_filenames = ["TEAM.md"]\n',
    "packs/new.md": "MARK-NEW\n",
    "packs/configs.jsonc": {
      configs: {
        bare: {},
        shorter: { without: ["section:Old"] },
        replaced: { instructions: { replace: "packs/new.md" } },
        none: { instructions: false },
      },
    },
  });
}
