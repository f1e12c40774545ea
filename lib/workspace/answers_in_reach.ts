// Can a worker read the answer at the start? One search serves the work copy, its history and the
// installed packages. It knows a copy by its lines, so a minified one is not found.

import { basename, dirname, join } from "@std/path";
import type { Task } from "../bench/task.ts";
import { isCode } from "../languages/file_kinds.ts";
import { LANGUAGES } from "../languages/registry.ts";
import { textOfFile } from "../packs/own_files.ts";
import { sum } from "../stats/summary.ts";
import { count, distinct } from "../system/collections.ts";
import { FlowbenchError } from "../system/errors.ts";
import { exists, isInside, writeJson } from "../system/files.ts";
import { AS_USER } from "../system/git/fetch.ts";
import { gitList, tryGit } from "../system/git/git.ts";
import {
  folderTree,
  type GitTree,
  isRegularFile,
  readBlobs,
  readFiles,
  treeAt,
} from "../system/git/tree.ts";
import { escapeGlob } from "../system/globs.ts";
import { hashValue } from "../system/hash.ts";
import { lastLines } from "../system/shell.ts";
import {
  type Answer,
  FEWEST_LINES,
  hiddenTestsOf,
  removedLines,
  solutionOf,
  tellingLines,
} from "./answers.ts";
import { taskRepo } from "./task_repo.ts";

/** Files that hold any of this many lines of the answers are read. */
const PROBES = 12;
/** A line that is in files of more names than this is boilerplate. */
const MOST_NAMES = 3;

interface Place {
  /** The files that hold any of these lines. A name ends with the file's own. */
  search(lines: readonly string[]): Promise<Map<string, string>>;
  /** How much of an answer's lines a copy has. */
  share: number;
  /** A file of the same name may be a copy of a very short answer. */
  goesByName: boolean;
}

function probesOf(answers: readonly Answer[]): string[] {
  const lines = answers.flatMap(({ lines }) => lines);
  return lines.filter((_, index) => index % Math.ceil(lines.length / PROBES) === 0);
}

/** The files of a place that copy these answers, if that makes a third of them or more. */
async function copiesIn(place: Place, answers: readonly Answer[]): Promise<string[]> {
  const total = sum(answers.map(({ lines }) => lines.length));
  if (total === 0) return [];
  const files = [...await place.search(probesOf(answers))]
    .map(([path, text]) => ({ path, lines: new Set(tellingLines(text.split("\n"))) }));
  const isRare = (line: string): boolean =>
    distinct(files.filter(({ lines }) => lines.has(line)).map(({ path }) => basename(path)))
      .length <= MOST_NAMES;
  const copied = answers.map((answer) => {
    const rare = answer.lines.filter(isRare);
    const copies = files.filter(({ path, lines }) => {
      const held = count(rare, (line) => lines.has(line));
      const isNamesake = place.goesByName && basename(path) === basename(answer.path);
      return held > place.share * answer.lines.length && (held >= FEWEST_LINES || isNamesake);
    });
    return { lines: copies.length > 0 ? answer.lines.length : 0, copies };
  });
  if (sum(copied.map(({ lines }) => lines)) * 3 < total) return [];
  return copied.flatMap(({ copies }) => copies.map(({ path }) => path));
}

/** The solution and the hidden tests, each less the lines that it only keeps or moves. */
export async function newAnswers(
  task: Task,
  base: GitTree,
  counts: (path: string) => boolean = isCode,
): Promise<Answer[][]> {
  const tests = hiddenTestsOf(task);
  const solution = solutionOf(task).filter(({ path }) => !tests.some((test) => test.path === path));
  const old = await readFiles(base, [...solution, ...tests].map(({ path }) => path));
  const moved = removedLines(task);
  return [solution, tests].map((answers) =>
    answers.filter(({ path }) => counts(path)).map(({ path, lines }) => {
      const kept = new Set(tellingLines((old.get(path) ?? "").split("\n")));
      return { path, lines: lines.filter((line) => !kept.has(line) && !moved.has(line)) };
    })
  );
}

async function findCopies(place: Place, groups: readonly Answer[][]): Promise<string[]> {
  const found = [];
  for (const answers of groups) found.push(...await copiesIn(place, answers));
  return distinct(found);
}

/** What `git grep` lists of `targets`. */
async function grep(cwd: string, lines: readonly string[], targets: string[]): Promise<string[]> {
  const args = ["grep", "-l", "-z", "-I", "-F", "-f", "-", ...targets];
  const { code, stdout, stderr } = await tryGit(cwd, args, { ...AS_USER, input: lines.join("\n") });
  if (code > 1) throw new FlowbenchError(`git grep failed in ${cwd}: ${lastLines(stderr)}`);
  return stdout.split("\0").filter(Boolean);
}

/** Much code is written after the file beside it, so a copy in the repo must be close. */
const IN_REPO = { share: 0.8, goesByName: true };

function workCopy(base: GitTree): Place {
  async function search(lines: readonly string[]): Promise<Map<string, string>> {
    const listed = await grep(base.gitDir, lines, [base.commit]);
    return await readFiles(base, listed.map((name) => name.slice(base.commit.length + 1)));
  }
  return { ...IN_REPO, search };
}

/** The earlier versions of the answers' files, wherever a file of that name lay. */
async function history(
  { gitDir, commit }: Pick<GitTree, "gitDir" | "commit">,
  answers: readonly Answer[],
): Promise<Place> {
  const names = distinct(answers.map(({ path }) => `:(top,glob)**/${escapeGlob(basename(path))}`));
  const log = ["log", "--full-history", "--no-renames", "--no-abbrev", "--raw", "-z", "--format="];
  const fields = await gitList(
    gitDir,
    [...log, "--no-show-signature", commit, "--", ...names],
    AS_USER,
  );
  const paths = new Map<string, string>();
  // Each file has a field with its modes and ids, and one with its path.
  for (let index = 0; index + 1 < fields.length; index += 2) {
    const [, mode, , id] = fields[index].trim().split(" ");
    if (isRegularFile({ mode })) paths.set(id, fields[index + 1]);
  }
  async function search(lines: readonly string[]): Promise<Map<string, string>> {
    const ids = [...paths.keys()];
    const texts = new Map<string, string>();
    for (let start = 0; start < ids.length; start += IDS_A_CALL) {
      const holding = await grep(gitDir, lines, ids.slice(start, start + IDS_A_CALL));
      for (const [index, text] of (await readBlobs(gitDir, holding, AS_USER)).entries()) {
        texts.set(
          `${holding[index].slice(0, 12)}, an earlier ./${paths.get(holding[index])}`,
          text,
        );
      }
    }
    return texts;
  }
  return { ...IN_REPO, search };
}

/** More would make too long a command. */
const IDS_A_CALL = 2000;

/**
 * Where the task's repo holds its solution or its hidden tests, if it does.
 * `older` is a repo with the base's history, if the task's own has none.
 */
export async function answerInRepo(
  task: Task,
  older?: Pick<GitTree, "gitDir" | "commit">,
): Promise<string | undefined> {
  const repo = await taskRepo(task);
  const base = await treeAt(repo.gitDir, repo.commit);
  const groups = await newAnswers(task, base);
  const [inWorkCopy] = await findCopies(workCopy(base), groups);
  if (inWorkCopy) return `the work copy holds the answer, in ${inWorkCopy}`;
  const answers = groups.flat().filter(({ lines }) => lines.length > 0);
  if (answers.length === 0) return undefined;
  const [inHistory] = await findCopies(await history(older ?? repo, answers), groups);
  return inHistory && `the history holds the answer, in the object ${inHistory}`;
}

/** A later release has most of the lines, but may have gone on from there. */
function installed(root: string): Place {
  async function search(lines: readonly string[]): Promise<Map<string, string>> {
    const paths = await grep(root, lines, ["--no-index"]);
    return new Map(paths.map((path) => [path, textOfFile(join(root, path))]));
  }
  return { share: 0.5, goesByName: false, search };
}

async function searchInstalled(task: Task, root: string): Promise<string[]> {
  const repo = await taskRepo(task);
  const base = await treeAt(repo.gitDir, repo.commit);
  const files = folderTree(root);
  const releases = [];
  for (const { laterReleases } of LANGUAGES) {
    releases.push(...await laterReleases?.(base, files) ?? []);
  }
  const ofReleases = releases.flatMap((folder) =>
    files.paths.filter((path) => isInside(path, folder) && isCode(basename(path)))
  );
  return distinct([
    ...ofReleases,
    ...await findCopies(installed(root), await newAnswers(task, base)),
  ]);
}

/** The files of an install that hold a task's answer. The result is kept beside the install. */
export async function answersInstalled(task: Task, root: string): Promise<string[]> {
  const question = hashValue([task.repo, solutionOf(task), hiddenTestsOf(task)]);
  const path = join(dirname(root), `answers-${question}.json`);
  if (!exists(path)) writeJson(path, await searchInstalled(task, root));
  return JSON.parse(Deno.readTextFileSync(path));
}

/** Those of the installed files that are no copy of one in `own`, such as a worker's local package. */
export async function exceptOwn(
  paths: readonly string[],
  { root, own }: { root: string; own: GitTree },
): Promise<string[]> {
  const names = paths.map((path) => basename(path));
  const namesakes = await readFiles(
    own,
    own.paths.filter((path) => names.includes(basename(path))),
  );
  const texts = new Set(namesakes.values());
  return paths.filter((path) => !texts.has(textOfFile(join(root, path))));
}
