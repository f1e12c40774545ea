import { campaignsOf } from "../lib/analysis/dataset/load_campaign.ts";
import { loadAllRuns } from "../lib/analysis/dataset/load_runs.ts";
import { decisionHistory } from "../lib/analysis/history.ts";
import { terminalText } from "../lib/report/draw/terminal.ts";
import { historyTable } from "../lib/report/sections/history.ts";
import { allTerms, seriesOf } from "../lib/store/decisions.ts";
import { EXIT } from "../lib/system/errors.ts";
import { type Args, type Command, FLAGS, outFolder } from "../lib/ui/command.ts";
import { printResult } from "../lib/ui/print.ts";
import { REHEARSAL_NOTE } from "../lib/ui/score_view.ts";

export const command: Command = {
  usage: "",
  details:
    "Lists the decisions in a folder, oldest first, each with its number and its verdict.\n" +
    "`analyze --decision N` writes the report of one, which draws them all over time.",
  positionals: [0, 0],
  flags: {
    out: FLAGS.out,
    tag: { ...FLAGS.tag, help: "only the decisions that were made under this tag" },
    rehearse: { help: "those of the rehearsal in <out>/rehearsal/" },
    json: FLAGS.json,
  },
  run(args: Args): Promise<number> {
    const out = outFolder(args);
    const { tag } = args.values;
    const terms = tag === undefined ? allTerms(out) : seriesOf(allTerms(out), tag);
    const campaigns = campaignsOf(terms, {
      loaded: loadAllRuns(out),
      rehearsal: args.switches.rehearse,
    });
    const decisions = decisionHistory(campaigns);
    const rehearsal = args.switches.rehearse ?? campaigns.some((dataset) => dataset.rehearsal);
    const text = decisions.length > 0
      ? [terminalText([historyTable(decisions, "names")]), ...rehearsal ? [REHEARSAL_NOTE] : []]
      : [`${out} holds no decision yet. Give the --out of one, or --rehearse for a rehearsal's.`];
    printResult(args, { decisions, rehearsal }, text.join("\n"));
    return Promise.resolve(EXIT.done);
  },
};
