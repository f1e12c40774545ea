import { runsOwnCommand } from "../../agents/locate.ts";
import type { Campaign } from "../../run/plan/campaign.ts";
import { poIn } from "../../run/plan/product_owner.ts";
import { conditionDifferences } from "../../store/identity.ts";
import { FORMAT } from "../../store/meta.ts";
import { loadArray, type SlurmArray } from "../../store/slurm_array.ts";
import { UsageError } from "../../system/errors.ts";
import { exists } from "../../system/files.ts";
import { type Job, planJobs } from "../jobs.ts";

export interface Element {
  run: SlurmArray["runs"][number];
  /** The submission's executables that exist on this node. */
  executables: Record<string, string>;
}

export function submissionOf(jobs: readonly Job[]): SlurmArray {
  // A config's own command, or version, is in the bench, and may differ from one to the next.
  const roles = jobs
    .flatMap(({ spec: { config, worker, po } }) => config.agentVersion ? [po] : [worker, po])
    .filter(({ agent }) => !runsOwnCommand(agent));
  return {
    format: FORMAT,
    executables: Object.fromEntries(
      roles.map(({ agent, install }) => [agent.name, install.executable]),
    ),
    runs: jobs.map(({ spec: { config, task, conditions }, rep }) => ({
      config: config.name,
      task: task.name,
      rep,
      conditions,
    })),
  };
}

/** This process's part of the submission at `path`. */
export function readElement(path: string): Element {
  const submission = loadArray(path);
  if (submission === null) {
    throw new UsageError(`${path} is missing. Put --out on a folder that all nodes share.`);
  }
  const run = submission.runs[Number(Deno.env.get("SLURM_ARRAY_TASK_ID") || NaN)];
  if (run === undefined) {
    throw new UsageError("--element is for the jobs that --slurm submits. Use --slurm.");
  }
  const here = Object.entries(submission.executables).filter(([, executable]) =>
    exists(executable)
  );
  return { run, executables: Object.fromEntries(here) };
}

export async function planElement(campaign: Campaign, { run }: Element): Promise<Job> {
  const [job] = await planJobs({ ...campaign, po: poIn(run) }, [run]);
  const differences = conditionDifferences(run.conditions, job.spec.conditions);
  if (differences.length === 0) return job;
  throw new UsageError(
    `${Deno.hostname()} has other conditions than the matrix was submitted under: ` +
      `${differences.join("; ")}. Restore them, and submit it again.`,
  );
}
