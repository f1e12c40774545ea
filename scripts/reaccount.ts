import { loadBench } from "../lib/bench/bench.ts";
import { settingsFor } from "../lib/run/plan/settings.ts";
import { reaccount } from "../lib/finalize/reaccount.ts";
import { dollars } from "../lib/system/text.ts";
import { type Args, type Command, FLAGS } from "../lib/ui/command.ts";
import { forEachRun } from "./shared/each_run.ts";
import { StoredRun } from "../lib/store/stored_run.ts";

export const command: Command = {
  usage: "RUN…",
  details:
    "Rebuilds turns.jsonl, stages.json and the money in score.json from the saved streams, at the current prices.",
  positionals: [1, Infinity],
  flags: { bench: FLAGS.bench, json: FLAGS.json },
  async run(args: Args): Promise<number> {
    const { prices } = settingsFor(await loadBench(args.values.bench)).settings;
    return await forEachRun(args, async (folder, typed) => {
      const ledger = await reaccount(new StoredRun(folder), prices);
      const usd = `${ledger.usd_is_lower_bound ? "at least " : ""}${dollars(ledger.usd)}`;
      return {
        value: ledger,
        text: `${typed}: ${usd}; ${dollars(ledger.usd_list)} at the prices of ${prices.date}`,
      };
    });
  },
};
