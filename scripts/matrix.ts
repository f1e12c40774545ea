import { resolve } from "@std/path";
import { changedInputs, inputsOfMatrix } from "../lib/analysis/frozen_inputs.ts";
import { loadLookGate } from "../lib/analysis/fixed/look_gate.ts";
import { reachWarnings } from "../lib/analysis/forecast/best_case.ts";
import { fairEntries } from "../lib/campaign/fair_tasks.ts";
import { loadRegistration } from "../lib/store/registration.ts";
import { readMatrix } from "../lib/bench/matrix_file.ts";
import { holdVersions } from "../lib/campaign/hold_version.ts";
import { entryOf, type Job, planJobs } from "../lib/campaign/jobs.ts";
import { type Schedule, waitingOnlyIf } from "../lib/campaign/schedule.ts";
import { parseShard } from "../lib/campaign/shard.ts";
import { requireSlurm } from "../lib/campaign/slurm/job_array.ts";
import type { Campaign } from "../lib/run/plan/campaign.ts";
import { UsageError } from "../lib/system/errors.ts";
import type { Args, Command } from "../lib/ui/command.ts";
import { followMatrix } from "./shared/follow_matrix.ts";
import { note, printResult } from "../lib/ui/print.ts";
import { campaignOf } from "./shared/open_campaign.ts";
import { CAMPAIGN_FLAGS, runElement, submit } from "./shared/lanes.ts";
import { RUN_FLAGS } from "../lib/ui/run_flags.ts";

/** The schedule that follows the registered looks. */
function scheduleWithLooks(args: Args, campaign: Campaign, jobs: readonly Job[]): Schedule {
  const gate = loadLookGate(resolve(args.values.out ?? "."), campaign);
  return { jobs, admit: (job) => gate(entryOf(job)) };
}

export const command: Command = {
  usage: "[FILE]",
  details:
    `Runs each line of FILE (default: matrix.txt here, else the bench's), which is CONFIG REP [TASK].
REP may be a range such as 1-3, and # starts a comment. Run it again to resume: no finished run is repeated.`,
  positionals: [0, 1],
  flags: {
    ...CAMPAIGN_FLAGS,
    shard: {
      value: "I/N",
      help: "take the Ith of N shares of the runs and of the budget; `merge` joins them",
    },
    ...RUN_FLAGS,
  },
  async run(args: Args): Promise<number> {
    if (args.values.element) {
      return await runElement(args, (campaign, job) => scheduleWithLooks(args, campaign, [job]));
    }
    const shard = args.values.shard === undefined ? undefined : parseShard(args.values.shard);
    if (shard && args.switches.slurm) {
      throw new UsageError("--slurm spreads the runs itself. Leave --shard out.");
    }
    if (args.switches.slurm) requireSlurm();
    const opened = await campaignOf(args);
    const lines = readMatrix(args.positionals[0], opened.bench, { task: args.values.task });
    const campaign = holdVersions(opened, lines.map(({ config }) => config));
    const entries = await fairEntries(campaign, lines);
    const registration = loadRegistration(resolve(args.values.out ?? "."));
    const jobs = await planJobs(campaign, entries);
    for (const warning of reachWarnings(jobs.map(entryOf), registration)) {
      note(`warning: ${warning}`);
    }
    const changes = registration
      ? changedInputs(registration, await inputsOfMatrix(entries, campaign))
      : [];
    for (const change of changes) {
      note(
        `warning: ${change}, so no candidate can pass the gate. Undo that change, or register anew.`,
      );
    }
    if (args.switches.slurm) return await submit(args, { campaign, jobs, words: ["matrix"] });

    const alone = (shard?.count ?? 1) === 1;
    if (!alone && registration?.looks.length) {
      note("warning: a shard does not wait for registered looks, so it may not stop early.");
    }
    // A shard cannot wait for a look, whose other runs are on other machines.
    const schedule = waitingOnlyIf(() => alone, scheduleWithLooks(args, campaign, jobs));
    const { result, text, code } = await followMatrix(campaign, schedule, { shard });
    printResult(args, result, text);
    return code;
  },
};
