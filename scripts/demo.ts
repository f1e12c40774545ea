import { type Job, planJobs } from "../lib/campaign/jobs.ts";
import { runAll } from "../lib/campaign/schedule.ts";
import { analyzeFolder } from "../lib/report/publish.ts";
import { outPath } from "../lib/store/out_folder.ts";
import { EXIT } from "../lib/system/errors.ts";
import { type Args, type Command, FLAGS } from "../lib/ui/command.ts";
import { note, printResult } from "../lib/ui/print.ts";
import { EXECUTABLE_FLAGS, RUN_FLAGS, SANDBOX_FLAGS } from "../lib/ui/run_flags.ts";
import { followMatrix } from "./shared/follow_matrix.ts";
import { campaignOf } from "./shared/open_campaign.ts";

const REPS = [1, 2];

/** The baseline's runs apply the task's wrong solutions, so that the report has failures to show. */
function withMistakes(jobs: readonly Job[]): Job[] {
  const { arm: baseline, task } = jobs[0].spec;
  const last = task.milestones.length;
  const wrong = task.solutions.filter(({ fails, milestone = last }) =>
    fails.length > 0 && milestone === last
  );
  // The first and the last are the likeliest to fail in different ways.
  const byRep = [wrong.at(0), wrong.at(-1)];
  return jobs.map((job) => {
    if (job.spec.arm !== baseline) return job;
    return { ...job, spec: { ...job.spec, wrongSolution: byRep[job.rep - 1] } };
  });
}

export const command: Command = {
  usage: "",
  details: "Rehearses a small matrix with the real agent CLI and a scripted model, " +
    "and writes its report. Some runs are scripted to fail. It needs no account.",
  positionals: [0, 0],
  flags: {
    agent: RUN_FLAGS.agent,
    task: FLAGS.task,
    bench: FLAGS.bench,
    out: FLAGS.out,
    json: FLAGS.json,
    ...SANDBOX_FLAGS,
    ...EXECUTABLE_FLAGS,
  },
  async run(args: Args): Promise<number> {
    const campaign = await campaignOf({ ...args, switches: { ...args.switches, rehearse: true } });
    const { bench, out } = campaign;
    const configs = bench.demo ?? bench.configs.slice(0, 2).map(({ name }) => name);
    const task = bench.task(args.values.task).name;
    const entries = REPS.flatMap((rep) => configs.map((config) => ({ config, rep, task })));
    const jobs = withMistakes(await planJobs(campaign, entries));
    note(`Rehearsing ${configs.join(" against ")} on ${task}, ${REPS.length} runs each.`);
    const { result, text, code } = await followMatrix(campaign, runAll(jobs));
    const summary = code === EXIT.done
      ? await analyzeFolder(out, { rehearsal: true, baseline: jobs[0].spec.arm })
      : null;
    printResult(args, { ...result, report: summary && outPath(out, "report") }, summary ?? text);
    return code;
  },
};
