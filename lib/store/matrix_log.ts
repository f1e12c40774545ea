import { basename } from "@std/path";
import { messageOf } from "../system/errors.ts";
import { statOf } from "../system/files.ts";
import { fileLines } from "../system/lines.ts";
import { announce } from "../system/progress.ts";
import { plain } from "../system/text.ts";
import { describeScore } from "./describe.ts";
import { outPath } from "./out_folder.ts";
import type { IndexedRun } from "./run_index.ts";
import type { Score } from "./score.ts";

export function resultLine(folder: string, score: Score): string {
  return `${basename(folder)} ${describeScore(score).split("\n")[0]}`;
}

function logPath(out: string): string {
  return outPath(out, "log");
}

export function readLog(out: string): string[] {
  const path = logPath(out);
  return statOf(path)?.isFile ? [...fileLines(path)].filter(Boolean) : [];
}

function appendWhole(path: string, text: string): void {
  const size = statOf(path)?.size ?? 0;
  try {
    Deno.writeTextFileSync(path, text, { append: true });
  } catch (error) {
    if (statOf(path)?.isFile) Deno.truncateSync(path, size);
    throw error;
  }
}

/**
 * Adds the lines that are not there yet, whole or not at all. Call it under the runs lock.
 * The log only repeats what the runs hold, so a failure to write it is no more than a warning.
 */
export function appendToLog(out: string, lines: readonly string[]): void {
  const known = new Set(readLog(out));
  const newLines = [...new Set(lines.map(plain))].filter((line) => !known.has(line));
  if (newLines.length === 0) return;
  try {
    appendWhole(logPath(out), newLines.join("\n") + "\n");
  } catch (error) {
    const cause = messageOf(error);
    announce(`warning: matrix.log was not written (${cause}). The next \`matrix\` catches it up.`);
  }
}

/** A line starts with the time when its run began, which tells the attempts at one run apart. */
export function logLines(runs: readonly Pick<IndexedRun, "folder" | "meta" | "score">[]): string[] {
  return runs.flatMap(({ folder, meta, score }) =>
    score ? `${meta.started_at} ${resultLine(folder, score)}` : []
  );
}

/** Adds the results that a kill or a full disk kept out of the log. Call it under the runs lock. */
export function catchUpLog(out: string, runs: readonly IndexedRun[]): void {
  const timeAndName = (line: string): string => line.split(" ", 2).join(" ");
  const logged = new Set(readLog(out).map(timeAndName));
  appendToLog(out, logLines(runs).filter((line) => !logged.has(timeAndName(line))));
}
