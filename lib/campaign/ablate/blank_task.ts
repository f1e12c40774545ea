import { join } from "@std/path";
import { buildTask, type Task } from "../../bench/task.ts";
import { taskFileSchema } from "../../bench/task_schema.ts";
import { writeText } from "../../system/files.ts";

/**
 * For a bench that has no task yet: one that is just enough to send a first request.
 * It is written into `folder`, and is never scored.
 */
export function blankTask(folder: string): Task {
  writeText(join(folder, "tasks", "blank.md"), "Say hello.\n");
  writeText(join(folder, "tasks", "app", "README.md"), "An empty project.\n");
  const file = taskFileSchema.parse({
    repo: { folder: "tasks/app" },
    oracle: { command: "false", format: "tap" },
    requirements: [{ id: "R1" }],
  });
  return buildTask("blank", file, folder);
}
