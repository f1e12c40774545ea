import { historyOf } from "../lib/analysis/dataset/load_runs.ts";
import { priceMatrix } from "../lib/analysis/forecast/price.ts";
import { addTask, type NewTask } from "../lib/authoring/add/add_task.ts";
import { sourceOf } from "../lib/authoring/change/fetch_change.ts";
import { checkTask, type TaskFinding } from "../lib/authoring/check/check_task.ts";
import { planSolving, SOLVE, solveTasks } from "../lib/authoring/check/solve_tasks.ts";
import { draftTasks } from "../lib/authoring/draft/draft_tasks.ts";
import { listTasks, taskTable } from "../lib/authoring/list_tasks.ts";
import { type Bench, isBench, loadBench } from "../lib/bench/bench.ts";
import type { Task } from "../lib/bench/task.ts";
import { Trials } from "../lib/campaign/trials.ts";
import { LANGUAGES } from "../lib/languages/registry.ts";
import { METRICS } from "../lib/metrics/registry.ts";
import { openCampaign } from "../lib/run/plan/campaign.ts";
import type { RunSpec } from "../lib/run/plan/plan_run.ts";
import { checkLevel, recordCheck } from "../lib/store/checked.ts";
import { noteAdded } from "../lib/store/mined.ts";
import { EXIT, UsageError } from "../lib/system/errors.ts";
import { interruptSignal } from "../lib/system/interrupt.ts";
import { matchName, unknownName } from "../lib/system/suggest.ts";
import { dollars } from "../lib/system/text.ts";
import { allOf, plural } from "../lib/system/wording.ts";
import { type Args, type Command, type Flag, FLAGS, refuseFlags } from "../lib/ui/command.ts";
import { note, print, printResult } from "../lib/ui/print.ts";
import { LANE_FLAGS, RUN_FLAGS, runRequest, SANDBOX_FLAGS } from "../lib/ui/run_flags.ts";
import { AGENT_FLAGS, draftingLine, spendLine } from "./shared/agent_flags.ts";
import { BUILD_FLAGS, buildOptions } from "./shared/build_flags.ts";
import { sandboxFor } from "./shared/open_campaign.ts";

/** What the runs of `task check --solve` may cost, going by earlier runs of the agent alone. */
function solvingPrice(specs: readonly RunSpec[]): string {
  const [{ campaign, worker }] = specs;
  const { budgetUsd, runBudgetUsd } = campaign.settings;
  const earlier = historyOf(campaign.out, campaign).earlier
    .filter((run) =>
      run.model === worker.model && [SOLVE, "bare"].includes(run.stored!.meta.config)
    )
    .map((run) => ({ ...run, arm: SOLVE }));
  const entries = specs.map(({ task }) => ({ task: task.name, arm: SOLVE, rep: 1 }));
  const { usd } = priceMatrix(entries, { earlier, done: [], jobs: 1 });
  const price = usd === null
    ? "No earlier run here shows what one costs."
    : `By earlier runs here, that is about ${dollars(usd)}.`;
  const sentences = [
    `Price: ${plural(specs.length, "run")} of ${worker.agent.name} with ${worker.model}.`,
    price,
    runBudgetUsd === undefined ? "" : `A run stops at ${dollars(runBudgetUsd)}.`,
    budgetUsd === undefined ? "--budget sets a limit." : `The budget is ${dollars(budgetUsd)}.`,
    campaign.rehearsal ? "This is a rehearsal, which costs nothing." : "",
  ];
  return sentences.filter(Boolean).join(" ");
}

const LANGUAGE_NAMES = allOf(LANGUAGES.map(({ name }) => name));

const ADD_USAGE = "add NAME --repo PATH_OR_URL --commit SHA";

const ADD_FLAGS = {
  "repo": { value: "PATH_OR_URL", help: "the git repo, which is only read" },
  "commit": {
    value: "SHA",
    help: "the shipped change, or FIRST..LAST for a feature; the task starts just before it",
  },
  "prompt": {
    value: "FILE",
    help: "the request that the worker gets; default: a draft from what people wrote",
  },
  ...BUILD_FLAGS,
};

const SOLVE_FLAGS = {
  "solve": { help: "for check: the agent tries each task, told the prompt and the whole brief" },
  "run-budget": RUN_FLAGS["run-budget"],
  ...LANE_FLAGS,
};

function requestOf(args: Args): NewTask {
  const [, name, stray] = args.positionals;
  const { repo, commit, prompt } = args.values;
  if (!name || stray || !repo || !commit) {
    throw new UsageError(`Usage: flowbench task ${ADD_USAGE}`);
  }
  return { name, repo, commit, prompt, ...buildOptions(args) };
}

function requireOwnBench(args: Args): void {
  if (isBench(args.values.bench ?? ".")) return;
  throw new UsageError(
    "this folder is not a bench. `flowbench init` makes it one, or give --bench DIR.",
  );
}

async function add(bench: Bench, args: Args): Promise<number> {
  const request = requestOf(args);
  requireOwnBench(args);
  const added = await addTask(request, {
    bench,
    sandbox: await sandboxFor(bench, args, { repos: [await sourceOf(request.repo)] }),
    signal: interruptSignal(),
    beforePublishing: request.prompt ? undefined : (task) => noteAdded(bench.root, task),
  });
  const { name, base, requirements, guards, files } = added;
  for (const warning of added.warnings) note(`warning: ${warning}`);
  const text = [
    `Added ${files.task}, which starts at ${base.slice(0, 12)}. ` +
    `Guards: ${guards.length}. Requirements:`,
    ...requirements.map(({ id, title }) => `  ${id} ${title}`),
    `Edit the prompt, ${files.prompt}, and the product owner's brief, ${files.brief}.`,
    `Then: flowbench task check ${name}`,
  ];
  printResult(args, added, text.join("\n"));
  return EXIT.done;
}

async function draft(bench: Bench, args: Args): Promise<number> {
  const names = args.positionals.slice(1);
  if (names.length === 0) throw new UsageError("Usage: flowbench task draft NAME…");
  if (!args.switches.rehearse) requireOwnBench(args);
  const tasks = [...new Set(names.map((name) => bench.task(name)))];
  const campaign = await openCampaign(bench, runRequest(args), "questions");
  const drafting = await draftTasks(tasks, { campaign, signal: interruptSignal() });
  printResult(args, drafting, draftingLine(drafting, args));
  return drafting.tasks.every((task) => task.drafted) ? EXIT.done : EXIT.failed;
}

type Finding = TaskFinding & { task: string };

/** Tests each task's oracle, and with `trials` has the agent try those that are sound. */
async function* findingsOn(
  tasks: Task[],
  { bench, args, trials }: { bench: Bench; args: Args; trials: Trials | null },
): AsyncGenerator<Finding> {
  const signal = interruptSignal();
  const sandbox = trials?.campaign.sandbox ?? await sandboxFor(bench, args, { code: "bench" });
  // The built-in bench is not the user's to write in.
  const keepsRecord = isBench(args.values.bench ?? ".") && !args.switches.rehearse;
  const sound = [];
  for (const task of tasks) {
    let ok = true;
    for await (const finding of checkTask(task, { sandbox, signal })) {
      ok &&= finding.result !== "failed";
      yield { task: task.name, ...finding };
    }
    if (keepsRecord) recordCheck(task, "oracle", ok);
    if (ok) sound.push(task);
  }
  if (!trials) return;

  const solved = sound.filter((task) => keepsRecord && checkLevel(task) === "solved");
  for (const { name } of solved) {
    yield { task: name, subject: SOLVE, result: "ok", text: "was solved as it stands" };
  }
  const specs = await planSolving(sound.filter((task) => !solved.includes(task)), trials.campaign);
  if (specs.length === 0) return;
  note(solvingPrice(specs));
  for await (const finding of solveTasks(specs, trials)) {
    if (keepsRecord && finding.solved !== null) {
      recordCheck(bench.task(finding.task), "solve", finding.solved);
    }
    yield finding;
  }
}

async function check(bench: Bench, args: Args): Promise<number> {
  const names = args.positionals.length > 1 ? args.positionals.slice(1) : bench.taskNames;
  const tasks = names.length > 0
    ? [...new Set(names.map((name) => bench.task(name)))]
    : [bench.task()];
  const trials = args.switches.solve
    ? new Trials(await openCampaign(bench, runRequest(args)), interruptSignal())
    : null;
  const findings: Finding[] = [];
  const printLine = args.switches.json ? note : print;
  for await (const finding of findingsOn(tasks, { bench, args, trials })) {
    findings.push(finding);
    printLine(`${finding.result.padEnd(7)} ${finding.task}: ${finding.subject}: ${finding.text}`);
  }
  const failed = findings.filter(({ result }) => result === "failed").length;
  const result = { ok: failed === 0, findings };
  const text = failed === 0 ? "No check failed." : `Checks that failed: ${failed}.`;
  if (trials) {
    const { spend } = trials;
    const usd = spend.isUnknown ? null : spend.usd;
    const rehearsal = args.switches.rehearse ?? false;
    printResult(args, { ...result, usd, rehearsal }, `${text} ${spendLine(usd, args)}`);
  } else printResult(args, result, text);
  return failed === 0 ? EXIT.done : EXIT.failed;
}

function list(bench: Bench, args: Args): number {
  if (args.positionals.length > 1) throw new UsageError("Usage: flowbench task list");
  const tasks = listTasks(bench);
  printResult(args, { tasks }, taskTable(tasks));
  return EXIT.done;
}

const ACTIONS = { add, draft, check, list };

function refuseStrayFlags(action: keyof typeof ACTIONS, args: Args): void {
  const solves = action === "check" && args.switches.solve;
  const groups: [Record<string, Flag>, unknown, string][] = [
    [ADD_FLAGS, action === "add", "`task add`"],
    [SOLVE_FLAGS, solves, "`task check --solve`"],
    [AGENT_FLAGS, solves || action === "draft", "`task draft` and `task check --solve`"],
  ];
  for (const [flags, applies, owner] of groups) {
    if (!applies) refuseFlags(args, flags, owner);
  }
}

export const command: Command = {
  usage: `${ADD_USAGE} | draft NAME… | check [NAME…] [--solve] | list`,
  details:
    `  add    turn a shipped change into a task; ${LANGUAGE_NAMES} projects need no other option
  draft  have your agent write the prompt and the brief; it shows the price first
  check  test the oracles: the reference passes three times, the base fails, and each other solution does as listed
  list   the bench's tasks, and how far each has been checked`,
  positionals: [1, Infinity],
  flags: {
    ...ADD_FLAGS,
    ...SOLVE_FLAGS,
    ...AGENT_FLAGS,
    ...SANDBOX_FLAGS,
    bench: FLAGS.bench,
    json: FLAGS.json,
  },
  async run(args: Args): Promise<number> {
    const [typed] = args.positionals;
    const action = matchName(typed, Object.keys(ACTIONS)) as keyof typeof ACTIONS | undefined;
    if (!action) throw new UsageError(unknownName("action", typed, Object.keys(ACTIONS)));
    refuseStrayFlags(action, args);
    return await ACTIONS[action](await loadBench(args.values.bench, METRICS), args);
  },
};
