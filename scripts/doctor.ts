import { diagnose } from "../lib/diagnostics/diagnose.ts";
import { EXIT } from "../lib/system/errors.ts";
import { interruptSignal } from "../lib/system/interrupt.ts";
import { columns } from "../lib/system/text.ts";
import { type Args, type Command, FLAGS } from "../lib/ui/command.ts";
import { printResult } from "../lib/ui/print.ts";
import { EXECUTABLE_FLAGS, runRequest } from "../lib/ui/run_flags.ts";

export const command: Command = {
  usage: "",
  details: "Says what is missing on this machine, and how to get it. Only --login calls a model.",
  positionals: [0, 0],
  flags: {
    login: { help: "put one short question to your model, through the sandbox and the meter" },
    agent: { value: "NAME", help: "the agent for --login; default: that of your settings" },
    model: { value: "MODEL", help: "the model for --login" },
    bench: FLAGS.bench,
    json: FLAGS.json,
    ...EXECUTABLE_FLAGS,
  },
  async run(args: Args): Promise<number> {
    const checks = await diagnose({
      ...runRequest(args),
      bench: args.values.bench,
      triesLogin: args.switches.login ?? false,
      signal: interruptSignal(),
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
