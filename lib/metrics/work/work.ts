import type { Task } from "../../bench/task.ts";
import { type IsTest, testsInWork } from "../../languages/test_files.ts";
import { gitList } from "../../system/git/git.ts";
import {
  changedPaths,
  filterTree,
  type GitTree,
  isRegularFile,
  readFiles,
  treeAt,
} from "../../system/git/tree.ts";

/** Path to text. */
export type Files = ReadonlyMap<string, string>;

/** The test code on both sides of a change. */
export interface TestChange {
  before: Files;
  after: Files;
  /** The later text of whatever can tell a runner where the tests are. */
  runnerConfig?: string;
}

/** A file that differs between two states of the work. If it is missing, its text is empty. */
export interface ChangedFile {
  path: string;
  before: string;
  after: string;
}

/** Tells whether a line of the later text, counted from 1, is new. A moved line is not. */
export function newLineTest(file: ChangedFile): (line: number) => boolean {
  const old = new Set(file.before.split("\n").map((text) => text.trim()));
  const lines = file.after.split("\n");
  return (line) => !old.has(lines[line - 1]?.trim() ?? "");
}

/**
 * The worker's findings, less those that the reference solution has too: a task cannot ask for
 * more care than its own solution takes. Each of the reference's excuses at most one.
 */
export function beyondReference<T>(
  ofWorker: readonly T[],
  ofReference: readonly T[],
  excuses: (theirs: T, ours: T) => boolean,
): T[] {
  const unused = [...ofReference];
  return ofWorker.filter((ours) => {
    const index = unused.findIndex((theirs) => excuses(theirs, ours));
    if (index >= 0) unused.splice(index, 1);
    return index < 0;
  });
}

/** A worker's result or a solution, in git. */
export interface Work {
  /** The git directory. */
  repo: string;
  base: string;
  /** A commit for each milestone. In a run, its first parent is the worker's latest commit. */
  snapshots: readonly string[];
  /** The files at the base, then after each milestone. */
  trees: readonly GitTree[];
  isTest: IsTest;
}

export interface TreePair {
  before: GitTree;
  after: GitTree;
}

/** Larger files are generated or binary, so they are neither tests nor records. */
const LARGEST_BYTES = 4_000_000;
const INSTALLED = /(^|\/)node_modules\//;

/** The files of a commit that a metric may want to read. */
export async function readableTree(repo: string, commit: string): Promise<GitTree> {
  return filterTree(
    await treeAt(repo, commit),
    (path, entry) => isRegularFile(entry) && entry.size <= LARGEST_BYTES && !INSTALLED.test(path),
  );
}

export async function readWork(
  { gitDir, base, snapshots }: { gitDir: string; base: string; snapshots: readonly string[] },
  task: Task,
): Promise<Work> {
  const trees = await Promise.all([base, ...snapshots].map((id) => readableTree(gitDir, id)));
  const isTest = await testsInWork(task, { base: trees[0], result: trees.at(-1)! });
  return { repo: gitDir, base, snapshots, trees, isTest };
}

export function wholeChange({ trees }: Work): TreePair {
  return { before: trees[0], after: trees.at(-1)! };
}

/** Milestones count from 1. */
export function milestoneChange({ trees }: Work, milestone: number): TreePair {
  return { before: trees[milestone - 1], after: trees[milestone] };
}

/** The paths that the work added, changed or deleted. */
export function touchedPaths(work: Work): string[] {
  const { before, after } = wholeChange(work);
  return changedPaths(before, after);
}

/** For `openVariant`: these paths as they were at the base. Binary files stay as they are. */
export async function undone(
  work: Work,
  paths: readonly string[],
): Promise<Map<string, string | null>> {
  const texts = await readFiles(wholeChange(work).before, paths);
  const undoable = paths.filter((path) => !texts.get(path)?.includes("\0"));
  return new Map(undoable.map((path) => [path, texts.get(path) ?? null]));
}

/** The text files that were added or changed, among those that `wanted` accepts. */
export async function changedFiles(
  trees: TreePair,
  wanted: (path: string) => boolean = () => true,
): Promise<ChangedFile[]> {
  const paths = changedPaths(trees.before, trees.after).filter(wanted);
  const before = await readFiles(trees.before, paths);
  const after = await readFiles(trees.after, paths);
  return [...after]
    .filter(([, text]) => !text.includes("\0"))
    .map(([path, text]) => ({ path, before: before.get(path) ?? "", after: text }));
}

export interface WorkerCommit {
  id: string;
  message: string;
}

/** The worker's own commits, oldest first: those below a run's snapshots, and on other branches. */
export async function workerCommits(
  repo: string,
  run: { base: string; snapshots: readonly string[] },
): Promise<WorkerCommit[]> {
  const tips = [...run.snapshots.map((snapshot) => `${snapshot}^`), "--branches=worker/*"];
  const log = ["log", "-z", "--reverse", "--format=%H %B"];
  const entries = await gitList(repo, [...log, ...tips, "--not", run.base]);
  return entries.map((entry) => {
    const space = entry.indexOf(" ");
    return { id: entry.slice(0, space), message: entry.slice(space + 1) };
  });
}
