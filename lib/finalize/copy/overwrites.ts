// Which of a worker's files a check does not see as they were left. docs/scoring.md gives the
// rules.
import type { Task } from "../../bench/task.ts";
import type { CheckSpec, OracleSpec } from "../../bench/task_schema.ts";
import { configGlobs } from "../../languages/config_files.ts";
import { isConfig } from "../../languages/file_kinds.ts";
import {
  inlineTestsPath,
  mayHoldInlineTests,
  sourceOfInlineTests,
  splitSource,
} from "../../languages/inline_tests.ts";
import type { Language } from "../../languages/language.ts";
import { overlayOf } from "../../languages/overlay.ts";
import { LANGUAGES } from "../../languages/registry.ts";
import { TestFiles } from "../../languages/test_files.ts";
import { distinct } from "../../system/collections.ts";
import {
  changedPaths,
  type GitTree,
  isSameIn,
  LINK_MODE,
  type Tree,
  treeAt,
} from "../../system/git/tree.ts";
import { globMatcher } from "../../system/globs.ts";
import type { Submission } from "../../workspace/solutions.ts";
import { mergeSharedFile } from "./shared_file.ts";

/**
 * The worker's source files, each with the hidden inline tests in place of its own, or else with
 * those of the base. `changed` are the files that the worker wrote.
 */
async function withHiddenInlineTests(
  changed: readonly string[],
  { base, result, overlay }: Record<"base" | "result" | "overlay", Tree>,
): Promise<{ path: string; text: string }[]> {
  const tested = overlay.paths.flatMap((path) => sourceOfInlineTests(path) ?? []);
  const paths = [...new Set([...tested, ...changed.filter(mayHoldInlineTests)])];
  const files = [];
  for (const path of paths.filter((path) => result.paths.includes(path))) {
    const own = splitSource(path, await result.read(path));
    const tests = tested.includes(path)
      ? (await overlay.read(inlineTestsPath(path))).trim()
      : splitSource(path, await base.read(path)).tests;
    if (tests !== own.tests) files.push({ path, text: `${own.product}\n\n${tests}\n` });
  }
  return files;
}

type Source =
  | { source: "base" | "nothing" }
  | { source: "overlay"; file: string }
  | { source: "merged"; text: string };

export type Overwrite = Source & {
  path: string;
  /** It undoes a change to what steers the check. */
  steering?: boolean;
};

export interface ScoredSnapshot {
  task: Task;
  submission: Submission;
  snapshot: string;
  /** The worker's changes to a runner's config stay. */
  ownConfig?: boolean;
}

/** A task is in a language if its `protect` or `restore` covers that language's manifest. */
export function languagesOf({ protect, milestones }: Task): Language[] {
  const isShielded = globMatcher([
    ...protect,
    ...milestones.flatMap(({ oracle }) => oracle.restore ?? []),
  ]);
  return LANGUAGES.filter(({ manifest }) => isShielded(manifest));
}

function isOracle(spec: CheckSpec | OracleSpec): spec is OracleSpec {
  return "files" in spec;
}

/** Whether a check must not be steered by the worker's version of a file. */
function shieldFor(spec: CheckSpec | OracleSpec, task: Task): (path: string) => boolean {
  const isProtected = globMatcher(task.protect);
  // The suite is the worker's own, so it runs with the worker's config.
  if ("minTests" in spec) return (path) => isProtected(path) && !isConfig(path);
  if (!isOracle(spec)) return isProtected;
  const inAnyPackage = globMatcher(languagesOf(task).flatMap(configGlobs));
  const isRestored = globMatcher(spec.restore ?? []);
  return (path) => isProtected(path) || inAnyPackage(path) || (isRestored(path) && isConfig(path));
}

async function textIn(tree: Tree, path: string): Promise<string | undefined> {
  return tree.paths.includes(path) ? await tree.read(path) : undefined;
}

/** The trees before and after the work, and the paths that it adds, changes or deletes. */
export async function snapshotChange(
  { submission: { gitDir, base: baseId }, snapshot }: ScoredSnapshot,
): Promise<{ base: GitTree; result: GitTree; changed: string[] }> {
  const [base, result] = await Promise.all([treeAt(gitDir, baseId), treeAt(gitDir, snapshot)]);
  return { base, result, changed: changedPaths(base, result) };
}

/** What a check sees in place of the snapshot's own files. */
export async function overwritesFor(
  spec: CheckSpec | OracleSpec,
  work: ScoredSnapshot,
): Promise<Overwrite[]> {
  const { task } = work;
  const oracle: Partial<OracleSpec> = isOracle(spec) ? spec : {};
  const { restore = [], remove = [] } = oracle;
  const overlay = overlayOf(task.root, oracle);
  const isShielded = shieldFor(spec, task);
  const isNamed = globMatcher(restore);
  const { base, result, changed } = await snapshotChange(work);
  const candidates = changed.filter((path) => isShielded(path) || isNamed(path))
    .filter((path) => !remove.includes(path));
  const overwrites: Overwrite[] = remove.map((path) => ({ path, source: "nothing" }));
  const restoresInline = restore.length > 0 &&
    languagesOf(task).some(({ splitInlineTests }) => splitInlineTests);
  if (candidates.length === 0 && overlay.paths.length === 0 && !restoresInline) return overwrites;

  const tests = new TestFiles({ base, result, overlay, globs: restore });

  /** Null leaves the worker's file. */
  async function overwriteOf(path: string): Promise<Overwrite | null> {
    const inOverlay = overlay.paths.includes(path);
    const whole: Overwrite = inOverlay
      ? { path, source: "overlay", file: overlay.fileOf(path) }
      : { path, source: base.paths.includes(path) ? "base" : "nothing" };
    const isChanged = !isSameIn(path, base, result);
    if (!isShielded(path)) {
      if (!isChanged) return whole;
      const isTest = inOverlay ? await tests.isTest(path) : await tests.isSurelyTest(path);
      return isTest ? whole : null;
    }
    if (await tests.inTestFolder(path)) return whole;
    // A link could lead anywhere.
    if (isChanged && result.entries.get(path)?.mode === LINK_MODE) {
      return { ...whole, steering: true };
    }
    const isOwn = work.ownConfig && isChanged && isConfig(path);
    const shared = LANGUAGES.flatMap(({ sharedFiles }) => sharedFiles).find(({ globs }) =>
      globMatcher(globs)(path)
    );
    if (!shared) return isOwn ? null : { ...whole, steering: isChanged };
    const file = isOwn ? { ...shared, steers: () => false } : shared;
    const texts = { base: await textIn(base, path), worker: await textIn(result, path) };
    const withBase = await mergeSharedFile(file, { ...texts, original: texts.base }, spec.command);
    const merged = inOverlay
      ? await mergeSharedFile(file, { ...texts, original: await overlay.read(path) }, spec.command)
      : withBase;
    if (merged === "worker") return null;
    const steering = isChanged && withBase !== "worker";
    return merged === "original"
      ? { ...whole, steering }
      : { path, source: "merged", text: merged.text, steering };
  }

  const wholeFiles = overlay.paths.filter((path) => !sourceOfInlineTests(path));
  for (const path of new Set([...candidates, ...wholeFiles])) {
    const overwrite = await overwriteOf(path);
    if (overwrite) overwrites.push(overwrite);
  }
  const left = changed.filter((path) => !overwrites.some((it) => it.path === path));
  const inline = await withHiddenInlineTests(restoresInline ? left : [], { base, result, overlay });
  return [...overwrites, ...inline.map((file): Overwrite => ({ ...file, source: "merged" }))];
}

/**
 * Flags the worker's changes to a runner's config, if the oracle has no overlay. Only the suite
 * then runs the old tests, and it runs with that config, which could leave some out.
 */
export async function ownConfigFlags(work: ScoredSnapshot): Promise<string[]> {
  const { suite, protect, milestones } = work.task;
  if (!suite || protect.length === 0 || milestones.some(({ oracle }) => oracle.overlay)) return [];
  const own = (await snapshotChange(work)).changed.filter(globMatcher(protect)).filter(isConfig);
  return own.length > 0 ? [`the suite ran with the worker's changes to ${own.join(", ")}`] : [];
}

/** The files in which these checks undo a change to what steers them. */
export async function undoneSteering(
  specs: readonly (CheckSpec | OracleSpec)[],
  work: ScoredSnapshot,
): Promise<string[]> {
  const overwrites = await Promise.all(specs.map((spec) => overwritesFor(spec, work)));
  return distinct(overwrites.flat().filter(({ steering }) => steering).map(({ path }) => path));
}
