import { agentNamed } from "../../agents/registry.ts";
import type { Config } from "../../bench/config.ts";
import type { TurnRecord } from "../../store/ledger.ts";
import type { DriverRecord } from "../../store/score.ts";
import type { StoredRun } from "../../store/stored_run.ts";
import { walk } from "../../system/files.ts";
import { changesBetween } from "../../system/git/diff.ts";
import type { MeasuredRun } from "../context.ts";
import { fullEvidence } from "../work/evidence.ts";
import type { Work } from "../work/work.ts";
import type { Observation } from "./check.ts";
import { stepsOf, type WorkerStep } from "./timeline.ts";

/** The steps of each milestone, and the kinds of step that the agent's stream may leave out. */
export function readSteps(
  stored: StoredRun,
  testCommand: string | undefined,
): { steps: WorkerStep[][]; blindTo: string[] } {
  const { meta } = stored;
  const rules = { stageRules: meta.stage_rules, workPath: meta.work_path, testCommand };
  const steps = stored.milestones.map((): WorkerStep[] => []);
  const seenKinds = new Set<string>();
  for (const turn of fullEvidence(stored)) {
    steps[turn.milestone - 1].push(...stepsOf(turn, rules));
    for (const event of turn.events) {
      if (event.type === "tool") seenKinds.add(event.kind);
    }
  }
  const mayBeMissing = agentNamed(meta.agent).blindTo ?? [];
  return { steps, blindTo: mayBeMissing.filter((kind) => !seenKinds.has(kind)) };
}

/**
 * Why a milestone was stopped early, if it was. The driver records caps for the whole run, so a
 * milestone counts as complete if the PO took its last stage for done.
 */
function whyCutShort(
  turns: readonly TurnRecord[],
  driver: DriverRecord,
  flow: Config["flow"],
): string | null {
  const caps = driver.caps.filter((cap) => cap !== "max_steps");
  const lastStage = flow.findLast(({ name }) => !driver.skipped_stages.includes(name));
  const lastTurn = turns.at(-1);
  const finished = lastTurn?.po?.kind === "done" && lastTurn.stage === lastStage?.name;
  return caps.length === 0 || finished ? null : `the run was cut short by ${caps.join(" and ")}`;
}

async function addedOrChanged({ repo, base, snapshots }: Work, index: number): Promise<string[]> {
  const changes = await changesBetween(repo, [snapshots[index - 1] ?? base, snapshots[index]]);
  return changes.filter(({ mode }) => mode !== null).map(({ path }) => path);
}

export async function observeMilestones(
  run: MeasuredRun,
  { work, flow, testCommand }: { work: Work; flow: Config["flow"]; testCommand?: string },
): Promise<Observation[]> {
  const { steps, blindTo } = readSteps(run.stored, testCommand);
  const driver = run.stored.readDriver()!;
  const ignoredFiles = walk(run.stored.paths.artifacts);
  const observed: Observation[] = [];
  for (const index of work.snapshots.keys()) {
    const turns = run.turns.filter(({ milestone }) => milestone === index + 1);
    const isDamaged = turns.some((turn) => turn.unreadable_lines > 0);
    observed.push({
      steps: steps[index],
      files: [...await addedOrChanged(work, index), ...ignoredFiles],
      cutShort: whyCutShort(turns, driver, flow),
      damaged: isDamaged ? "part of the stream could not be read" : null,
      blindTo,
    });
  }
  return observed;
}
