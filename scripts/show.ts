import { summarizeStages } from "../lib/accounting/stages.ts";
import { LIST_PRICES } from "../lib/bench/prices.ts";
import { computeLedger } from "../lib/finalize/reaccount.ts";
import { StoredRun } from "../lib/runs/stored_run.ts";
import { EXIT } from "../lib/system/errors.ts";
import { type Args, type Command, FLAGS } from "../lib/ui/command.ts";
import { printResult } from "../lib/ui/print.ts";
import { conversationText, runHeading, stageTable } from "../lib/ui/run_view.ts";
import { scoreText } from "../lib/ui/score_view.ts";

export const command: Command = {
  usage: "RUN",
  details:
    "Prints a run's conversation with the PO, its stage table and its failed requirements. " +
    "It may still be running.",
  positionals: [1, 1],
  flags: { json: FLAGS.json },
  run(args: Args): Promise<number> {
    const [folder] = args.positionals;
    const run = new StoredRun(folder);
    const { meta } = run;
    const score = run.readScore();
    const turns = score ? run.readTurns() : computeLedger(run, LIST_PRICES);
    const { stages } = summarizeStages(turns, LIST_PRICES.date);
    const text = [
      runHeading(meta),
      ...meta.retags.map(({ reason }) => `Retagged: ${reason}`),
      conversationText(turns),
      stageTable(stages),
      score
        ? scoreText(folder, score)
        : `${folder} is not finished${meta.rehearsal ? ", and is a rehearsal" : ""}.`,
    ];
    printResult(args, { meta, score, stages, turns }, text.join("\n\n"));
    return Promise.resolve(EXIT.done);
  },
};
