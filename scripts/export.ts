import { runTrajectory } from "../lib/report/atif/trajectory.ts";
import { isBench, loadBench } from "../lib/bench/bench.ts";
import { settingsFor } from "../lib/run/plan/settings.ts";
import { StoredRun } from "../lib/store/stored_run.ts";
import { EXIT, UsageError } from "../lib/system/errors.ts";
import { isFolder, writeJson } from "../lib/system/files.ts";
import { writeStdout } from "../lib/system/stdout.ts";
import { matchName, unknownName } from "../lib/system/suggest.ts";
import { type Args, type Command, FLAGS } from "../lib/ui/command.ts";
import { note } from "../lib/ui/print.ts";

const FORMATS = ["atif"];

export const command: Command = {
  usage: "RUN",
  details: "Writes a run as an ATIF v1.7 trajectory. Each step's `extra` names its stage.",
  positionals: [1, 1],
  flags: {
    format: { value: "NAME", help: "atif, which is the default" },
    output: { value: "FILE", help: "where to write it; default: standard output" },
    bench: {
      ...FLAGS.bench,
      help: "the bench whose prices apply; default: this folder if it is one",
    },
    json: { help: "has no effect: the output is JSON" },
  },
  async run(args: Args): Promise<number> {
    const { format = "atif", output, bench } = args.values;
    if (!matchName(format, FORMATS)) throw new UsageError(unknownName("format", format, FORMATS));
    if (output && isFolder(output)) {
      throw new UsageError(`--output ${output} is a folder. Give a file.`);
    }
    const { settings } = settingsFor(bench || isBench(".") ? await loadBench(bench) : null);
    const trajectory = runTrajectory(new StoredRun(args.positionals[0]), settings.prices);
    if (output === undefined) writeStdout(JSON.stringify(trajectory, null, 2));
    else {
      writeJson(output, trajectory);
      note(`Wrote ${trajectory.steps.length} steps to ${output}.`);
    }
    return EXIT.done;
  },
};
