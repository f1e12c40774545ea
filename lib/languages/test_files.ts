// Is this file a test? Mining, scoring, the metrics and `review` all ask here. A task's globs say
// which files may be. Where they go only by a name, the content and the users of a file decide.

import { basename, dirname, extname, relative } from "@std/path";
import { tryGit } from "../system/git/git.ts";
import { changedPaths, type GitTree, type Tree } from "../system/git/tree.ts";
import { globMatcher } from "../system/globs.ts";
import { isConfig } from "./file_kinds.ts";
import { overlayOf } from "./overlay.ts";
import { languageOf, LANGUAGES } from "./registry.ts";

/** Tests, and the fixtures and snapshots that go with them. */
export const TEST_FOLDERS = [
  "**/{test,tests,spec,e2e,__tests__,__snapshots__,__mocks__,__fixtures__,testdata}/**",
  "t/**",
];

export const USUAL_TESTS: readonly string[] = [
  ...TEST_FOLDERS,
  "**/*[._-]{test,spec,test-d}.*",
  "**/test_*",
  "{test,tests}.*",
  "**/*{Test,Tests,Spec}.{cs,java,kt,php,scala,swift}",
  ...LANGUAGES.flatMap(({ testFiles = [] }) => testFiles),
];

/** A first guess, for where no content is at hand. */
export const isNamedLikeTest: IsTest = globMatcher(USUAL_TESTS);

export type IsTest = (path: string) => boolean;

/** Test tools give these folders their meaning, so they need hold no test. */
const FIXTURE_FOLDER = /(^|\/)(__\w+__|testdata)\//;

/** The most files of one folder that are read in search of a test. */
const FILES_TO_SAMPLE = 20;

export interface Project {
  base: GitTree;
  result: GitTree;
  /** The task's hidden tests. Empty while a task is being made. */
  overlay: Tree;
  /** The result is the project's own, so its tests show which folders are for tests. */
  isShipped?: boolean;
  /** Which files may be tests. */
  globs: readonly string[];
}

async function holdsTests(tree: Tree, path: string): Promise<boolean> {
  const language = languageOf(path);
  if (!language) return false;
  return language.neverShipped?.test(path) || language.declaresTests.test(await tree.read(path));
}

/** What code calls a file: its path without an extension, or its folder if it stands for that. */
export function moduleName(path: string): string {
  const stem = basename(path, extname(path));
  if (languageOf(path)?.folderModules?.includes(stem) && path.includes("/")) return dirname(path);
  return path.slice(0, path.length - extname(path).length);
}

export interface CodeLine {
  /** The file that it is in. */
  from: string;
  line: string;
}

/** Whether a line names the way to a module, as `./spec/rules.js` and `.spec import rules` do. */
export function refersTo(module: string, { from, line }: CodeLine): boolean {
  const steps = relative(dirname(from), module).split("/").filter((step: string) => step !== "..");
  const words = ` ${line.replace(/[^\p{L}\p{N}_]+/gu, " ").replace(" import ", " ")} `;
  const way = steps.join(" ").replace(/[^\p{L}\p{N}_]+/gu, " ").trim();
  return way !== "" && words.includes(` ${way} `);
}

/** The files of code in a commit that refer to the file `path`. */
async function usersOf(path: string, { gitDir, commit }: GitTree): Promise<string[]> {
  const module = moduleName(path);
  const found = await tryGit(gitDir, ["grep", "-z", "-I", "-F", "-e", basename(module), commit]);
  const users = found.stdout.split("\n").filter(Boolean)
    .map((match) => match.slice(commit.length + 1).split("\0"))
    .filter(([from, line = ""]) =>
      from !== path && languageOf(from) && refersTo(module, { from, line })
    )
    .map(([from]) => from);
  return [...new Set(users)];
}

export class TestFiles {
  readonly #project: Project;
  readonly #isNamed: (path: string) => boolean;
  readonly #isPlaced: (path: string) => boolean;
  readonly #folders = new Map<string, Promise<boolean>>();

  constructor(project: Project) {
    this.#project = project;
    this.#isNamed = globMatcher(project.globs);
    // Every file under a folder that a glob names, such as `checks/**`, counts as a test.
    this.#isPlaced = globMatcher(project.globs.filter((glob) => !glob.startsWith("**/")));
  }

  async #holdsAnyTest(folder: string): Promise<boolean> {
    const { base, result, overlay, isShipped } = this.#project;
    for (const tree of [isShipped ? result : overlay, base]) {
      const code = tree.paths.filter((path) => path.startsWith(`${folder}/`) && languageOf(path));
      const likely = code.filter((path) => /test|spec/i.test(basename(path)));
      for (const path of [...likely, ...code].slice(0, FILES_TO_SAMPLE)) {
        if (await holdsTests(tree, path)) return true;
      }
    }
    return false;
  }

  /** In a folder that is named for tests, and has some of the task's. */
  async inTestFolder(path: string): Promise<boolean> {
    if (this.#isNamed(path) && FIXTURE_FOLDER.test(path)) return true;
    for (let folder = dirname(path); folder !== "."; folder = dirname(folder)) {
      if (!this.#isNamed(`${folder}/any`)) continue;
      if (!this.#folders.has(folder)) this.#folders.set(folder, this.#holdsAnyTest(folder));
      if (await this.#folders.get(folder)) return true;
    }
    return false;
  }

  /** Whether the product refers to a file, directly or through others that are named like tests. */
  async #isUsed(path: string, tree: GitTree): Promise<boolean> {
    const reached = new Set([path]);
    for (const used of reached) {
      for (const user of await usersOf(used, tree)) {
        // The runner's config names test files without making them part of the product.
        if (reached.has(user) || isConfig(user) || await holdsTests(tree, user)) continue;
        if (!this.#isNamed(user)) return true;
        reached.add(user);
      }
    }
    return false;
  }

  /**
   * Whether a file is a test, or serves only tests. One that is named like a test is one, unless it
   * holds none, lies beside none, and the product uses it.
   */
  async isTest(path: string): Promise<boolean> {
    const { base, result, overlay } = this.#project;
    const isHidden = overlay.paths.includes(path);
    if (!this.#isNamed(path)) return isHidden;
    if (this.#isPlaced(path) || isHidden && !languageOf(path)) return true;
    const latest = result.entries.has(path) ? result : base;
    return await holdsTests(isHidden ? overlay : latest, path) || await this.inTestFolder(path) ||
      !await this.#isUsed(path, latest);
  }

  /**
   * Scoring undoes the worker's changes to a test, and a wrong guess there fails a right solution.
   * So this wants a sign besides the name. The base decides for the files that it has.
   */
  async isSurelyTest(path: string): Promise<boolean> {
    const { base, result } = this.#project;
    if (!this.#isNamed(path)) return false;
    if (!base.entries.has(path)) {
      const seemsSo = this.#isPlaced(path) || await holdsTests(result, path) ||
        await this.inTestFolder(path);
      return seemsSo && !await this.#isUsed(path, result);
    }
    if (this.#isPlaced(path) || await holdsTests(base, path)) return true;
    const seemsSo = !languageOf(path) || await this.inTestFolder(path);
    return seemsSo && !await this.#isUsed(path, base);
  }

  /** `isTest` for each file that the change touches. Any other file goes by its name. */
  async sortChanged(): Promise<IsTest> {
    const { base, result } = this.#project;
    const answers = new Map<string, boolean>();
    for (const path of changedPaths(base, result)) answers.set(path, await this.isTest(path));
    return (path) => answers.get(path) ?? this.#isNamed(path);
  }
}

/** What a task records of its tests. */
interface RecordedTests {
  root: string;
  milestones: readonly { oracle: { overlay?: string; restore?: readonly string[] } }[];
}

/** Sorts the files of some work on a task. A worker may also add tests under any usual name. */
export async function testsInWork(
  { root, milestones }: RecordedTests,
  trees: Pick<Project, "base" | "result">,
): Promise<IsTest> {
  const hidden = overlayOf(root, milestones.at(-1)!.oracle);
  const restored = milestones.flatMap(({ oracle }) => oracle.restore ?? []);
  const files = new TestFiles({ ...trees, overlay: hidden, globs: [...restored, ...USUAL_TESTS] });
  const isTest = await files.sortChanged();
  // A task also restores or brings the runner's config, if its change edits that.
  return (path) => isTest(path) && (!isConfig(path) || isNamedLikeTest(path));
}
