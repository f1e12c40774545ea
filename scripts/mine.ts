import { basename, join, relative } from "@std/path";
import { matrixOfAllTasks, newBench } from "../lib/authoring/init/new_bench.ts";
import { type History, openHistory } from "../lib/authoring/mine/history.ts";
import { type Mined, Miner } from "../lib/authoring/mine/mine.ts";
import { blockingFailure, miningSummary, outcomeLine } from "../lib/authoring/mine/summary.ts";
import { type Bench, isBench, loadBench } from "../lib/bench/bench.ts";
import { METRICS } from "../lib/metrics/registry.ts";
import { EXIT, UsageError } from "../lib/system/errors.ts";
import { isInside, realPath } from "../lib/system/files.ts";
import { hashValue } from "../lib/system/hash.ts";
import { interruptSignal } from "../lib/system/interrupt.ts";
import { withLock } from "../lib/system/lock.ts";
import { cachePath, tempFolder, tempRoot } from "../lib/system/places.ts";
import { removeDeadScratch } from "../lib/system/scratch.ts";
import { shellWord } from "../lib/system/text.ts";
import { type Args, type Command, FLAGS, numberFlag } from "../lib/ui/command.ts";
import { showLive } from "../lib/ui/live_view.ts";
import { miningStatus } from "../lib/ui/mining_view.ts";
import { note, printResult } from "../lib/ui/print.ts";
import { SANDBOX_FLAG } from "../lib/ui/run_flags.ts";
import { BUILD_FLAGS, buildOptions, pathList, sandboxFor } from "./shared/build_flags.ts";

const DEFAULT_TASKS = 30;
const DEFAULT_MAX_LINES = 500;
/** Test runners use several cores themselves. */
const MOST_DEFAULT_LANES = 4;

/** Makes the folder a bench, unless it is one. */
async function benchIn(folder: string, { source, name }: History): Promise<Bench> {
  if (!isBench(folder)) {
    if (isInside(realPath(folder), source)) {
      const beside = relative(".", join(source, "..", `${basename(name)}-bench`));
      throw new UsageError(
        "a bench inside the repo would show the hidden tests to its test runner. " +
          `Give a folder beside it, such as --bench ${shellWord(beside)}`,
      );
    }
    await newBench(folder, { example: false });
    note(`Made a bench in ${realPath(folder)}.`);
  }
  const bench = await loadBench(folder, METRICS);
  if (bench.taskNames.length === 0) matrixOfAllTasks(bench.root);
  return bench;
}

function exitCodeOf(mined: Mined): number {
  if (mined.tasks.length > 0) return EXIT.done;
  return blockingFailure(mined) ? EXIT.blocked : EXIT.failed;
}

async function run(args: Args): Promise<number> {
  const { values, switches } = args;
  const count = (flag: string): number | undefined => numberFlag(args, flag, { whole: true });
  const wanted = {
    build: buildOptions(args),
    tasks: count("tasks") ?? DEFAULT_TASKS,
    last: count("last") ?? Infinity,
    maxLines: count("max-lines") ?? DEFAULT_MAX_LINES,
    paths: pathList(values.path),
    retry: switches.retry ?? false,
  };
  const jobs = count("jobs") ?? Math.min(navigator.hardwareConcurrency, MOST_DEFAULT_LANES);
  const signal = interruptSignal();
  removeDeadScratch(tempRoot());
  using scratch = tempFolder();
  const [repo] = args.positionals;
  const history = await openHistory(repo, { from: values.from, scratch: scratch.path });
  const folder = values.bench ?? ".";

  // A second `mine` on the same bench waits, and then finds the first one's tasks.
  const lock = cachePath("locks", `mine-${hashValue(realPath(folder))}`);
  const mined = await withLock(lock, async () => {
    const bench = await benchIn(folder, history);
    const sandbox = await sandboxFor(bench, args);
    // Tests that share one loopback could clash over a port.
    const lanes = sandbox.ownLoopback ? jobs : 1;
    const miner = new Miner({ ...wanted, history, lanes }, {
      bench,
      sandbox,
      signal,
      onBuilt: (outcome) => note(outcomeLine(outcome)),
    });
    using _view = await showLive(() => miningStatus(miner, wanted.tasks));
    return await miner.mine();
  });

  const next = "Read the prompts in tasks/. `flowbench task list` shows each task's state.";
  const text = [miningSummary(mined), ...mined.tasks.length > 0 ? [next] : []].join("\n");
  printResult(args, mined, text);
  return exitCodeOf(mined);
}

export const command: Command = {
  usage: "REPO",
  details:
    "Turns the history of a git repo, given by path or URL, into checked tasks, newest first.\n" +
    "The repo is only read. Run it again to resume, or to add the commits that are new.",
  positionals: [1, 1],
  flags: {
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
        `the most lines of source that a change adds and removes; default: ${DEFAULT_MAX_LINES}`,
    },
    "retry": { help: "build again the commits that made no task, or whose task was deleted" },
    "jobs": {
      value: "N",
      help: `commits built at once; default: one a core, up to ${MOST_DEFAULT_LANES}`,
    },
    ...BUILD_FLAGS,
    ...SANDBOX_FLAG,
    "bench": { value: "DIR", help: "the bench, which is made if need be; default: this folder" },
    "json": FLAGS.json,
  },
  run,
};
