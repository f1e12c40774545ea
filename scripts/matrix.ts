import { resolve } from "@std/path";
import type { Entry } from "../lib/analysis/dataset/dataset.ts";
import { changedInputs, inputsOfMatrix } from "../lib/analysis/registration/frozen_inputs.ts";
import { loadLookGate } from "../lib/analysis/registration/look_gate.ts";
import { reachWarnings } from "../lib/analysis/forecast/best_case.ts";
import { loadRegistration } from "../lib/analysis/registration/registration_file.ts";
import { readMatrix } from "../lib/bench/matrix_file.ts";
import { holdVersions } from "../lib/matrix/hold_version.ts";
import { type Job, planJobs } from "../lib/matrix/jobs.ts";
import type { Schedule } from "../lib/matrix/schedule.ts";
import { AccountError } from "../lib/matrix/lanes.ts";
import { parseShard } from "../lib/matrix/shard.ts";
import { cancelArray, requireSlurm, submitArray } from "../lib/matrix/slurm/job_array.ts";
import { planElement, readElement } from "../lib/matrix/slurm/submission.ts";
import type { Campaign } from "../lib/campaign/campaign.ts";
import { readLiveLeases } from "../lib/runs/lease.ts";
import { EXIT, UsageError } from "../lib/system/errors.ts";
import type { Args, Command } from "../lib/ui/command.ts";
import { followMatrix } from "./shared/follow_matrix.ts";
import { note, printResult } from "../lib/ui/print.ts";
import { campaignOf } from "./shared/open_campaign.ts";
import { RUN_FLAGS } from "../lib/ui/run_flags.ts";

function entryOf({ spec, rep }: Job): Entry {
  return { arm: spec.arm, task: spec.task.name, rep };
}

/**
 * The schedule that follows the registered looks. If `canWait` says no, a run goes ahead without
 * waiting for its look. `analyze` replays the looks, so the verdict is the same.
 */
function scheduleWithLooks(
  jobs: readonly Job[],
  options: { args: Args; campaign: Campaign; canWait(): boolean },
): Schedule {
  const gate = loadLookGate(resolve(options.args.values.out ?? "."), options.campaign);
  return {
    jobs,
    admit(job) {
      const admission = gate(entryOf(job));
      return admission === "wait" && !options.canWait() ? "go" : admission;
    },
  };
}

/** The flags of this command line that each element of a Slurm array gets too. */
function elementFlags({ values, switches }: Args): string[] {
  const valued = Object.entries(values).filter(([, value]) => value !== undefined);
  const switched = Object.keys(switches).filter((flag) => flag !== "slurm" && flag !== "json");
  return [
    ...valued.map(([flag, value]) => `--${flag}=${value}`),
    ...switched.map((flag) => `--${flag}`),
  ];
}

async function submit(args: Args, campaign: Campaign, jobs: readonly Job[]): Promise<number> {
  const result = await submitArray(campaign, jobs, elementFlags(args));
  const { slurm_job, submitted, total, logs } = result;
  const text = slurm_job === null
    ? `All ${total} runs are done, so nothing was submitted.`
    : `Submitted ${submitted} of ${total} runs as Slurm job ${slurm_job}. ` +
      `Follow it with \`flowbench status\`, or in ${logs}.`;
  printResult(args, { ...result, rehearsal: campaign.rehearsal }, text);
  return EXIT.done;
}

async function runElement(args: Args, path: string): Promise<number> {
  const element = readElement(path);
  const campaign = holdVersions(
    await campaignOf({ ...args, values: { ...args.values, ...element.executables } }),
  );
  const schedule = scheduleWithLooks([await planElement(campaign, element)], {
    args,
    campaign,
    canWait: () => readLiveLeases(campaign.out).some((lease) => lease.tag === campaign.tag),
  });
  const { result, text, code, halted } = await followMatrix(campaign, schedule, { joining: true });
  printResult(args, result, text);
  if (halted instanceof AccountError) await cancelArray();
  return code;
}

export const command: Command = {
  usage: "[FILE]",
  details:
    `Runs each line of FILE (default: matrix.txt here, else the bench's), which is CONFIG REP [TASK].
REP may be a range such as 1-3, and # starts a comment. Run it again to resume: no finished run is repeated.`,
  positionals: [0, 1],
  flags: {
    jobs: { value: "N", variable: "MATRIX_JOBS", help: "lanes; default: 2" },
    budget: {
      value: "USD",
      help: "for the whole campaign: worker, PO and discarded runs, across resumes",
    },
    shard: {
      value: "I/N",
      help: "take the Ith of N shares of the runs and of the budget; `merge` joins them",
    },
    slurm: { help: "submit the runs as a Slurm job array, --jobs at a time" },
    element: { value: "FILE", help: "what --slurm gives each element of its array" },
    ...RUN_FLAGS,
  },
  async run(args: Args): Promise<number> {
    if (args.values.element) return await runElement(args, args.values.element);
    const shard = args.values.shard === undefined ? undefined : parseShard(args.values.shard);
    if (shard && args.switches.slurm) {
      throw new UsageError("--slurm spreads the runs itself. Leave --shard out.");
    }
    if (args.switches.slurm) requireSlurm();
    const campaign = holdVersions(await campaignOf(args));
    const entries = readMatrix(args.positionals[0], campaign.bench, { task: args.values.task });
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
    if (args.switches.slurm) return await submit(args, campaign, jobs);

    const alone = (shard?.count ?? 1) === 1;
    if (!alone && registration?.looks.length) {
      note("warning: a shard does not wait for registered looks, so it may not stop early.");
    }
    // A shard cannot wait for a look, whose other runs are on other machines.
    const schedule = scheduleWithLooks(jobs, { args, campaign, canWait: () => alone });
    const { result, text, code } = await followMatrix(campaign, schedule, { shard });
    printResult(args, result, text);
    return code;
  },
};
