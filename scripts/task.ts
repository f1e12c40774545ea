import { addTask, type NewTask } from "../lib/authoring/add/add_task.ts";
import { checkTask, type TaskFinding } from "../lib/authoring/check/check_task.ts";
import { listTasks, taskTable } from "../lib/authoring/list_tasks.ts";
import { type Bench, isBench, loadBench } from "../lib/bench/bench.ts";
import { EXIT, UsageError } from "../lib/system/errors.ts";
import { interruptSignal } from "../lib/system/interrupt.ts";
import { matchName, unknownName } from "../lib/system/suggest.ts";
import { type Args, type Command, FLAGS } from "../lib/ui/command.ts";
import { note, print, printResult } from "../lib/ui/print.ts";
import { SANDBOX_FLAG } from "../lib/ui/run_flags.ts";
import { METRICS } from "../lib/metrics/registry.ts";
import { BUILD_FLAGS, buildOptions, sandboxFor } from "./shared/build_flags.ts";

const ADD_USAGE = "add NAME --repo PATH_OR_URL --commit SHA";

const ADD_FLAGS = {
  "repo": { value: "PATH_OR_URL", help: "the git repo, which is only read" },
  "commit": { value: "SHA", help: "the shipped change; the task starts at its parent" },
  "prompt": {
    value: "FILE",
    help: "the request that the worker gets; default: a draft from the commit's message",
  },
  ...BUILD_FLAGS,
};

function requestOf(args: Args): NewTask {
  const [, name, stray] = args.positionals;
  const { repo, commit, prompt } = args.values;
  if (!name || stray || !repo || !commit) {
    throw new UsageError(`Usage: flowbench task ${ADD_USAGE}`);
  }
  return { name, repo, commit, prompt, ...buildOptions(args) };
}

async function add(bench: Bench, args: Args): Promise<number> {
  const request = requestOf(args);
  if (!isBench(args.values.bench ?? ".")) {
    throw new UsageError(
      "this folder is not a bench. `flowbench init` makes it one, or give --bench DIR.",
    );
  }
  const added = await addTask(request, {
    bench,
    sandbox: await sandboxFor(bench, args),
    signal: interruptSignal(),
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

async function check(bench: Bench, args: Args): Promise<number> {
  const names = args.positionals.length > 1 ? args.positionals.slice(1) : bench.taskNames;
  const tasks = names.length > 0 ? names.map((name) => bench.task(name)) : [bench.task()];
  const options = { sandbox: await sandboxFor(bench, args), signal: interruptSignal() };
  const findings: (TaskFinding & { task: string })[] = [];
  const printLine = args.switches.json ? note : print;
  for (const task of tasks) {
    for await (const finding of checkTask(task, options)) {
      findings.push({ task: task.name, ...finding });
      printLine(
        `${finding.result.padEnd(7)} ${task.name}: ${finding.subject}: ${finding.text}`,
      );
    }
  }
  const failed = findings.filter(({ result }) => result === "failed").length;
  printResult(
    args,
    { ok: failed === 0, findings },
    failed === 0 ? "No check failed." : `Checks that failed: ${failed}.`,
  );
  return failed === 0 ? EXIT.done : EXIT.failed;
}

function list(bench: Bench, args: Args): number {
  if (args.positionals.length > 1) throw new UsageError("Usage: flowbench task list");
  const tasks = listTasks(bench);
  printResult(args, { tasks }, taskTable(tasks));
  return EXIT.done;
}

const ACTIONS = { add, check, list };

export const command: Command = {
  usage: `${ADD_USAGE} | check [NAME…] | list`,
  details:
    `  add    turn a shipped change into a task; npm, pnpm, yarn and pytest projects need no other option
  check  test the oracles: the reference passes three times, the base fails, and each other solution does as listed
  list   the bench's tasks`,
  positionals: [1, Infinity],
  flags: { ...ADD_FLAGS, ...SANDBOX_FLAG, bench: FLAGS.bench, json: FLAGS.json },
  async run(args: Args): Promise<number> {
    const [typed] = args.positionals;
    const action = matchName(typed, Object.keys(ACTIONS)) as keyof typeof ACTIONS | undefined;
    if (!action) throw new UsageError(unknownName("action", typed, Object.keys(ACTIONS)));
    const stray = action === "add"
      ? undefined
      : Object.keys(ADD_FLAGS).find((flag) => args.values[flag]);
    if (stray) throw new UsageError(`--${stray} is only for \`task add\`. Leave it out.`);
    return await ACTIONS[action](await loadBench(args.values.bench, METRICS), args);
  },
};
