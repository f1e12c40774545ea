import { join, relative } from "@std/path";
import { type Bench, BENCH_FILE } from "../../bench/bench.ts";
import { NAME_PATTERN, NAME_RULE } from "../../bench/fields.ts";
import { readTask } from "../../bench/task.ts";
import { UsageError } from "../../system/errors.ts";
import { copyFiles, exists, makeFolder, writeAtomic, writeText } from "../../system/files.ts";
import { readUserText } from "../../system/user_text.ts";
import { isGitUrl } from "../../system/git.ts";
import { tempFolder } from "../../system/places.ts";
import { matchName } from "../../system/suggest.ts";
import type { BenchSandbox } from "../../workspace/bench_sandbox.ts";
import { doubtfulTests, exportChange, layoutOf, splitProtected } from "../change/layout.ts";
import { chooseToolchain, type Stated } from "./choose_toolchain.ts";
import { draftBrief, draftPrompt, taskFileText } from "./drafts.ts";
import { fetchChange } from "../change/shipped_change.ts";
import { listLeftOut, testTitles } from "../trial/test_outcomes.ts";
import { type Tried, tryChange } from "../trial/try_change.ts";
import { unstatedWarning } from "../check/unstated_names.ts";

export interface NewTask extends Stated {
  name: string;
  repo: string;
  commit: string;
  /** A file that holds the request. */
  prompt?: string;
  testFiles?: string[];
}

export interface AddedTask extends Pick<Tried, "requirements" | "guards" | "warnings"> {
  name: string;
  base: string;
  commit: string;
  toolchain: string;
  left_out: Tried["leftOut"];
  support_files: Tried["support"];
  /** Relative to the bench. */
  files: Record<"task" | "prompt" | "brief" | "tests" | "reference", string>;
}

function filesFor(name: string, bench: Bench): AddedTask["files"] {
  if (!NAME_PATTERN.test(name) || /\.repo$/i.test(name)) {
    throw new UsageError(
      `"${
        name.slice(0, 80)
      }" cannot name a task. A name has ${NAME_RULE}, and no .repo at its end.`,
    );
  }
  const known = matchName(name, bench.taskNames);
  if (known) {
    throw new UsageError(`the task ${known} exists. Give another name, or delete its files first.`);
  }
  const [prompt, reference] = [`tasks/${name}.md`, `reference/${name}.patch`];
  const taken = [prompt, reference, `hidden/${name}`].find((path) =>
    exists(join(bench.root, path))
  );
  if (taken) {
    throw new UsageError(`${join(bench.root, taken)} exists. Give another name, or move it away.`);
  }
  return {
    task: `tasks/${name}.jsonc`,
    prompt,
    brief: `hidden/${name}/brief.md`,
    tests: `hidden/${name}/files`,
    reference,
  };
}

/** A matrix line that names no task means the only one, and must go on meaning it when a second comes. */
async function keepDefaultTask(bench: Bench): Promise<void> {
  const path = join(bench.root, BENCH_FILE);
  if (bench.defaultTask || bench.taskNames.length !== 1 || !exists(path)) return;
  const { applyEdits, modify } = await import("jsonc-parser");
  const text = readUserText(path);
  const formattingOptions = { insertSpaces: true, tabSize: 2 };
  writeAtomic(
    path,
    applyEdits(text, modify(text, ["defaultTask"], bench.taskNames[0], { formattingOptions })),
  );
}

/** Turns a shipped commit into a task. It is drafted in a scratch folder, so a failure leaves the bench as it was. */
export async function addTask(
  request: NewTask,
  context: { bench: Bench; sandbox: BenchSandbox; signal?: AbortSignal },
): Promise<AddedTask> {
  const { bench, sandbox, signal } = context;
  const name = request.name.normalize();
  const files = filesFor(name, bench);
  const written = request.prompt === undefined ? undefined : readUserText(request.prompt);
  if (written?.trim() === "") {
    throw new UsageError(`${request.prompt} is empty. Write the request that the worker gets.`);
  }
  using scratch = tempFolder();
  const [gitDir, root] = ["git", "bench"].map((part) => makeFolder(join(scratch.path, part)));
  const change = await fetchChange(gitDir, request);
  const layout = await layoutOf(change, request.testFiles);
  const { testGlobs, tests, obsolete, source } = layout;
  const toolchain = await chooseToolchain(change, { stated: request, tests });
  const { protect, edited } = splitProtected(change, toolchain.protect);
  const to = { patch: join(root, files.reference), overlay: join(root, files.tests) };
  await exportChange(change, { ...to, files: [...new Set([...tests, ...edited])] });
  writeText(join(root, files.prompt), written ?? draftPrompt(change.message));

  const { tools, env, testCommand, allow } = toolchain;
  const repo = { git: change.source, commit: change.base };
  const restore = [...testGlobs, ...toolchain.protect.filter((glob) => !protect.includes(glob))];
  const oracle = {
    overlay: files.tests,
    restore,
    remove: obsolete.length > 0 ? obsolete : undefined,
  };
  const trial = {
    name,
    root,
    known: { repo, tools, env, protect },
    oracle,
    toolchain,
    sandbox,
    signal,
  };
  const isGiven = (path: string): boolean => layout.isTest(path) || edited.includes(path);
  const tried = await tryChange({
    ...trial,
    change,
    isGiven,
    mayBeTap: request.format === undefined,
  });
  const { setup, suite, typecheck, test, requirements, guards, warnings } = tried;

  writeText(join(root, files.brief), draftBrief(requirements));
  const file = {
    $schema: "../schemas/task.schema.json",
    title: draftPrompt(change.message).split("\n")[0],
    repo: isGitUrl(repo.git) ? repo : { ...repo, git: relative(bench.root, repo.git) || "." },
    tools,
    env,
    setup,
    suite,
    typecheck,
    testCommand,
    allow,
    source,
    protect,
    requirements,
    solutions: [],
    trust: {
      meantToChange: [...new Set(requirements.flatMap(testTitles))],
    },
    oracle: { ...test, ...tried.oracle, guards },
  };
  await keepDefaultTask(bench);
  copyFiles(root, bench.root);
  const heading = [`Made from commit ${change.commit}.`, ...listLeftOut(tried.leftOut)];
  writeAtomic(join(bench.root, files.task), taskFileText(file, heading));
  warnings.push(...doubtfulTests(layout, to.overlay));
  warnings.push(...await unstatedWarning(readTask(join(bench.root, files.task), bench.root)));
  return {
    name,
    base: change.base,
    commit: change.commit,
    toolchain: toolchain.name,
    files,
    requirements,
    guards,
    left_out: tried.leftOut,
    support_files: tried.support,
    warnings,
  };
}
