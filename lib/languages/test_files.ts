// A task's `restore` globs guess by name which files are tests. This file tells tests from the
// product by their content.
import { basename, dirname, extname, relative } from "@std/path";
import { languageOf } from "./registry.ts";
import { tryGit } from "../system/git/git.ts";
import type { Tree } from "../system/git/tree.ts";
import { globMatcher } from "../system/globs.ts";

/** Test tools give these folders their meaning, so they need hold no test. */
const FIXTURE_FOLDER = /(^|\/)(__\w+__|testdata)\//;

/** The most files of one folder that are read in search of a test. */
const FILES_TO_SAMPLE = 20;

export interface Commit extends Tree {
  id: string;
}

export interface Project {
  gitDir: string;
  base: Commit;
  result: Commit;
  /** The files of the oracle's overlay. */
  overlay: Tree;
  restore: readonly string[];
  /** The runner's config names test files without making them part of the product. */
  isConfig(path: string): boolean;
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
async function usersOf(path: string, at: { gitDir: string; commit: string }): Promise<string[]> {
  const module = moduleName(path);
  const found = await tryGit(at.gitDir, [
    "grep",
    "-z",
    "-I",
    "-F",
    "-e",
    basename(module),
    at.commit,
  ]);
  const users = found.stdout.split("\n").filter(Boolean)
    .map((match) => match.slice(at.commit.length + 1).split("\0"))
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
    this.#isNamed = globMatcher(project.restore);
    // A glob that names a place, such as `checks/**`, is no guess.
    this.#isPlaced = globMatcher(project.restore.filter((glob) => !glob.startsWith("**/")));
  }

  async #holdsAnyTest(folder: string): Promise<boolean> {
    const { base, overlay } = this.#project;
    for (const tree of [overlay, base]) {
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
  async #isUsed(path: string, commit: Commit): Promise<boolean> {
    const { gitDir, isConfig } = this.#project;
    const reached = new Set([path]);
    for (const used of reached) {
      for (const user of await usersOf(used, { gitDir, commit: commit.id })) {
        if (reached.has(user) || isConfig(user) || await holdsTests(commit, user)) continue;
        if (!this.#isNamed(user)) return true;
        reached.add(user);
      }
    }
    return false;
  }

  /**
   * Whether a file that the worker changed is a test, or serves only tests.
   * The base decides for the files it has.
   */
  async has(path: string): Promise<boolean> {
    const { base, result } = this.#project;
    if (!this.#isNamed(path)) return false;
    if (!base.paths.includes(path)) {
      const seemsSo = this.#isPlaced(path) || await holdsTests(result, path) ||
        await this.inTestFolder(path);
      return seemsSo && !await this.#isUsed(path, result);
    }
    if (this.#isPlaced(path) || await holdsTests(base, path)) return true;
    const seemsSo = !languageOf(path) || await this.inTestFolder(path);
    return seemsSo && !await this.#isUsed(path, base);
  }

  /**
   * Whether a file of the overlay is no test, and would replace source that the worker's code uses.
   */
  async hidesSource(path: string): Promise<boolean> {
    const { overlay, result } = this.#project;
    if (!languageOf(path) || !this.#isNamed(path) || await holdsTests(overlay, path)) return false;
    return !await this.inTestFolder(path) && await this.#isUsed(path, result);
  }
}
