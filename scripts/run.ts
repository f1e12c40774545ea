import { basename, relative } from "@std/path";
import { claimRep } from "../lib/run/claim.ts";
import { performRun } from "../lib/run/perform_run.ts";
import { planRun } from "../lib/run/plan/plan_run.ts";
import { UsageError } from "../lib/system/errors.ts";
import { exists } from "../lib/system/files.ts";
import { interruptSignal } from "../lib/system/interrupt.ts";
import { dollars } from "../lib/system/text.ts";
import type { Args, Command } from "../lib/ui/command.ts";
import { note, printResult } from "../lib/ui/print.ts";
import { campaignOf } from "./shared/open_campaign.ts";
import { RUN_FLAGS } from "../lib/ui/run_flags.ts";
import { exitCodeOf, scoreText } from "../lib/ui/score_view.ts";
import { announceDifferences } from "../lib/run/plan/differences.ts";

function repOf(text: string | undefined): number | undefined {
  if (text === undefined) return undefined;
  if (/^0*[1-9]\d{0,8}$/.test(text)) return Number(text);
  throw new UsageError(
    `REP is "${text}". Give a whole number from 1, or leave it out for the next free one.`,
  );
}

export const command: Command = {
  usage: "CONFIG [REP]",
  details:
    "Drives the agent through the task once, and scores the result. REP defaults to the next free one.",
  positionals: [1, 2],
  flags: RUN_FLAGS,
  async run(args: Args): Promise<number> {
    const rep = repOf(args.positionals[1]);
    const campaign = await campaignOf(args);
    const { bench } = campaign;
    const spec = await planRun(campaign, {
      config: bench.config(args.positionals[0]),
      task: bench.task(args.values.task),
    });
    await announceDifferences([spec]);
    using claim = await claimRep(spec, rep);
    let shown = 0;
    const score = await performRun(spec, claim, {
      signal: interruptSignal(),
      report({ stage, turn, usd }): void {
        if (turn <= shown) return;
        shown = turn;
        note(`${basename(claim.folder)}: turn ${turn}, ${stage}, ${dollars(usd)} so far`);
      },
    }).catch((error) => {
      if (exists(claim.folder)) {
        note(
          `What was paid for is kept. To finish: flowbench finalize ${relative(".", claim.folder)}`,
        );
      }
      throw error;
    });
    if (score.status !== "scored" && args.switches.json) note(`${score.status}: ${score.cause}`);
    printResult(
      args,
      { ...score, folder: claim.folder },
      scoreText(relative(".", claim.folder), score),
    );
    return exitCodeOf(score);
  },
};
