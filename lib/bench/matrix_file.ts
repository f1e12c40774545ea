import { join } from "@std/path";
import { UsageError } from "../system/errors.ts";
import { exists } from "../system/files.ts";
import { groupBy } from "../system/collections.ts";
import { readUserText } from "../system/user_text.ts";
import type { Bench } from "./bench.ts";
import { isTaskSet, selectTasks } from "./select_tasks.ts";

export interface MatrixEntry {
  config: string;
  rep: number;
  task: string;
}

export const MAX_MATRIX_RUNS = 100_000;

function tooManyRuns(): UsageError {
  return new UsageError(`over the limit of ${MAX_MATRIX_RUNS} runs.`);
}

function parseReps(text: string): number[] {
  const range = /^(\d{1,9})(?:-(\d{1,9}))?$/.exec(text);
  const first = Number(range?.[1]);
  const last = Number(range?.[2] ?? first);
  if (!range || first < 1 || last < first) {
    throw new UsageError(
      `REP is "${text.slice(0, 40)}". Give a number from 1, or a rising range such as 1-3.`,
    );
  }
  if (last - first >= MAX_MATRIX_RUNS) {
    throw new UsageError(`${text} is over the limit of ${MAX_MATRIX_RUNS} runs.`);
  }
  return Array.from({ length: last - first + 1 }, (_, index) => first + index);
}

function wordsOf(line: string): string[] {
  const uncommented = line.replace(/#.*/, "");
  // Word processors turn the hyphen of a range into a dash, and people put spaces round it.
  const mended = uncommented.replace(/(?<=\s\d+)\s*[-\u2010-\u2014]\s*(?=\d)/, "-");
  return mended.split(/\s+/).filter(Boolean);
}

interface Line {
  /** None for a blank line or a comment. */
  runs: MatrixEntry[];
  /** Its task is `*` or `@LABEL`. */
  isSet: boolean;
}

function parseLine(line: string, bench: Bench, defaultTask?: string): Line {
  const words = wordsOf(line);
  if (words.length === 0) return { runs: [], isSet: false };
  if (words.length < 2 || words.length > 3) {
    throw new UsageError(
      `"${line.trim().slice(0, 60)}" is not CONFIG REP [TASK], such as "bare 1-3".`,
    );
  }
  const config = bench.config(words[0]).name;
  const reps = parseReps(words[1]);
  const wanted = words[2] ?? defaultTask;
  const tasks = selectTasks(bench, wanted);
  if (tasks.length * reps.length > MAX_MATRIX_RUNS) throw tooManyRuns();
  const runs = tasks.flatMap(({ name }) => reps.map((rep) => ({ config, rep, task: name })));
  return { runs, isSet: isTaskSet(wanted) };
}

/** A matrix's runs, with rep 1 of every config first. `task` is for lines that name none. */
export function parseMatrix(
  text: string,
  bench: Bench,
  options: { source: string; task?: string },
): MatrixEntry[] {
  const namedOnLine = new Map<string, number>();
  const entries = new Map<string, MatrixEntry>();
  let hasSet = false;
  text.split("\n").forEach((line, index) => {
    try {
      const { runs, isSet } = parseLine(line, bench, options.task);
      hasSet ||= isSet;
      for (const run of runs) {
        const key = `${run.config} ${run.rep} ${run.task}`;
        entries.set(key, run);
        // Labels overlap, so only a run that is spelt out twice is a slip.
        if (isSet) continue;
        if (namedOnLine.has(key)) {
          throw new UsageError(`"${key}" is on line ${namedOnLine.get(key)} too. Remove one.`);
        }
        namedOnLine.set(key, index + 1);
      }
      if (entries.size > MAX_MATRIX_RUNS) throw tooManyRuns();
    } catch (error) {
      if (!(error instanceof UsageError)) throw error;
      throw new UsageError(`${options.source}:${index + 1}: ${error.message}`);
    }
  });
  if (entries.size === 0) {
    throw new UsageError(`${options.source} lists no run. Add a line such as "bare 1-3".`);
  }
  // A set is taken task by task, so that a matrix which stops early has whole pairs.
  const runs = [...entries.values()];
  const byTask = hasSet ? [...groupBy(runs, ({ task }) => task).values()].flat() : runs;
  return byTask.sort((a, b) => a.rep - b.rep);
}

/** With no path: matrix.txt in this folder, else the bench's. */
export function readMatrix(
  path: string | undefined,
  bench: Bench,
  options: { task?: string } = {},
): MatrixEntry[] {
  const source = path ?? (exists("matrix.txt") ? "matrix.txt" : join(bench.root, "matrix.txt"));
  return parseMatrix(readUserText(source), bench, { ...options, source });
}
