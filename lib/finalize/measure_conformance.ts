import { join } from "@std/path";
import { agentNamed } from "../agents/registry.ts";
import type { Config } from "../bench/config.ts";
import type { Task } from "../bench/task.ts";
import type { Observation } from "../metrics/conformance/check.ts";
import { judgeRules } from "../metrics/conformance/judge_rules.ts";
import { type Step, stepsOf } from "../metrics/conformance/timeline.ts";
import { ARTIFACTS } from "./work/bundle.ts";
import { readEvidence } from "../runs/evidence.ts";
import type { TurnRecord } from "../runs/ledger.ts";
import type { Meta } from "../runs/meta.ts";
import type { Conformance, DriverRecord } from "../runs/score.ts";
import { walk } from "../system/files.ts";
import { gitList } from "../system/git.ts";
import type { Submission } from "../workspace/solutions.ts";

export interface JudgedRun {
  folder: string;
  meta: Meta;
  driver: DriverRecord;
  turns: readonly TurnRecord[];
  task: Task;
  submission: Submission;
}

/** The driver names the caps of the whole run; a milestone was spared if the PO took its last stage for done. */
function cutShort(
  { driver, turns }: JudgedRun,
  milestone: number,
  lastStage: string | undefined,
): string | null {
  const caps = driver.caps.filter((cap) => cap !== "max_steps");
  const last = turns.findLast((turn) => turn.milestone === milestone);
  const finished = last?.po?.kind === "done" && last.stage === lastStage;
  return caps.length === 0 || finished ? null : `the run was cut short by ${caps.join(" and ")}`;
}

/** By the rules that the config has now: like the oracle, they belong to the score and not to the conditions. */
export async function measureConformance(
  run: JudgedRun,
  { conformance, flow }: Config,
): Promise<Conformance[]> {
  if (!conformance) return [];
  const { folder, meta, driver, turns, task, submission: { gitDir, base, snapshots } } = run;
  const agent = agentNamed(meta.agent);
  const rules = {
    stageRules: meta.stage_rules,
    workPath: meta.work_path,
    testCommand: task.testCommand,
  };
  const steps = snapshots.map((): Step[] => []);
  const shown = new Set<string>();
  for (const turn of readEvidence(folder, meta, { ...agent, whole: true })) {
    steps[turn.milestone - 1].push(...stepsOf(turn, rules));
    for (const event of turn.events) if (event.type === "tool") shown.add(event.kind);
  }
  const blindTo = agent.blindTo?.filter((kind) => !shown.has(kind)) ?? [];
  const lastStage = flow.findLast(({ name }) => !driver.skipped_stages.includes(name))?.name;
  const ignoredFiles = walk(join(folder, ARTIFACTS));
  const observed: Observation[] = [];
  for (const [index, snapshot] of snapshots.entries()) {
    const range = [snapshots[index - 1] ?? base, snapshot];
    const changed = await gitList(gitDir, [
      "diff",
      "--name-only",
      "--no-renames",
      "--diff-filter=d",
      "-z",
      ...range,
    ]);
    const unreadable = turns.some((turn) =>
      turn.milestone === index + 1 && turn.unreadable_lines > 0
    );
    observed.push({
      steps: steps[index],
      files: [...changed, ...ignoredFiles],
      cutShort: cutShort(run, index + 1, lastStage),
      damaged: unreadable ? "part of the stream could not be read" : null,
      blindTo,
    });
  }
  return judgeRules(conformance, observed);
}
