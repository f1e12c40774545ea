import { relative } from "@std/path";
import { checkTag } from "../lib/run/plan/campaign.ts";
import { retag } from "../lib/store/move.ts";
import { UsageError } from "../lib/system/errors.ts";
import { type Args, type Command, FLAGS } from "../lib/ui/command.ts";
import { forEachRun } from "./shared/each_run.ts";

export const command: Command = {
  usage: "RUN… --tag TAG --reason TEXT",
  details:
    "Takes runs out of the analysis and frees their reps. Their evidence and spend stay, and so does the reason.",
  positionals: [1, Infinity],
  flags: {
    tag: { value: "TAG", help: "the new tag" },
    untag: { help: "in place of --tag: bring the runs back into the analysis" },
    reason: { value: "TEXT", help: "why; stored in each run's meta.json" },
    json: FLAGS.json,
  },
  async run(args: Args): Promise<number> {
    const { tag = null, reason } = args.values;
    if ((tag === null) === !args.switches.untag) {
      throw new UsageError("give either --tag TAG or --untag.");
    }
    if (!reason?.trim()) {
      throw new UsageError('give a --reason, such as --reason "the PO approved too early".');
    }
    checkTag(tag);
    return await forEachRun(args, async (folder, typed) => {
      const moved = await retag(folder, { tag, reason });
      return {
        value: { from: folder, folder: moved, tag },
        text: `${typed} is now ${relative(".", moved)}`,
      };
    });
  },
};
