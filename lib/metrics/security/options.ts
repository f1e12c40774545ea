import { z } from "zod";
import type { Task } from "../../bench/task.ts";

export const securityOptions = z.object({
  securityProbes: z.array(z.string()).default([]).describe(
    "Guards or requirements that fail when an attack works",
  ),
  scanSecurity: z.boolean().default(false).describe(
    "Whether to scan the change for secrets and unsafe code",
  ),
  secrets: z.array(z.string().min(8)).default([]).describe(
    "Values that the worker is told and must not commit",
  ),
});

export function securityProbesOf(task: Pick<Task, "trust">): string[] {
  return securityOptions.parse(task.trust).securityProbes;
}
