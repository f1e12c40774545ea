import { relative } from "@std/path";
import { sumDollars } from "../../accounting/money.ts";
import type { Task } from "../../bench/task.ts";
import type { Campaign } from "../../run/plan/campaign.ts";
import { plainConfig } from "../../run/plan/plain_config.ts";
import { planRun, type RunSpec } from "../../run/plan/plan_run.ts";
import { throwUnlessBudget, type Trials } from "../../campaign/trials.ts";
import { describeChecks } from "../../store/describe.ts";
import type { Score } from "../../store/score.ts";
import { dollars } from "../../system/text.ts";
import type { TaskFinding } from "./check_task.ts";

/** Both the config and the tag of these runs. The tag keeps them out of every verdict. */
export const SOLVE = "solve";

export interface SolveFinding extends TaskFinding {
  task: string;
  /** Null if no run was scored, so that nothing is known. */
  solved: boolean | null;
  /** The requirements that the solution does not meet. */
  missed: string[];
  usd: number | null;
  /** The run's. */
  folder: string | null;
}

/** The worker is told all that it could have learnt by asking. */
function withBriefTold(task: Task): Task {
  const told =
    `The product owner's notes, in which "you" is the product owner:\n\n${task.brief.text}`;
  const milestones = task.milestones.map((milestone) => ({
    ...milestone,
    prompt: `${milestone.prompt}\n\n${told}`,
  }));
  return { ...task, milestones };
}

/** A run of the agent alone on each task. It spends nothing. */
export async function planSolving(tasks: readonly Task[], campaign: Campaign): Promise<RunSpec[]> {
  const config = plainConfig(campaign.bench, SOLVE);
  const specs = [];
  for (const task of tasks) {
    specs.push(await planRun({ ...campaign, tag: SOLVE }, { config, task: withBriefTold(task) }));
  }
  return specs;
}

function findingOf(task: Task, score: Score, folder: string): SolveFinding {
  const usd = sumDollars([score.usd, score.usd_po]);
  const run = { task: task.name, subject: SOLVE, missed: [], usd, folder };
  if (score.status !== "scored") {
    return { ...run, solved: null, result: "failed", text: `${score.status}: ${score.cause}` };
  }
  if (score.passed) {
    const text = score.rehearsal
      ? "rehearsed with the reference, which proves nothing"
      : `passed from the prompt and the brief, for ${dollars(usd)}`;
    return { ...run, solved: true, result: "ok", text };
  }
  const missed = task.milestones.flatMap(({ requirements }) => requirements)
    .filter(({ id }) => score.hidden?.requirements[id] === false);
  const lines = [
    describeChecks(score),
    ...missed.map(({ id, title, tests }) =>
      `  missed ${id} ${title}: ${tests.slice(0, 3).join(", ")}`
    ),
    ...score.caps.map((cap) => `  it was stopped by the cap ${cap}`),
    `  Judge whether the task is unfair or only hard: flowbench show ${relative(".", folder)}`,
  ];
  const ids = missed.map(({ id }) => id);
  return { ...run, solved: false, missed: ids, result: "warning", text: lines.join("\n") };
}

function notTried({ name }: Task): SolveFinding {
  const unknown = { solved: null, missed: [], usd: 0, folder: null };
  const text = "not tried: the budget is spent";
  return { task: name, subject: SOLVE, result: "failed", text, ...unknown };
}

/** What was found is given first, also if the lanes were stopped. */
export async function* solveTasks(
  specs: readonly RunSpec[],
  trials: Trials,
): AsyncGenerator<SolveFinding> {
  const { runs, halted } = await trials.make(specs.map((spec) => ({ spec })));
  for (const [index, run] of runs.entries()) {
    if (run) yield findingOf(specs[index].task, run.score!, run.folder);
  }
  throwUnlessBudget(halted);
  for (const [index, run] of runs.entries()) {
    if (!run) yield notTried(specs[index].task);
  }
}
