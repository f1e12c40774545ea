import { summarizeStages } from "../lib/accounting/stages.ts";
import { costBasis, type Run } from "../lib/analysis/dataset/dataset.ts";
import { isExcluded, loadRun } from "../lib/analysis/dataset/load_runs.ts";
import { LIST_PRICES } from "../lib/bench/prices.ts";
import { computeLedger } from "../lib/finalize/reaccount.ts";
import { terminalText } from "../lib/report/draw/terminal.ts";
import { twoRunsDiffs, twoRunsTable } from "../lib/report/two_runs.ts";
import { StoredRun } from "../lib/store/stored_run.ts";
import { EXIT, UsageError } from "../lib/system/errors.ts";
import { type Args, type Command, FLAGS } from "../lib/ui/command.ts";
import { printResult } from "../lib/ui/print.ts";
import { activityTable, conversationText, runHeading, stageTable } from "../lib/ui/run_view.ts";
import { REHEARSAL_NOTE, scoreText } from "../lib/ui/score_view.ts";

function showOne(args: Args, folder: string): void {
  const run = new StoredRun(folder);
  const { meta } = run;
  const score = run.readScore();
  const turns = score ? run.readTurns() : computeLedger(run, LIST_PRICES);
  const { stages, activities = [] } = summarizeStages(turns, LIST_PRICES.date);
  const text = [
    runHeading(meta),
    ...meta.retags.map(({ reason }) => `Retagged: ${reason}`),
    conversationText(turns),
    stageTable(stages),
    activityTable(activities),
    score
      ? scoreText(folder, score)
      : `${folder} is not finished${meta.rehearsal ? ", and is a rehearsal" : ""}.`,
  ];
  printResult(args, { meta, score, stages, activities, turns }, text.filter(Boolean).join("\n\n"));
}

function scoredRun(folder: string): Run {
  const { outcome } = loadRun(folder);
  if (!isExcluded(outcome)) return outcome;
  throw new UsageError(
    `${folder} is ${outcome.status}: ${outcome.cause}\nOnly two scored runs are shown together.`,
  );
}

function showTwo(args: Args, [first, second]: string[]): void {
  const runs = [scoredRun(first), scoredRun(second)] as const;
  const stored = runs.map(({ stored }) => {
    const { meta, score, stages } = stored!;
    return { meta, score, stages: stages?.stages ?? [] };
  });
  const text = [terminalText([...twoRunsDiffs(runs), twoRunsTable(runs, costBasis(runs))])];
  if (stored.some(({ meta }) => meta.rehearsal)) text.push(REHEARSAL_NOTE);
  printResult(args, { runs: stored }, text.join("\n\n"));
}

export const command: Command = {
  usage: "RUN [RUN]",
  details:
    "Prints a run's conversation with the PO, its stage table and its failed requirements. " +
    "It may still be running.\nGiven two scored runs, it sets their diffs and results side by side.",
  positionals: [1, 2],
  flags: { json: FLAGS.json },
  run(args: Args): Promise<number> {
    const folders = args.positionals;
    if (folders.length === 1) showOne(args, folders[0]);
    else showTwo(args, folders);
    return Promise.resolve(EXIT.done);
  },
};
