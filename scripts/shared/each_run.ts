import { resolve } from "@std/path";
import { refuseIfRunning } from "../../lib/store/move.ts";
import { StoredRun } from "../../lib/store/stored_run.ts";
import { EXIT, FlowbenchError } from "../../lib/system/errors.ts";
import type { Args } from "../../lib/ui/command.ts";
import { note, printResult } from "../../lib/ui/print.ts";

export interface RunOutcome {
  value: object;
  text: string;
  code?: number;
}

/** Does `work` for each RUN argument. One bad run is reported and does not hold up the rest. */
export async function forEachRun(
  args: Args,
  work: (folder: string, typed: string) => RunOutcome | Promise<RunOutcome>,
): Promise<number> {
  const outcomes = [];
  let code: number = EXIT.done;
  for (const typed of args.positionals) {
    try {
      const folder = resolve(typed);
      refuseIfRunning(folder, new StoredRun(folder).meta);
      const outcome = await work(folder, typed);
      outcomes.push({ ...outcome, value: { folder, ...outcome.value } });
      code = Math.max(code, outcome.code ?? EXIT.done);
    } catch (error) {
      if (!(error instanceof FlowbenchError) || error.exitCode === EXIT.interrupted) throw error;
      note(`flowbench: ${error.message}`);
      code = Math.max(code, error.exitCode);
    }
  }
  if (outcomes.length > 0) {
    const runs = outcomes.map(({ value }) => value);
    const lines = outcomes.map(({ text }) => text);
    printResult(args, { runs }, lines.join("\n"));
  }
  return code;
}
