import { join, relative } from "@std/path";
import { type Bench, BENCH_FILE } from "../../bench/bench.ts";
import { NAME_PATTERN, NAME_RULE } from "../../bench/fields.ts";
import { benchContext } from "../../bench/image.ts";
import { originLine } from "../../bench/origins.ts";
import type { ServicesFile } from "../../bench/services.ts";
import { buildTask, type Task } from "../../bench/task.ts";
import { taskFileSchema } from "../../bench/task_schema.ts";
import { maskFiles } from "../../languages/overlay.ts";
import type { BenchSandbox } from "../../sandbox/sandbox.ts";
import { UsageError } from "../../system/errors.ts";
import {
  copyFiles,
  exists,
  makeFolder,
  remove,
  writeAtomic,
  writeText,
} from "../../system/files.ts";
import { isGitUrl } from "../../system/git/git.ts";
import { tempFolder } from "../../system/places.ts";
import { announce } from "../../system/progress.ts";
import { matchName } from "../../system/suggest.ts";
import { readUserText } from "../../system/user_text.ts";
import { placeInRepo } from "../../workspace/bench_in_repo.ts";
import { fetchChange, type WantedChange } from "../change/fetch_change.ts";
import {
  doubtfulTests,
  exportFiles,
  exportPatch,
  layoutOf,
  splitProtected,
} from "../change/layout.ts";
import { draftTexts } from "../fairness/drafts.ts";
import { describeFaults, faultsOf } from "../fairness/review_texts.ts";
import { Refusal } from "../refusal.ts";
import { SharedWork } from "../trial/shared_work.ts";
import {
  describeLeftOut,
  type DraftRequirement,
  type LeftOut,
  listLeftOut,
  testTitles,
} from "../trial/test_outcomes.ts";
import type { Tried } from "../trial/trial.ts";
import { tryChange } from "../trial/try_change.ts";
import { chooseToolchain, type Stated } from "./choose_toolchain.ts";
import { labelsFor } from "./labels.ts";
import { discardHalfTasks, publishTask, refuseToOverwrite } from "./publish_task.ts";
import { taskFileText } from "./task_file.ts";

/**
 * A task is tried in a draft of the bench, which must then hold the bench's Dockerfile too.
 * Returns a function that takes it out again, so that it is not copied back.
 */
function lendDockerfile(
  image: string | undefined,
  { bench, draft }: { bench: string; draft: string },
): () => void {
  const folder = image === undefined ? null : benchContext(bench, image);
  if (folder === null) return () => {};
  copyFiles(join(bench, folder), join(draft, folder));
  return () => remove(join(draft, folder));
}

/** What the user says of how a repo is built and tested. */
export interface BuildOptions extends Stated {
  testFiles?: string[];
  services?: ServicesFile;
  image?: string;
}

export interface NewTask extends BuildOptions, WantedChange {
  name: string;
  /** A file that holds the request. */
  prompt?: string;
}

export interface AddedTask extends Pick<Tried, "requirements" | "guards" | "warnings"> {
  name: string;
  base: string;
  /** The last of `commits`. */
  commit: string;
  /** Oldest first. */
  commits: string[];
  toolchain: string;
  labels: string[];
  left_out: Tried["leftOut"];
  support_files: Tried["support"];
  /** The prompt seems to say how the change was made. */
  tells_fix: boolean;
  /** Relative to the bench. */
  files: Record<"task" | "prompt" | "brief" | "tests" | "reference", string>;
}

export interface AddContext {
  bench: Bench;
  sandbox: BenchSandbox;
  signal?: AbortSignal;
  /** Given when several commits of one repo are added. */
  shared?: SharedWork;
  /** The whole suite may wait until the task is first used. */
  defersSuite?: boolean;
  /** Nobody chose the commit, so it must say what was wanted. */
  needsRequest?: boolean;
  /** Is given the task as it will be, just before the bench has it. */
  beforePublishing?(task: Task): Promise<void>;
  /** Is told each slow step. By default they are printed. */
  progress?: (step: string) => void;
}

function filesFor(name: string, bench: Bench): AddedTask["files"] {
  if (!NAME_PATTERN.test(name) || /\.repo$/i.test(name)) {
    const shown = name.slice(0, 80);
    throw new UsageError(
      `"${shown}" cannot name a task. A name has ${NAME_RULE}, and no .repo at its end.`,
    );
  }
  const known = matchName(name, bench.taskNames);
  if (known) {
    throw new UsageError(`the task ${known} exists. Give another name, or delete its files first.`);
  }
  refuseToOverwrite(bench.root, name);
  return {
    task: `tasks/${name}.jsonc`,
    prompt: `tasks/${name}.md`,
    brief: `hidden/${name}/brief.md`,
    tests: `hidden/${name}/files`,
    reference: `reference/${name}.patch`,
  };
}

/** A matrix line that names no task means the only one. It must still mean it beside a second. */
async function keepDefaultTask(bench: Bench): Promise<void> {
  const path = join(bench.root, BENCH_FILE);
  if (bench.defaultTask || bench.taskNames.length !== 1 || !exists(path)) return;
  const { applyEdits, modify } = await import("jsonc-parser");
  const text = readUserText(path);
  const formattingOptions = { insertSpaces: true, tabSize: 2 };
  const edits = modify(text, ["defaultTask"], bench.taskNames[0], { formattingOptions });
  writeAtomic(path, applyEdits(text, edits));
}

function readPrompt(path: string): string {
  const prompt = readUserText(path);
  if (prompt.trim() === "") {
    throw new UsageError(`${path} is empty. Write the request that the worker gets.`);
  }
  return prompt;
}

const NO_REQUEST = "neither its subject, nor a changelog or an issue, says what was wanted.";

/** Nobody could meet a requirement that no text conveys. */
function withoutUntold(tried: Tried, untold: readonly DraftRequirement[]): Tried {
  const requirements = tried.requirements.filter((requirement) => !untold.includes(requirement));
  const leftOut = untold.flatMap(({ tests }) => tests)
    .map((test): LeftOut => ({ test, reason: "untold" }));
  const warnings = describeLeftOut(leftOut);
  if (requirements.length === 0) {
    throw new Refusal("no_fair_requirement", `all its new tests are ${warnings[0]}`);
  }
  return {
    ...tried,
    requirements,
    leftOut: [...tried.leftOut, ...leftOut],
    warnings: [...tried.warnings, ...warnings],
  };
}

/**
 * Turns a shipped commit into a task. It drafts in a scratch folder, so a failure writes nothing.
 */
export async function addTask(request: NewTask, context: AddContext): Promise<AddedTask> {
  const { bench, sandbox, signal, shared = new SharedWork(), progress = announce } = context;
  const name = request.name.normalize();
  await discardHalfTasks(bench.root);
  const files = filesFor(name, bench);
  const ownPrompt = request.prompt === undefined ? undefined : readPrompt(request.prompt);
  using scratch = tempFolder();
  const root = makeFolder(join(scratch.path, "bench"));

  // Read the change.
  const change = await fetchChange(makeFolder(join(scratch.path, "git")), request);
  const commits = change.commits.map(({ id }) => id);
  if (commits.length > 1) {
    progress(`The task joins ${commits.map((id) => id.slice(0, 8)).join(", ")}.`);
  } else if (change.commits[0].isMerge) {
    progress(
      `${request.commit} is a merge, so the task is all that it brought to its first parent.`,
    );
  }
  const layout = await layoutOf(change, request.testFiles);
  const { testGlobs, tests, obsolete, source } = layout;
  const drafts = await draftTexts(change, layout.isTest);
  const lacksRequest = !drafts.hasRequest && ownPrompt === undefined;
  if (lacksRequest && context.needsRequest) throw new Refusal("no_request", NO_REQUEST);
  const toolchain = await chooseToolchain(change, { stated: request, tests });
  const { protect, edited } = splitProtected(change, toolchain.protect);
  const overlay = join(root, files.tests);
  await exportPatch(change, join(root, files.reference));
  await exportFiles(change, [...new Set([...tests, ...edited])], overlay);
  const prompt = ownPrompt ?? drafts.prompt;
  writeText(join(root, files.prompt), prompt);

  // Run its tests on both sides.
  const { tools, env, allow } = toolchain;
  const { services } = request;
  const repo = { git: change.source, commit: change.base, lfs: change.lfs };
  const editedConfig = toolchain.protect.filter((glob) => !protect.includes(glob));
  const oracle = {
    overlay: files.tests,
    restore: [...testGlobs, ...editedConfig],
    remove: obsolete.length > 0 ? obsolete : undefined,
  };
  const { image } = request;
  const giveBack = lendDockerfile(image, { bench: bench.root, draft: root });
  const outcome = await tryChange({
    name,
    root,
    known: {
      repo,
      tools,
      env,
      services,
      protect,
      ...image && { image },
    },
    oracle,
    toolchain,
    sandbox,
    signal,
    shared,
    progress,
    change,
    prompt,
    isGiven: (path) => layout.isTest(path) || edited.includes(path),
    defersSuite: context.defersSuite ?? false,
    mayBeTap: request.format === undefined,
  });
  giveBack();

  // Write the task.
  const { text: brief, untold } = drafts.brief(outcome.requirements, prompt);
  const tried = withoutUntold(outcome, untold);
  const { setup, suite, typecheck, testCommand, test, requirements, guards, warnings } = tried;
  writeText(join(root, files.brief), brief);
  const faults = faultsOf({ prompt, brief }, drafts.code);
  const labels = labelsFor(change, { isTest: layout.isTest, code: drafts.code });
  const file = {
    $schema: "../schemas/task.schema.json",
    title: drafts.title,
    labels,
    repo: isGitUrl(repo.git) ? repo : { ...repo, git: relative(bench.root, repo.git) || "." },
    image,
    tools,
    env,
    services,
    setup,
    suite,
    typecheck,
    findGuards: tried.findGuards,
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
  // Ctrl-C also ends the tests, whose results then mean nothing.
  signal?.throwIfAborted();
  await keepDefaultTask(bench);
  const heading = [originLine(commits), ...listLeftOut(tried.leftOut)];
  await context.beforePublishing?.(buildTask(name, taskFileSchema.parse(file), root));
  const doubts = doubtfulTests(layout, overlay);
  if (await placeInRepo(bench.root, change.base) !== null) maskFiles(overlay);
  await publishTask(bench.root, { name, draft: root, taskFile: taskFileText(file, heading) });
  if (lacksRequest) warnings.push(`${NO_REQUEST} Write the request in ${files.prompt}.`);
  warnings.push(...doubts, ...describeFaults(faults));
  return {
    name,
    base: change.base,
    commit: commits.at(-1)!,
    commits,
    toolchain: toolchain.name,
    labels,
    files,
    requirements,
    guards,
    left_out: tried.leftOut,
    support_files: tried.support,
    tells_fix: faults.tellsFix.length > 0,
    warnings,
  };
}
