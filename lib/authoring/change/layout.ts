import { dirname, join } from "@std/path";
import { isCode } from "../../languages/file_kinds.ts";
import {
  inlineChanges,
  inlineTestsPath,
  sourceOfInlineTests,
  splitSource,
} from "../../languages/inline_tests.ts";
import { TEST_FOLDERS, TestFiles, USUAL_TESTS } from "../../languages/test_files.ts";
import { makeFolder, readTextIfAny, writeText } from "../../system/files.ts";
import { git } from "../../system/git/git.ts";
import { folderTree } from "../../system/git/tree.ts";
import { escapeGlob, globMatcher } from "../../system/globs.ts";
import { Refusal } from "../refusal.ts";
import type { ShippedChange } from "./shipped_change.ts";

const SIGN_OF_TESTS =
  /assert|expect|pytest|unittest|\btesting\b|\b(describe|it|test|ok)\s*[(.'"]|def test|@Test/;

export interface Layout {
  testGlobs: readonly string[];
  isTest: (path: string) => boolean;
  /** The test files that the change adds or edits. Inline tests count as a file of their own. */
  tests: string[];
  /** The test files that it deletes. */
  obsolete: string[];
  /** Globs of the files whose editing counts as coding. */
  source: string[];
}

/** The glob of a file's top folder or, for a file at the top, of its extension. */
function topGlob(path: string): string {
  const [top, below] = path.split("/");
  if (below) return `${escapeGlob(top)}/**`;
  return top.includes(".") ? `*.${top.split(".").at(-1)}` : escapeGlob(top);
}

/** Globs that cover these files, except for documentation and dot files. */
function sourceGlobs(paths: readonly string[]): string[] {
  const code = paths.filter((path) => !/^(\.|docs?\/)|\.md$/i.test(path));
  return [...new Set(code.map(topGlob))].sort();
}

/** Tells a change's tests from its code. */
export async function layoutOf(
  change: ShippedChange,
  testGlobs: readonly string[] = USUAL_TESTS,
): Promise<Layout> {
  const project = {
    ...change.trees,
    overlay: folderTree(),
    isShipped: true,
    globs: testGlobs,
  };
  const isTest = await new TestFiles(project).sortChanged();
  const tests = change.written.filter(isTest);
  const sources = change.written.filter((path) => !isTest(path));
  const inline = await inlineChanges(change.trees, sources);
  const short = change.commits.map(({ id }) => id.slice(0, 12)).join("+");
  if (tests.length === 0 && inline.length === 0) {
    const examples = change.written.slice(0, 8).join(", ") || "(no file)";
    throw new Refusal(
      "no_tests",
      `${short} adds or changes no test, so nothing could judge a worker. Give another commit, or ` +
        `--test-files GLOB if one of these is a test: ${examples}`,
    );
  }
  const code = [...change.written, ...change.deleted].filter((path) => !isTest(path));
  const onlyTests = inline.filter(({ changesProduct }) => !changesProduct);
  if (code.length === onlyTests.length) {
    throw new Refusal(
      "no_source",
      `${short} changes only tests, so there is no work. Give another commit.`,
    );
  }
  const source = sourceGlobs([...change.trees.result.paths.filter(isCode), ...tests]);
  const isCovered = globMatcher(source);
  return {
    testGlobs,
    isTest,
    tests: [...tests, ...inline.map(({ path }) => inlineTestsPath(path))],
    obsolete: change.deleted.filter(isTest),
    source: code.some(isCovered) ? source : [...new Set([...source, ...sourceGlobs(code)])],
  };
}

/** Warns of a module such as `ab_test.py`, which every worker would get with the hidden tests. */
export function doubtfulTests({ testGlobs, tests }: Layout, overlay: string): string[] {
  if (testGlobs !== USUAL_TESTS) return [];
  const inTestFolder = globMatcher(TEST_FOLDERS);
  return tests.filter((path) => !inTestFolder(path) && isCode(path) && !sourceOfInlineTests(path))
    .filter((path) => !SIGN_OF_TESTS.test(readTextIfAny(join(overlay, path)) ?? ""))
    .map((path) =>
      `${path} is named like a test, so every worker is given it, but it seems to hold none. ` +
      "If it is part of the work, add the task again with --test-files GLOBS."
    );
}

/**
 * A file that the change itself edits cannot be protected, since the worker must edit it too.
 * The hidden tests bring their own version of each `edited` file.
 */
export function splitProtected(
  change: ShippedChange,
  globs: readonly string[],
): { protect: string[]; edited: string[] } {
  const touched = [...change.written, ...change.deleted];
  const protect = globs.filter((glob) => !touched.some(globMatcher([glob])));
  return { protect, edited: change.written.filter(globMatcher(globs)) };
}

export async function exportPatch(change: ShippedChange, path: string): Promise<void> {
  const { gitDir, trees: { base, result } } = change;
  makeFolder(dirname(path));
  await git(gitDir, [
    "diff",
    "--binary",
    "--no-renames",
    `--output=${path}`,
    base.commit,
    result.commit,
  ]);
}

/** Writes files into a folder as the change leaves them. */
export async function exportFiles(
  change: ShippedChange,
  files: readonly string[],
  folder: string,
): Promise<void> {
  const { gitDir, commit } = change.trees.result;
  await git(gitDir, ["read-tree", commit]);
  const input = files.filter((path) => !sourceOfInlineTests(path)).map((path) => `${path}\0`).join(
    "",
  );
  const workTree = `--work-tree=${makeFolder(folder)}`;
  await git(gitDir, [workTree, "checkout-index", "-f", "-z", "--stdin"], { input });
  for (const path of files) {
    const source = sourceOfInlineTests(path);
    if (!source) continue;
    const { tests } = splitSource(source, await git(gitDir, ["show", `${commit}:${source}`]));
    writeText(join(folder, path), `${tests}\n`);
  }
}
