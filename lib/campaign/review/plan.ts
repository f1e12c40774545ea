import type { Run } from "../../analysis/dataset/dataset.ts";
import { pairByTask } from "../../analysis/measures/pairing.ts";
import type { Bench } from "../../bench/bench.ts";
import { distinct } from "../../system/collections.ts";
import { UsageError } from "../../system/errors.ts";
import { changeOf, type Subject, subjectOf, textOf } from "./change.ts";
import type { ScriptedMatch } from "./judge.ts";
import { type PlantedPair, plantedPairs } from "./planted.ts";

/** A word that is valid in code, so that a change still reads as one. */
const STAND_IN = "unnamed";

function namesOf({ stored }: Run): string[] {
  const { arm, config, agent, conditions } = stored!.meta;
  return [arm, config, agent, ...Object.keys(conditions.packs)];
}

function wholeWord(name: string): RegExp {
  const literal = name.replace(/[.*+?^${}()|[\]\\]/g, "\\$&");
  return new RegExp(`(?<![\\p{L}\\d_])${literal}(?![\\p{L}\\d_])`, "giu");
}

/**
 * Gives a function that takes the names of the runs' configs, packs and agents out of a text.
 * A name that the request or the reference uses is the project's own word, and stays.
 */
function nameRemover(runs: readonly Run[], subject: Subject): (text: string) => string {
  const known = `${subject.request}\n${textOf(subject.reference)}`;
  const patterns = distinct(runs.flatMap(namesOf))
    .sort((a, b) => b.length - a.length)
    .map(wholeWord)
    .filter((pattern) => known.search(pattern) === -1);
  return (text) => patterns.reduce((rest, pattern) => rest.replace(pattern, STAND_IN), text);
}

/** `first` is the candidate's change, and `second` the baseline's. */
export interface RunPair extends ScriptedMatch {
  candidate: Run;
  baseline: Run;
}

export interface ReviewPlan {
  baseline: string;
  planted: PlantedPair[];
  pairs: RunPair[];
  tooLarge: number;
}

/** More tasks narrow the interval, and more pairs of one task hardly do. */
const MOST_PAIRS_A_TASK = 3;
/** Of one change, so that a pair fits any judge's context. A cut diff would be judged unfairly. */
const MOST_CHARACTERS = 120_000;
/** Tasks to make flawed copies of. */
const PLANTED_TASKS = 8;

/** Passing runs in rep order. Each task's first pair comes before any task's second. */
function passingPairs(
  runs: readonly Run[],
  baseline: string,
): Omit<RunPair, keyof ScriptedMatch>[] {
  const passing = runs.filter((run) => run.passed).sort((a, b) => a.rep - b.rep);
  const candidates = distinct(passing.map(({ arm }) => arm)).filter((arm) => arm !== baseline);
  const tasks = candidates.flatMap((candidate) => pairByTask(passing, { candidate, baseline }));
  return Array.from({ length: MOST_PAIRS_A_TASK }).flatMap((_, i) =>
    tasks
      .filter((task) => task.candidate[i] && task.baseline[i])
      .map((task) => ({ candidate: task.candidate[i], baseline: task.baseline[i] }))
  );
}

/** The prompt that a run was given is part of what is judged, so it must be the bench's own. */
function requireSamePrompt({ id, task, stored }: Run, bench: Bench): void {
  if (stored!.meta.conditions.prompt === bench.task(task).hashes.prompt) return;
  throw new UsageError(
    `${id} was given another prompt than ${task} has. Give the --bench that it was run on.`,
  );
}

/** All that the judge is to be shown. It spends nothing. */
export async function planReview(
  runs: readonly Run[],
  { bench, baseline }: { bench: Bench; baseline: string },
): Promise<ReviewPlan> {
  const passing = passingPairs(runs, baseline);
  if (passing.length === 0) {
    throw new UsageError(
      `there is nothing to review: on no task did both ${baseline} and another config pass.`,
    );
  }
  const subjects = new Map<string, Subject>();
  const subjectFor = async (task: string): Promise<Subject> => {
    if (!subjects.has(task)) subjects.set(task, await subjectOf(bench.task(task)));
    return subjects.get(task)!;
  };

  const pairs: RunPair[] = [];
  for (const pair of passing) {
    const sides = [pair.candidate, pair.baseline];
    for (const run of sides) requireSamePrompt(run, bench);
    const subject = await subjectFor(pair.baseline.task);
    const withoutNames = nameRemover(sides, subject);
    const [first, second] = sides.map((run) => withoutNames(textOf(changeOf(run, subject))));
    const rehearsed = first.length < second.length ? "first" : "second";
    pairs.push({ ...pair, task: subject.task, request: subject.request, first, second, rehearsed });
  }
  const fitting = pairs.filter(({ first, second }) =>
    Math.max(first.length, second.length) <= MOST_CHARACTERS
  );

  // They come from the bench and not from the runs, so that more runs need no new test.
  const references: Subject[] = [];
  for (const task of bench.taskNames) {
    if (references.length === PLANTED_TASKS) break;
    const subject = await subjectFor(task);
    const { length } = textOf(subject.reference);
    // A flawed copy is up to three times as long.
    if (length > 0 && 3 * length <= MOST_CHARACTERS) references.push(subject);
  }
  const planted = plantedPairs(references);
  return { baseline, planted, pairs: fitting, tooLarge: pairs.length - fitting.length };
}
