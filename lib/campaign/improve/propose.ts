// Where a search's candidates come from: the runs of the open tasks.

import { runsOwnCommand } from "../../agents/locate.ts";
import { quotient } from "../../stats/summary.ts";
import type { Candidate } from "../../store/search.ts";
import { count } from "../../system/collections.ts";
import { FlowbenchError, UsageError } from "../../system/errors.ts";
import { announce } from "../../system/progress.ts";
import { percent, plural } from "../../system/wording.ts";
import { firstCuts } from "../ablate/cuts.ts";
import { DEFAULT_GAP } from "../decide/register.ts";
import { vetted } from "./edits.ts";
import { askProposer } from "./proposer.ts";
import { rounds, runOpen, screenTasks, type Study, SURVEY_RUNS } from "./search.ts";

const EFFORTS = ["low", "medium", "high", "xhigh", "max"];
/** Beside the edits, so many cuts are worth their runs in the screen. */
const MOST_CUTS = 2;

/** The cuts that `ablate` tests. A few runs show which parts fire. */
export async function proposeCuts(study: Study): Promise<Candidate[]> {
  const { campaign, whole, request, split } = study;
  if (study.inventory().parts.length === 0) return [];
  if (study.runs().length < SURVEY_RUNS) {
    const all = split ? screenTasks(split) : request.tasks ?? campaign.bench.taskNames;
    const stride = Math.max(1, Math.floor(all.length / SURVEY_RUNS));
    announce(`First, ${SURVEY_RUNS} runs of ${whole.name} show which of its parts fire.`);
    const places = rounds(all.filter((_, index) => index % stride === 0), { runs: SURVEY_RUNS });
    await runOpen(study, places.map((place) => ({ config: whole.name, ...place })));
  }
  return firstCuts(whole.name, study.inventory());
}

/** None where a flag sets the effort, or where the agent may not heed it. */
function lowerEffort({ campaign, whole, spec }: Study): Candidate[] {
  const { effort } = spec.conditions;
  const lower = effort === null ? "low" : EFFORTS[EFFORTS.indexOf(effort) - 1];
  if (!lower || campaign.typed.effort || runsOwnCommand(spec.worker.agent)) return [];
  return [{ name: `${whole.name}-${lower}-effort`, kind: "effort", without: [], effort: lower }];
}

/** The share of the config's runs on the open tasks that failed, which is the most to be gained. */
export function roomToGain({ runs }: Pick<Study, "runs">): number {
  const scores = runs().map((run) => run.readScore());
  return quotient(count(scores, (score) => !score?.passed), scores.length) ?? 0;
}

/** The candidates that `improve` screens. */
export async function proposeEdits(study: Study): Promise<Candidate[]> {
  const { whole, request: { goal, gap = DEFAULT_GAP } } = study;
  const tasks = screenTasks(study.split!);
  const stored = study.runs().map(({ meta }) => meta.task);
  const missing = rounds(tasks, { runs: Math.max(SURVEY_RUNS, tasks.length) })
    .filter(({ task, rep }) => count(stored, (name) => name === task) < rep);
  if (missing.length > 0) {
    announce(`First, ${plural(missing.length, "run")} of ${whole.name} on the open tasks.`);
    await runOpen(study, missing.map((place) => ({ config: whole.name, ...place })));
  }
  if (study.runs().length === 0) {
    throw new FlowbenchError(
      `no run of ${whole.name} got a score. Mend what they show, and run this again.`,
    );
  }
  const room = roomToGain(study);
  if (goal === "better" && room < gap) {
    throw new UsageError(
      `${whole.name} fails ${percent(room)} of its runs on the open tasks, so no edit could ` +
        `gain ${
          percent(gap)
        }. Leave --goal out to look for a saving, or make harder tasks with \`mine --features\`.`,
    );
  }
  const edits = await vetted(await askProposer(study), study);
  if (goal === "better") return edits;
  return [
    ...edits,
    ...firstCuts(whole.name, study.inventory()).slice(0, MOST_CUTS),
    ...lowerEffort(study),
  ];
}
