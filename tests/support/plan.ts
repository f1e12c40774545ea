import { join } from "@std/path";
import { writeText } from "../../lib/system/files.ts";
import { command } from "../../scripts/plan.ts";
import { invoke } from "./fake_runs.ts";

export function plan(out: string, matrix: string, flags = {}): ReturnType<typeof invoke> {
  const task = JSON.stringify({
    repo: { folder: "tasks/app" },
    oracle: { command: "true" },
    requirements: [{ id: "R1" }],
  });
  const files = {
    "bench.jsonc": '{ "defaultTask": "F1" }',
    "packs/configs.jsonc": JSON.stringify({
      configs: { bare: {}, sp: {}, spd: {}, both: {}, mp: { packs: ["notes"] } },
    }),
    "packs/notes.jsonc": '{ "source": { "folder": "packs/notes" } }',
    "packs/notes/skills/note/SKILL.md":
      "---\nname: note\ndescription: Takes notes.\n---\nTake notes.\n",
    "tasks/app/README.md": "An app.\n",
    "tasks/F1.jsonc": task,
    "tasks/F1.md": "Do one thing.",
    "tasks/F2.jsonc": task,
    "tasks/F2.md": "Do another.",
    "matrix.txt": matrix,
  };
  const bench = join(out, "bench");
  for (const [path, text] of Object.entries(files)) writeText(join(bench, path), text);
  return invoke(command, { out, bench, ...flags }, join(bench, "matrix.txt"));
}
