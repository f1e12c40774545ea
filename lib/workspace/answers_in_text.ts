// Does a text that a config brings give a task away? Instructions that were written after a change
// seldom copy its code. They name what it added, and show what it prints.

import { basename } from "@std/path";
import type { Task } from "../bench/task.ts";
import { isCode } from "../languages/file_kinds.ts";
import { sum } from "../stats/summary.ts";
import { count, distinct } from "../system/collections.ts";
import { tryGit } from "../system/git/git.ts";
import { type GitTree, treeAt } from "../system/git/tree.ts";
import { listed } from "../system/wording.ts";
import { type Answer, FEWEST_LINES, solutionOf } from "./answers.ts";
import { newAnswers } from "./answers_in_reach.ts";
import { taskRepo } from "./task_repo.ts";

/** A file that a worker is given to read. */
export class GivenText {
  readonly #words: Set<string>;

  /** `isOfRepo`: it speaks of this repo, so a name in it is no coincidence. */
  constructor(readonly place: string, private text: string, readonly isOfRepo: boolean) {
    this.#words = new Set([...text.match(WORD) ?? [], ...text.match(FILE_NAME) ?? []]);
  }

  names(name: string): boolean {
    return this.#words.has(name);
  }

  quotes(line: string): boolean {
    return (line.match(WORD) ?? []).every((word) => this.names(word)) && this.text.includes(line);
  }

  /** Whether one line has all the words of this one, and nearly all its marks. */
  shows(output: string): boolean {
    const words = output.match(WORD) ?? [];
    const marks = output.match(MARK) ?? [];
    const isTelling = words.length + count(marks, (mark) => mark.length > 2) >= FEWEST_PIECES;
    if (!isTelling || !words.every((word) => this.names(word))) return false;
    return this.text.split("\n").some((line) =>
      line.length < LONGEST_EXAMPLE * output.length && words.every((word) => line.includes(word)) &&
      count(marks, (mark) => line.includes(mark)) >= 0.75 * marks.length
    );
  }
}

const WORD = /[\p{L}\p{N}_]+/gu;
const FILE_NAME = /[\w-]+(\.[\w-]+)*\.[a-z]+/g;
/** A run of symbols, such as a progress bar, or one mark of punctuation. */
const MARK = /\p{So}+|[^\p{L}\p{N}_\s]/gu;
/** Such as `getBranch` or `MAX_AGE`. A plain word is in any text. */
const COINED = /^(?=.{8})\D.*(\p{Ll}\p{Lu}|[^_]_[^_])/u;
/** Of words and runs of symbols. */
const FEWEST_PIECES = 3;
/** As a multiple of the output. Longer prose may have its words by chance. */
const LONGEST_EXAMPLE = 6;
/** A pack is written for any repo, and may share a few names with this one. */
const FEWEST_NAMES = { ofRepo: 1, ofPack: 4 };

/** Those that the repo does not have before the change. */
async function notInBase({ gitDir, commit }: GitTree, marks: readonly string[]): Promise<string[]> {
  if (marks.length === 0) return [];
  const search = ["grep", "-h", "-I", "-F", "-f", "-", commit];
  const { stdout } = await tryGit(gitDir, search, { input: marks.join("\n") });
  return marks.filter((mark) => !stdout.includes(mark));
}

/** What a task's answer can be known by. */
interface Marks {
  /** The new lines of each file of code. */
  code: string[][];
  /** The lines of the hidden files that are no code, such as snapshots. */
  outputs: string[];
  /** The solution's new files, and the names that it shares with the hidden tests. */
  names: string[];
}

async function marksOf(task: Task, base: GitTree): Promise<Marks> {
  const [solution, tests] = await newAnswers(task, base, () => true);
  const linesOf = (answers: Answer[]): string[] => distinct(answers.flatMap(({ lines }) => lines));
  const [code, checks] = [solution, tests].map((all) => all.filter(({ path }) => isCode(path)));
  const [coined, tested] = [code, checks].map((answers) =>
    new Set((linesOf(answers).join("\n").match(WORD) ?? []).filter((word) => COINED.test(word)))
  );
  const oldFiles = new Set(base.paths.map((path) => basename(path)));
  return {
    code: [...code, ...checks].map(({ lines }) => lines),
    outputs: linesOf(tests.filter(({ path }) => !isCode(path))),
    names: [
      ...[...coined].filter((name) => tested.has(name)),
      ...distinct(code.map(({ path }) => basename(path))).filter((name) => !oldFiles.has(name)),
    ],
  };
}

function quoted(marks: readonly string[]): string {
  return listed(marks.map((mark) => `"${mark.slice(0, 60)}"`), 3);
}

/** How the first of these texts that gives the task away does so. */
export async function answerInTexts(
  task: Task,
  texts: readonly GivenText[],
): Promise<string | undefined> {
  if (texts.length === 0) return undefined;
  const repo = await taskRepo(task);
  const base = await treeAt(repo.gitDir, repo.commit);
  const { code, outputs, names } = await marksOf(task, base);
  const solutionLines = sum(solutionOf(task).map(({ lines }) => lines.length));
  for (const text of texts) {
    const found = async (marks: string[], fewest: number): Promise<string | false> => {
      const fresh = marks.length >= fewest ? await notInBase(base, marks) : [];
      return fresh.length >= fewest && quoted(fresh);
    };
    const shown = await found(outputs.filter((line) => text.shows(line)), 1);
    if (shown) return `${text.place} shows what a hidden test expects: ${shown}`;
    const fewestLines = Math.min(FEWEST_LINES, solutionLines || FEWEST_LINES);
    const quotes = code.flatMap((lines) => {
      const held = lines.filter((line) => text.quotes(line));
      // A pack's own scripts may have a few lines of any long file.
      return text.isOfRepo || held.length * 3 >= lines.length ? held : [];
    });
    const copied = await found(distinct(quotes), fewestLines);
    if (copied) return `${text.place} has lines of the solution or its tests: ${copied}`;
    const fewestNames = FEWEST_NAMES[text.isOfRepo ? "ofRepo" : "ofPack"];
    const named = await found(names.filter((name) => text.names(name)), fewestNames);
    if (named) return `${text.place} names what the task is to add: ${named}`;
  }
  return undefined;
}
