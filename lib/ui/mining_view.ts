import type { Miner } from "../authoring/mine/mine.ts";
import { columns } from "../system/text.ts";

const STEP_WIDTH = 60;

/** How far mining is, and what each lane is doing. */
export function miningStatus({ tasksFound, outcomes, steps }: Miner, wanted: number): string {
  const rows = [...steps].map(([name, step]) => [`  ${name}`, step.slice(0, STEP_WIDTH)]);
  const counts = `${tasksFound} of ${wanted} tasks; commits looked at: ${outcomes.length}`;
  return [counts, columns(rows)].filter(Boolean).join("\n");
}
