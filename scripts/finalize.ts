import { loadBench } from "../lib/bench/bench.ts";
import { finalizeRun } from "../lib/finalize/recover.ts";
import { earlierScore } from "../lib/finalize/score_run.ts";
import { METRICS } from "../lib/metrics/registry.ts";
import { chooseSandbox } from "../lib/run/plan/bench_sandbox.ts";
import { settingsFor } from "../lib/run/plan/settings.ts";
import { outOf } from "../lib/store/out_folder.ts";
import { describeChange, scoreChanges } from "../lib/store/score_changes.ts";
import { StoredRun } from "../lib/store/stored_run.ts";
import { EXIT } from "../lib/system/errors.ts";
import { interruptSignal } from "../lib/system/interrupt.ts";
import { type Args, type Command, FLAGS } from "../lib/ui/command.ts";
import { SANDBOX_FLAGS, sandboxFlags } from "../lib/ui/run_flags.ts";
import { scoreText } from "../lib/ui/score_view.ts";
import { forEachRun } from "./shared/each_run.ts";

export const command: Command = {
  usage: "RUN…",
  details:
    "Scores stored runs by today's rules and the bench's current oracle, and says what changed. " +
    "It needs only each run's folder, and calls no model.",
  positionals: [1, Infinity],
  flags: {
    mutation: { help: "also measure how many seeded bugs the worker's own tests catch" },
    bench: FLAGS.bench,
    json: FLAGS.json,
    ...SANDBOX_FLAGS,
  },
  async run(args: Args): Promise<number> {
    const bench = await loadBench(args.values.bench, METRICS);
    const { settings } = settingsFor(bench, sandboxFlags(args));
    const signal = interruptSignal();
    return await forEachRun(args, async (folder, typed) => {
      const sandbox = await chooseSandbox(bench, { settings, out: outOf(folder) });
      const run = new StoredRun(folder);
      const earlier = earlierScore(run);
      const score = await finalizeRun(run, {
        bench,
        settings,
        sandbox,
        signal,
        requestedMetrics: args.switches.mutation ? ["mutation"] : [],
      });
      const changes = earlier ? scoreChanges(earlier, score) : [];
      const corrections = changes.map((change) => `  changed: ${describeChange(change)}`);
      return {
        value: { ...score, changes },
        text: [scoreText(typed, score), ...corrections].join("\n"),
        code: score.status === "invalid" ? EXIT.failed : EXIT.done,
      };
    });
  },
};
