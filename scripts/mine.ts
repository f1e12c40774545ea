import { join, relative } from "@std/path";
import { type Drafting, draftTasks } from "../lib/authoring/draft/draft_tasks.ts";
import { matrixOfAllTasks, newBench } from "../lib/authoring/init/new_bench.ts";
import { DEFAULT_MAX_LINES } from "../lib/authoring/mine/candidates.ts";
import { type History, openHistory } from "../lib/authoring/mine/history.ts";
import { type Mined, Miner } from "../lib/authoring/mine/mine.ts";
import { blockingFailure, miningSummary, outcomeLine } from "../lib/authoring/mine/summary.ts";
import { type Bench, isBench, loadBench } from "../lib/bench/bench.ts";
import { METRICS } from "../lib/metrics/registry.ts";
import { openCampaign } from "../lib/run/plan/campaign.ts";
import { untouchedTasks } from "../lib/store/mined.ts";
import { EXIT, UsageError } from "../lib/system/errors.ts";
import { realPath } from "../lib/system/files.ts";
import { interruptSignal } from "../lib/system/interrupt.ts";
import { withFolderLock } from "../lib/system/lock.ts";
import { tempFolder, tempRoot } from "../lib/system/places.ts";
import { removeDeadScratch } from "../lib/system/scratch.ts";
import { columns, shellWord } from "../lib/system/text.ts";
import {
  type Args,
  type Command,
  FLAGS,
  jobsFlag,
  numberFlag,
  refuseFlags,
} from "../lib/ui/command.ts";
import { showLive } from "../lib/ui/live_view.ts";
import { note, printResult } from "../lib/ui/print.ts";
import { runRequest, SANDBOX_FLAGS } from "../lib/ui/run_flags.ts";
import { AGENT_FLAGS, draftingLine } from "./shared/agent_flags.ts";
import { BUILD_FLAGS, buildOptions, pathList } from "./shared/build_flags.ts";
import { sandboxFor } from "./shared/open_campaign.ts";

const STEP_WIDTH = 60;

/** How far mining is, and what each lane is doing. */
function miningStatus({ tasksFound, outcomes, steps }: Miner, wanted: number): string {
  const rows = [...steps].map(([name, step]) => [`  ${name}`, step.slice(0, STEP_WIDTH)]);
  const counts = `${tasksFound} of ${wanted} tasks; commits looked at: ${outcomes.length}`;
  return [counts, columns(rows)].filter(Boolean).join("\n");
}

const DEFAULT_TASKS = 30;
/** Test runners use several cores themselves. */
const MOST_DEFAULT_LANES = 4;

/** Makes the folder a bench, unless it is one. */
async function benchIn(folder: string, { source, name }: History): Promise<Bench> {
  if (!isBench(folder)) {
    if (realPath(folder) === source) {
      const beside = relative(".", join(source, "..", `${name}-bench`));
      throw new UsageError(
        `the bench needs a folder of its own: beside the repo, as with --bench ${
          shellWord(beside)
        }, ` +
          `or in it, as with --bench ${shellWord(relative(".", join(source, ".flowbench")))}`,
      );
    }
    await newBench(folder, { example: false });
    note(`Made a bench in ${realPath(folder)}.`);
  }
  const bench = await loadBench(folder, METRICS);
  if (bench.taskNames.length === 0) matrixOfAllTasks(bench.root);
  return bench;
}

/** Tasks that were edited, or drafted before, keep their words. */
async function draftUnedited(
  { tasks }: Mined,
  { args, signal }: { args: Args; signal: AbortSignal },
): Promise<Drafting> {
  const bench = await loadBench(args.values.bench, METRICS);
  const unedited = untouchedTasks(bench, tasks.map(({ name }) => name));
  const request = runRequest(args);
  if (unedited.length === 0) return { tasks: [], usd: 0, rehearsal: request.rehearsal };
  const campaign = await openCampaign(bench, request, "questions");
  return await draftTasks(unedited, { campaign, signal });
}

function exitCodeOf(mined: Mined, drafts?: Drafting): number {
  if (mined.tasks.length === 0) return blockingFailure(mined) ? EXIT.blocked : EXIT.failed;
  return drafts?.tasks.some(({ drafted }) => !drafted) ? EXIT.failed : EXIT.done;
}

async function run(args: Args): Promise<number> {
  const { values, switches } = args;
  if (!switches.draft) refuseFlags(args, AGENT_FLAGS, "--draft");
  const count = (flag: string): number | undefined => numberFlag(args, flag, { whole: true });
  const wanted = {
    build: buildOptions(args),
    tasks: count("tasks") ?? DEFAULT_TASKS,
    last: count("last") ?? Infinity,
    maxLines: count("max-lines"),
    features: switches.features,
    paths: pathList(values.path),
    retry: switches.retry ?? false,
  };
  const jobs = jobsFlag(args) ?? Math.min(navigator.hardwareConcurrency, MOST_DEFAULT_LANES);
  const signal = interruptSignal();
  removeDeadScratch(tempRoot());
  using scratch = tempFolder();
  const [repo] = args.positionals;
  const history = await openHistory(repo, { from: values.from, scratch: scratch.path });
  const folder = values.bench ?? ".";

  // A second `mine` on the same bench waits, and then finds the first one's tasks.
  const mined = await withFolderLock("mine", folder, async () => {
    const bench = await benchIn(folder, history);
    const sandbox = await sandboxFor(bench, args, { repos: [history.source] });
    // Tests that share one loopback could clash over a port.
    const lanes = sandbox.ownLoopback ? jobs : 1;
    const warningsShown = new Set<string>();
    const miner = new Miner({ ...wanted, history, lanes }, {
      bench,
      sandbox,
      signal,
      onBuilt: (outcome) => note(outcomeLine(outcome, warningsShown)),
    });
    using _view = await showLive(() => miningStatus(miner, wanted.tasks));
    return await miner.mine();
  });

  const drafts = switches.draft ? await draftUnedited(mined, { args, signal }) : undefined;
  const text = [
    miningSummary(mined, wanted),
    drafts && draftingLine(drafts, args),
    mined.tasks.length > 0 && "Read the prompts in tasks/. `flowbench task list` shows them all.",
  ];
  printResult(args, { ...mined, drafts }, text.filter(Boolean).join("\n"));
  return exitCodeOf(mined, drafts);
}

export const command: Command = {
  usage: "REPO",
  details:
    "Turns the history of a git repo, given by path or URL, into checked tasks, newest first.\n" +
    "The repo is only read. Run it again to resume, or to add the commits that are new.",
  positionals: [1, 1],
  flags: {
    "features": { help: "join related commits into one task, and take no lone commit" },
    "tasks": { value: "N", help: `stop at this many tasks; default: ${DEFAULT_TASKS}` },
    "last": { value: "N", help: "look at no more than this many commits" },
    "from": { value: "REF", help: "the newest commit to look at; default: HEAD" },
    "path": {
      value: "GLOB",
      help: "only changes to source in this folder or glob; several with commas between",
    },
    "max-lines": {
      value: "N",
      help:
        `the most lines of source that a change adds and removes; default: ${DEFAULT_MAX_LINES.commit}, or ${DEFAULT_MAX_LINES.feature} for a feature`,
    },
    "retry": { help: "build again the commits that made no task, or whose task was deleted" },
    "jobs": {
      value: "N",
      help: `commits built at once; default: one a core, up to ${MOST_DEFAULT_LANES}`,
    },
    ...BUILD_FLAGS,
    "draft": {
      help: "then have your agent write the prompts and briefs; it shows the price first",
    },
    ...AGENT_FLAGS,
    ...SANDBOX_FLAGS,
    "bench": { value: "DIR", help: "the bench, which is made if need be; default: this folder" },
    "json": FLAGS.json,
  },
  run,
};
