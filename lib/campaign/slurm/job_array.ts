import { ownCommand } from "../../bench/embedded.ts";
import type { Campaign } from "../../run/plan/campaign.ts";
import { withRunsLock } from "../../store/lease.ts";
import { recordPlan } from "../../store/matrix_plan.ts";
import { outPath } from "../../store/out_folder.ts";
import { saveArray } from "../../store/slurm_array.ts";
import { BlockedError } from "../../system/errors.ts";
import { makeFolder } from "../../system/files.ts";
import { which } from "../../system/places.ts";
import { lastLines, runTool } from "../../system/shell.ts";
import { shellQuote } from "../../system/text.ts";
import type { Job } from "../jobs.ts";
import { openMatrix } from "../open_matrix.ts";
import { planOf } from "../shard.ts";
import { submissionOf } from "./submission.ts";

export interface Submitted {
  /** Null if every run was done. */
  slurm_job: string | null;
  submitted: number;
  total: number;
  logs: string;
}

/** Before the time limit, an element gets this long to end its turn and keep the bill. */
const NOTICE_SECONDS = 60;

export function requireSlurm(): void {
  if (which("sbatch") !== null) return;
  throw new BlockedError(
    "sbatch is not on PATH. Run --slurm on a cluster's login node, or use --shard without Slurm.",
  );
}

async function sbatch(options: readonly string[], command: readonly string[]): Promise<string> {
  const input = `#!/bin/sh\nexec ${command.map(shellQuote).join(" ")}\n`;
  const { code, stdout, stderr } = await runTool(["sbatch", "--parsable", ...options], { input });
  const id = /^\d+(?=;|$)/m.exec(stdout)?.[0];
  if (code === 0 && id) return id;
  throw new BlockedError(
    `Slurm refused the job array: ${lastLines(stderr)}\n` +
      "Name a partition, account or time limit with " +
      "SBATCH_PARTITION, SBATCH_ACCOUNT and SBATCH_TIMELIMIT. " +
      "A matrix with more runs than the cluster's MaxArraySize must be split.",
  );
}

/** Submits an element for each open run. It starts flowbench with `words`, in this folder. */
export async function submitArray(
  campaign: Campaign,
  jobs: readonly Job[],
  words: readonly string[],
): Promise<Submitted> {
  const { out, settings } = campaign;
  const plan = planOf(jobs, campaign);
  const open = await openMatrix(out, jobs, plan);
  const summary = { submitted: open.length, total: jobs.length, logs: outPath(out, "slurmLogs") };
  if (open.length === 0) return { slurm_job: null, ...summary };
  const path = await withRunsLock(out, () => saveArray(out, submissionOf(open)));
  const options = [
    `--array=0-${open.length - 1}%${settings.jobs}`,
    `--output=${makeFolder(summary.logs).replaceAll("%", "%%")}/%A_%a.log`,
    `--signal=B:TERM@${NOTICE_SECONDS}`,
    "--job-name=flowbench",
    "--requeue",
    "--open-mode=append",
    "--export=ALL",
  ];
  const command = [...ownCommand(), ...words, `--element=${path}`];
  const slurm_job = await sbatch(options, command);
  await withRunsLock(out, () => recordPlan(out, { ...plan, slurm_job }));
  return { slurm_job, ...summary };
}

/** Called in an element: ends the whole array, this element too. */
export async function cancelArray(): Promise<void> {
  const id = Deno.env.get("SLURM_ARRAY_JOB_ID");
  if (id && which("scancel")) await runTool(["scancel", id]);
}
