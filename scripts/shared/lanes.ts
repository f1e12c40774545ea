// What the commands that run in lanes share: their flags, and spreading the runs over Slurm.

import type { Campaign } from "../../lib/run/plan/campaign.ts";
import { holdVersions } from "../../lib/campaign/hold_version.ts";
import type { Job } from "../../lib/campaign/jobs.ts";
import { AccountError } from "../../lib/campaign/lanes.ts";
import { type Schedule, waitingOnlyIf } from "../../lib/campaign/schedule.ts";
import { cancelArray, submitArray } from "../../lib/campaign/slurm/job_array.ts";
import { planElement, readElement } from "../../lib/campaign/slurm/submission.ts";
import { readLiveLeases } from "../../lib/store/lease.ts";
import { EXIT } from "../../lib/system/errors.ts";
import type { Args, Flag } from "../../lib/ui/command.ts";
import { printResult } from "../../lib/ui/print.ts";
import { LANE_FLAGS } from "../../lib/ui/run_flags.ts";
import { followMatrix } from "./follow_matrix.ts";
import { campaignOf } from "./open_campaign.ts";

export const CAMPAIGN_FLAGS = {
  ...LANE_FLAGS,
  budget: {
    value: "USD",
    help: "for the whole campaign: worker, PO and discarded runs, across resumes",
  },
  slurm: { help: "submit the runs as a Slurm job array, --jobs at a time" },
  element: { value: "FILE", help: "what --slurm gives each element of its array" },
} satisfies Record<string, Flag>;

/** The flags of this command line that each element of a Slurm array gets too. */
function elementFlags({ values, switches }: Args): string[] {
  const valued = Object.entries(values).filter(([, value]) => value !== undefined);
  const switched = Object.keys(switches).filter((flag) => flag !== "slurm" && flag !== "json");
  return [
    ...valued.map(([flag, value]) => `--${flag}=${value}`),
    ...switched.map((flag) => `--${flag}`),
  ];
}

/** `words` start each element's command line. */
export async function submit(
  args: Args,
  { campaign, jobs, words }: { campaign: Campaign; jobs: readonly Job[]; words: string[] },
): Promise<number> {
  const result = await submitArray(campaign, jobs, [...words, ...elementFlags(args)]);
  const { slurm_job, submitted, total, logs } = result;
  const text = slurm_job === null
    ? `All ${total} runs are done, so nothing was submitted.`
    : `Submitted ${submitted} of ${total} runs as Slurm job ${slurm_job}. ` +
      `Follow it with \`flowbench status\`, or in ${logs}.`;
  printResult(args, { ...result, rehearsal: campaign.rehearsal }, text);
  return EXIT.done;
}

/** Makes the one run that `--element` names, if its schedule admits it. */
export async function runElement(
  args: Args,
  scheduleFor: (campaign: Campaign, job: Job) => Schedule | Promise<Schedule>,
): Promise<number> {
  const element = readElement(args.values.element!);
  const campaign = holdVersions(
    await campaignOf({ ...args, values: { ...args.values, ...element.executables } }),
  );
  const schedule = waitingOnlyIf(
    () => readLiveLeases(campaign.out).some((lease) => lease.tag === campaign.tag),
    await scheduleFor(campaign, await planElement(campaign, element)),
  );
  const { result, text, code, halted } = await followMatrix(campaign, schedule, { joining: true });
  printResult(args, result, text);
  if (halted instanceof AccountError) await cancelArray();
  return code;
}
