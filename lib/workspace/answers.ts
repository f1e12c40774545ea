import { legacyHookDecode } from "@exodus/bytes/encoding-browser.js";
import { basename, join } from "@std/path";
import type { Bench } from "../bench/bench.ts";
import { oracleFiles, type Task } from "../bench/task.ts";
import { overlayOf } from "../languages/overlay.ts";
import { textOfFile } from "../packs/own_files.ts";
import { packFiles } from "../packs/source.ts";
import { sum } from "../stats/summary.ts";
import { sourceMatcher } from "../store/source_files.ts";
import { groupBy } from "../system/collections.ts";
import { isFolder, walk } from "../system/files.ts";
import { type FilePatch, readPatch } from "../system/git/diff.ts";

/** Shorter lines, such as a closing brace, are in any file. */
const SHORTEST_LINE = 16;
/** Two files may share an import or two by chance. */
export const FEWEST_LINES = 3;

/** What a file has once a task is solved, and had not before. */
export interface Answer {
  path: string;
  lines: string[];
}

export function tellingLines(lines: readonly string[]): string[] {
  const trimmed = lines.map((line) => line.trim());
  return [...new Set(trimmed.filter((line) => line.length >= SHORTEST_LINE))];
}

function wholeFile(path: string, file: string): Answer {
  return { path, lines: tellingLines(textOfFile(file).split("\n")) };
}

function patchAt(path: string): FilePatch[] {
  return readPatch(legacyHookDecode(Deno.readFileSync(path), "utf-8").replaceAll("\r\n", "\n"));
}

/** The lines that the reference takes away. Where it adds one of them, it only moves it. */
export function removedLines({ milestones }: Task): Set<string> {
  const lines = milestones
    .flatMap(({ reference }) => reference && !isFolder(reference) ? patchAt(reference) : [])
    .flatMap(({ hunks }) => hunks.flatMap(({ lines }) => lines));
  return new Set(
    tellingLines(lines.filter((line) => line[0] === "-").map((line) => line.slice(1))),
  );
}

function solutionIn(reference: string, task: Task): Answer[] {
  if (isFolder(reference)) {
    return walk(reference).map((one) => wholeFile(one, join(reference, one)));
  }
  const isSource = sourceMatcher(task.source);
  return patchAt(reference).filter(({ path }) => isSource(path))
    .map(({ path, added }) => ({ path, lines: tellingLines(added.map(({ text }) => text)) }));
}

export function solutionOf(task: Task): Answer[] {
  return task.milestones.flatMap(({ reference }) => reference ? solutionIn(reference, task) : []);
}

export function hiddenTestsOf({ root, milestones }: Task): Answer[] {
  return milestones.flatMap(({ oracle }) => {
    const overlay = overlayOf(root, oracle);
    return [
      ...oracleFiles(root, oracle.files).map((path) => wholeFile(path, join(root, path))),
      ...overlay.paths.map((path) => wholeFile(path, overlay.fileOf(path))),
      ...Object.entries(oracle.verifier?.files ?? {}).map(([path, file]) => wholeFile(path, file)),
    ];
  });
}

function linesIn(file: string): Set<string> {
  return new Set(tellingLines(textOfFile(file).split("\n")));
}

function linesHeld({ lines }: Answer, own: ReadonlySet<string>): number {
  return lines.filter((line) => own.has(line)).length;
}

/**
 * Whether the files below a folder hold most of the task's solution. A later version of a file keeps
 * its name and most of its lines, wherever it has moved to.
 */
export function holdsSolution(folder: string, task: Task): boolean {
  const byName = groupBy(
    packFiles(folder).map((path) => join(folder, path)),
    (file) => basename(file),
  );
  const solution = solutionOf(task);
  const held = solution.map((answer) =>
    Math.max(
      0,
      ...(byName.get(basename(answer.path)) ?? []).map((file) => linesHeld(answer, linesIn(file))),
    )
  );
  return sum(held) * 2 > sum(solution.map(({ lines }) => lines.length));
}

/** The first of these files that holds a file of the task's solution, or a hidden test. */
export function findAnswer(
  folder: string,
  files: readonly string[],
  task: Task,
): string | undefined {
  const solution = solutionOf(task);
  // A solution of a line or two has nothing more to be known by than those and its name.
  const isSmall = solution.every(({ lines }) => lines.length < FEWEST_LINES);
  const telling = [...solution, ...hiddenTestsOf(task)]
    .filter(({ lines }) => lines.length >= FEWEST_LINES);
  // A page may show the project's boilerplate. A built file has the solution under another name.
  return files.filter((path) => !path.endsWith(".md")).find((path) => {
    const own = linesIn(join(folder, path));
    const alike = isSmall ? solution.filter((one) => basename(one.path) === basename(path)) : [];
    return [...telling, ...alike].some((one) => linesHeld(one, own) * 2 > one.lines.length);
  });
}

export function holdsAnySolution(folder: string, bench: Bench): boolean {
  return bench.taskNames.some((name) => {
    try {
      return holdsSolution(folder, bench.task(name));
    } catch {
      // A run on a broken task is refused, and each run looks for its own task's solution.
      return false;
    }
  });
}
