import { basename, join, resolve } from "@std/path";
import { unmasked } from "../languages/overlay.ts";
import type { ImageSource } from "../sandbox/images.ts";
import { UsageError } from "../system/errors.ts";
import { exists, isFolder, namesIn, walk } from "../system/files.ts";
import { isGitUrl } from "../system/git/git.ts";
import { hashFile, hashValue } from "../system/hash.ts";
import { unknownName } from "../system/suggest.ts";
import { readUserText } from "../system/user_text.ts";
import { type Brief, CANARY, parseBrief } from "./brief.ts";
import { benchPath } from "./fields.ts";
import { readJsoncSource } from "./jsonc_file.ts";
import { checkSources, errorAt, type KeyPath } from "./source.ts";
import {
  type MetricOptions,
  type OracleSpec,
  type Requirement,
  type TaskFile,
  taskFileSchema,
  taskFileSchemaFor,
} from "./task_schema.ts";

/** Files by their path in some folder, each with its whole path on this machine. */
export type FileMap = Record<string, string>;

/** The layout that a task was written in: ours, a folder with a verify.sh, or Harbor's. */
export type Shape = "flowbench" | "verify" | "harbor";

/** The container that a task's verifier and solution script were written for. */
export interface Container {
  image: string | null;
  /** Where the scripts expect the work copy. */
  workdir: string;
  env: Record<string, string>;
  /** Set if the work is the whole container, and not only the files at `workdir`. */
  whole?: WholeContainer;
}

/** A container that the worker itself works in, and that the verifier gets as the worker left it. */
export interface WholeContainer {
  image: ImageSource;
  /** By default, the image's. */
  workdir?: string;
  /** Whether the verifier and the solution have the network. */
  allowsInternet: boolean;
  solutionEnv: Record<string, string>;
}

/** A script that judges the work as a whole, in the task's container. */
export interface Verifier {
  /** What it finds in /tests. */
  files: FileMap;
  /** Which of those files it is. */
  script: string;
  /** How it gives its result: by its exit code, or by a reward file in /logs/verifier. */
  result: "exit" | "reward";
}

export interface Milestone {
  prompt: string;
  /** A patch or a solution folder; null if there is no reference solution. */
  reference: string | null;
  oracle: OracleSpec & { verifier?: Verifier };
  requirements: Requirement[];
  supersedes: string[];
}

export interface Task
  extends
    Omit<TaskFile, "prompt" | "reference" | "oracle" | "requirements" | "milestones" | "brief"> {
  name: string;
  /** The bench's folder, which paths in the task are relative to. */
  root: string;
  /** A task without `milestones` in its file has one. */
  milestones: Milestone[];
  brief: Brief;
  canaries: string[];
  shape: Shape;
  /** The files that the work starts from, where they do not lie together in `repo.folder`. */
  startingFiles?: FileMap;
  /** Whether files that git ignores, and empty folders, are part of the work. */
  keepsEveryFile: boolean;
  /** A second path at which the worker finds its work copy. */
  workAlias?: string;
  container?: Container;
  /** Its worker reaches only the model, whatever the settings say. */
  offline?: boolean;
  hashes: { prompt: string; brief: string; task: string; oracle: string };
}

/** The files of an oracle, relative to the bench. The brief is never among them. */
export function oracleFiles(root: string, entries: readonly string[]): string[] {
  const expand = (entry: string): string[] =>
    isFolder(join(root, entry))
      ? walk(join(root, entry)).map((path) => `${entry}/${path}`)
      : [entry];
  return entries.flatMap(expand).filter((path) => !/^hidden\/[^/]+\/brief\.md$/.test(path));
}

function readPrompt(path: string): string {
  const text = readUserText(path).trim();
  if (text !== "") return text;
  throw new UsageError(`${path} is empty. Write the request that the worker gets.`);
}

function findCanaries(brief: string, hiddenFiles: readonly string[]): string[] {
  const hiddenTexts = hiddenFiles
    .filter((path) => Deno.lstatSync(path).isFile)
    .map((path) => Deno.readTextFileSync(path));
  return [...new Set([brief, ...hiddenTexts].flatMap((text) => text.match(CANARY) ?? []))];
}

/** Makes a task from a checked file, reading all that it names. */
export function buildTask(name: string, file: TaskFile, root: string): Task {
  const { prompt, reference, oracle, requirements, milestones: listed, brief: briefPath, ...rest } =
    file;
  const ifPresent = (path: string): string | null => exists(join(root, path)) ? path : null;
  const only = { prompt, reference, oracle, requirements, supersedes: [] };
  const milestones = (listed ?? [only]).map((entry) => {
    const patch = entry.reference === undefined
      ? ifPresent(`reference/${name}.patch`)
      : entry.reference;
    return {
      ...entry,
      prompt: readPrompt(join(root, entry.prompt ?? `tasks/${name}.md`)),
      reference: patch && join(root, patch),
    } as Milestone;
  });
  const briefFile = briefPath ?? ifPresent(`hidden/${name}/brief.md`);
  const briefSource = briefFile && readUserText(join(root, briefFile));
  const brief = parseBrief(briefSource);
  const hidden = oracleFiles(
    root,
    milestones.flatMap(({ oracle }) => [...oracle.files, oracle.overlay ?? []].flat()),
  );
  const scoring = milestones.map(({ oracle, requirements, supersedes }) => ({
    oracle,
    requirements,
    supersedes,
  }));
  const conditions: unknown[] = [
    rest.allow,
    rest.tools,
    rest.setup ?? null,
    rest.trust.interrupt?.afterEdits ?? null,
  ];
  if (rest.services) conditions.push({ services: rest.services });
  const { git } = rest.repo;
  return {
    ...rest,
    repo: git && !isGitUrl(git) ? { ...rest.repo, git: resolve(root, git) } : rest.repo,
    name,
    root,
    shape: "flowbench",
    keepsEveryFile: false,
    milestones,
    brief,
    canaries: findCanaries(briefSource ?? "", hidden.map((path) => join(root, path))),
    hashes: {
      prompt: hashValue(milestones.map((milestone) => milestone.prompt)),
      brief: hashValue(brief.text),
      task: hashValue(rest.env ? [conditions, rest.env] : conditions),
      oracle: hashValue([
        Object.fromEntries(hidden.map((path) => [unmasked(path), hashFile(join(root, path))])),
        scoring,
        rest.suite ?? null,
        rest.typecheck ?? null,
        rest.protect,
        ...rest.findGuards ? [rest.findGuards] : [],
      ]),
    },
  };
}

function checkPaths(
  file: TaskFile,
  root: string,
  fail: (keys: KeyPath, message: string) => Error,
): void {
  const check = (keys: KeyPath, path: string | null | undefined): void => {
    if (path && !exists(join(root, path))) {
      throw fail(keys, `${path} is not in the bench. Create it, or fix the path.`);
    }
  };
  check(["repo", "folder"], file.repo.folder);
  check(["brief"], file.brief);
  file.solutions.forEach((solution, index) => check(["solutions", index], solution.patch));
  (file.milestones ?? [file]).forEach(({ prompt, reference, oracle }, index) => {
    const keys = file.milestones ? ["milestones", index] : [];
    check([...keys, "prompt"], prompt);
    check([...keys, "reference"], reference);
    for (const path of [...oracle?.files ?? [], oracle?.overlay]) check([...keys, "oracle"], path);
  });
}

function checkIds(
  task: Task,
  metrics: readonly MetricOptions[],
  fail: (keys: KeyPath, message: string) => Error,
): void {
  const requirements = task.milestones.flatMap((milestone) => milestone.requirements);
  const ids = requirements.map(({ id }) => id);
  const twice = ids.find((id, index) => ids.indexOf(id) !== index);
  if (twice) throw fail(["requirements"], `two requirements have the id "${twice}". Rename one.`);
  const mustKnow = (key: string, kind: string, used: readonly string[], known: string[]): void => {
    const unknown = used.find((id) => !known.includes(id));
    if (unknown) throw fail([key], unknownName(kind, unknown, known));
  };
  mustKnow("requirements", "fact", requirements.flatMap(({ facts }) => facts), [
    ...task.brief.facts.keys(),
  ]);
  mustKnow("solutions", "requirement", task.solutions.flatMap(({ fails }) => fails), ids);
  const guards = task.milestones.flatMap(({ oracle }) => oracle.guards);
  mustKnow(
    "milestones",
    "requirement",
    task.milestones.flatMap(({ supersedes }) => supersedes),
    ids,
  );
  const knownNames: Record<string, string[]> = {
    "requirement": ids,
    "requirement or guard": [...ids, ...guards],
    "milestone": task.milestones.map((_, index) => `${index + 1}`),
  };
  for (const metric of metrics) {
    for (const [kind, used] of Object.entries(metric.references?.(task.trust) ?? {})) {
      mustKnow("trust", kind, used, knownNames[kind]);
    }
  }
  const { interrupt } = task.trust;
  const tasks = namesIn(join(task.root, "tasks")).flatMap((file) =>
    /^(.*)(?<!\.repo)\.jsonc$/i.exec(file)?.[1] ?? []
  );
  mustKnow("trust", "task", interrupt?.baseline ? [interrupt.baseline] : [], tasks);
}

/** Without `metrics`, their options under `trust` go unchecked. */
export function readTask(path: string, root: string, metrics?: readonly MetricOptions[]): Task {
  const own = readJsoncSource(path);
  const parent = Object.entries(Object(own.value)).find(([key]) => key.toLowerCase() === "extends")
    ?.[1];
  const parentPath = benchPath.safeParse(parent).data;
  if (parentPath && !exists(join(root, parentPath))) {
    throw errorAt(
      own,
      ["extends"],
      `${parentPath} is not in the bench. Give its path from the bench's folder.`,
    );
  }
  const sources = parentPath ? [readJsoncSource(join(root, parentPath)), own] : [own];
  const file = checkSources(sources, metrics ? taskFileSchemaFor(metrics) : taskFileSchema);
  const fail = (keys: KeyPath, message: string): Error => errorAt(own, keys, message);
  checkPaths(file, root, fail);
  const task = buildTask(basename(path).replace(/\.jsonc$/i, "").normalize(), file, root);
  checkIds(task, metrics ?? [], fail);
  return task;
}
