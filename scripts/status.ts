import { readPlan } from "../lib/campaign/shard.ts";
import { progressReader } from "../lib/campaign/status.ts";
import { settingsFor } from "../lib/run/plan/settings.ts";
import { latestTag } from "../lib/store/decisions.ts";
import { EXIT, UsageError } from "../lib/system/errors.ts";
import { type Args, type Command, FLAGS, outFolder } from "../lib/ui/command.ts";
import { matrixSummary } from "../lib/ui/lanes_view.ts";
import { printResult } from "../lib/ui/print.ts";

export const command: Command = {
  usage: "",
  details:
    "Shows the lanes, the spend and the time left of the latest matrix in a folder, from any terminal.",
  positionals: [0, 0],
  flags: {
    out: FLAGS.out,
    tag: { ...FLAGS.tag, help: "the matrix that ran with this tag" },
    rehearse: { help: "the rehearsal in <out>/rehearsal/" },
    json: FLAGS.json,
  },
  run(args: Args): Promise<number> {
    const out = outFolder(args);
    const rehearsal = args.switches.rehearse ?? false;
    const { tag } = args.values;
    const plan = readPlan(out, tag === undefined ? tag : latestTag(out, tag)!);
    if (plan === null) {
      throw new UsageError(
        `no matrix has started in ${out}. Give its --out, or --rehearse for a rehearsal.`,
      );
    }
    const { prices } = settingsFor(null).settings;
    const progress = progressReader(out, { plan, prices })();
    printResult(args, { ...progress.status, rehearsal }, matrixSummary(progress, { rehearsal }));
    return Promise.resolve(EXIT.done);
  },
};
