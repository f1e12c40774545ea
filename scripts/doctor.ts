import { diagnose } from "../lib/diagnostics/diagnose.ts";
import { EXIT } from "../lib/system/errors.ts";
import { columns } from "../lib/system/text.ts";
import { type Args, type Command, FLAGS } from "../lib/ui/command.ts";
import { printResult } from "../lib/ui/print.ts";
import { EXECUTABLE_FLAGS, runRequest } from "../lib/ui/run_flags.ts";

export const command: Command = {
  usage: "",
  details:
    "Says what is missing on this machine, and how to get it. It installs nothing and calls no model.",
  positionals: [0, 0],
  flags: { bench: FLAGS.bench, json: FLAGS.json, ...EXECUTABLE_FLAGS },
  async run(args: Args): Promise<number> {
    const checks = await diagnose({
      bench: args.values.bench,
      executables: runRequest(args).executables,
    });
    const ready = checks.every(({ state }) => state !== "missing");
    printResult(
      args,
      { ready, checks },
      columns(checks.map(({ name, state, detail }) => [state, name, detail])),
    );
    return ready ? EXIT.done : EXIT.blocked;
  },
};
