import { join, relative } from "@std/path";
import { DEMO_CONFIGS, furnishDemoBench, writeDemoRepo } from "../lib/authoring/demo_repo.ts";
import { newBench } from "../lib/authoring/init/new_bench.ts";
import { openHistory } from "../lib/authoring/mine/history.ts";
import { Miner } from "../lib/authoring/mine/mine.ts";
import { outcomeLine } from "../lib/authoring/mine/summary.ts";
import { type Bench, isBuiltIn, loadBench } from "../lib/bench/bench.ts";
import type { SettingsLayer } from "../lib/bench/settings.ts";
import { openDecision } from "../lib/campaign/decide/decide.ts";
import { placeDecision } from "../lib/campaign/decide/series.ts";
import { type Job, planJobs } from "../lib/campaign/jobs.ts";
import { runAll } from "../lib/campaign/schedule.ts";
import { METRICS } from "../lib/metrics/registry.ts";
import { analyzeFolder } from "../lib/report/publish.ts";
import { chooseSandbox } from "../lib/run/plan/bench_sandbox.ts";
import { openCampaign } from "../lib/run/plan/campaign.ts";
import { settingsFor } from "../lib/run/plan/settings.ts";
import { wrongSolutions } from "../lib/run/rehearsal/script.ts";
import { outPath } from "../lib/store/out_folder.ts";
import { EXIT } from "../lib/system/errors.ts";
import { remove } from "../lib/system/files.ts";
import { interruptSignal } from "../lib/system/interrupt.ts";
import { shellWord } from "../lib/system/text.ts";
import { type Args, type Command, FLAGS } from "../lib/ui/command.ts";
import { note, printResult } from "../lib/ui/print.ts";
import { EXECUTABLE_FLAGS, RUN_FLAGS, runRequest, SANDBOX_FLAGS } from "../lib/ui/run_flags.ts";
import { followDecision } from "./shared/follow_decision.ts";
import { followMatrix } from "./shared/follow_matrix.ts";
import { campaignOf } from "./shared/open_campaign.ts";

const REPS = [1, 2];
/** A scripted model answers at once, so more lanes than cores would only add runs past the verdict. */
const LANES = Math.min(Math.max(2, navigator.hardwareConcurrency), 4);
const BUDGET_USD = 20;

/** The baseline's runs apply the task's wrong solutions, so that the report has failures to show. */
function withMistakes(jobs: readonly Job[]): Job[] {
  const { arm: baseline, task } = jobs[0].spec;
  const wrong = wrongSolutions(task);
  // The first and the last are the likeliest to fail in different ways.
  const byRep = [wrong.at(0), wrong.at(-1)];
  return jobs.map((job) => {
    if (job.spec.arm !== baseline) return job;
    return { ...job, spec: { ...job.spec, wrongSolution: byRep[job.rep - 1] } };
  });
}

/** A small matrix on the bench's own task. */
async function rehearseBench(args: Args): Promise<number> {
  const campaign = await campaignOf(args);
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
}

/** Makes a repo in `folder`, and a bench of it. */
async function mineDemoRepo(folder: string, flags: SettingsLayer): Promise<Bench> {
  const [repo, root] = [join(folder, "shop"), join(folder, "bench")];
  [repo, root].forEach(remove);
  await writeDemoRepo(repo);
  await newBench(root, { example: false });
  const bench = await loadBench(root, METRICS);
  const sandbox = await chooseSandbox(bench, { ...settingsFor(bench, flags), repos: [repo] });
  note(`$ flowbench mine ${shellWord(relative(".", repo))}`);
  const history = await openHistory(repo, { scratch: folder });
  const lanes = flags.jobs!;
  const miner = new Miner({
    history,
    lanes,
    build: {},
    tasks: Infinity,
    last: Infinity,
    retry: false,
  }, {
    bench,
    sandbox,
    signal: interruptSignal(),
    onBuilt: (outcome) => note(outcomeLine(outcome, new Set())),
  });
  await furnishDemoBench(root, (await miner.mine()).tasks);
  return await loadBench(root, METRICS);
}

/** The whole path: a repo, its tasks, and a decision. */
async function rehearseDecision(args: Args): Promise<number> {
  const asked = runRequest(args);
  // All the code that will run is ours, so it needs a sandbox only if the user insists.
  const { requireSandbox = false } = settingsFor(null, asked.flags).settings;
  const flags = { ...asked.flags, requireSandbox, jobs: LANES, budgetUsd: BUDGET_USD };
  const bench = await mineDemoRepo(join(asked.out, "demo"), flags);
  note(`$ flowbench decide ${DEMO_CONFIGS.join(" ")} --budget ${BUDGET_USD} --rehearse`);
  const { campaign, request } = await placeDecision({
    campaign: await openCampaign(bench, { ...asked, flags }),
    request: { configs: DEMO_CONFIGS.map(bench.config), budgetUsd: BUDGET_USD, seed: 1 },
  }, { again: true });
  const { result, text, code } = await followDecision(await openDecision(campaign, request));
  printResult(args, result, text);
  return code;
}

export const command: Command = {
  usage: "",
  details:
    "Makes a small repo, mines it, and rehearses `decide` to a verdict, with the real agent " +
    "CLI and a scripted model. It needs no account.\n" +
    "In a bench of your own, or with --task, it rehearses a small matrix on that instead.",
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
  async run(typed: Args): Promise<number> {
    const args = { ...typed, switches: { ...typed.switches, rehearse: true } };
    const { task, bench } = args.values;
    const isOwnBench = (task ?? bench) !== undefined || !await isBuiltIn(await loadBench());
    return await (isOwnBench ? rehearseBench : rehearseDecision)(args);
  },
};
