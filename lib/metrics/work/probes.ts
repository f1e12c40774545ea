import type { Task } from "../../bench/task.ts";
import type { MilestoneScore } from "../../store/score.ts";

/** Whether each requirement and guard passed after a milestone. Superseded ones are absent. */
export type Probes = Readonly<Record<string, boolean>>;

export function guardsOf(milestones: Task["milestones"]): string[] {
  return milestones.flatMap(({ oracle }) => oracle.guards);
}

export function probesByMilestone(task: Task, milestones: readonly MilestoneScore[]): Probes[] {
  return milestones.map(({ milestone, hidden }) => {
    const { broken_guards, requirements } = hidden!;
    const guards = guardsOf(task.milestones.slice(0, milestone));
    const guardResults = guards.map((name) => [name, !broken_guards.includes(name)]);
    return { ...Object.fromEntries(guardResults), ...requirements };
  });
}
