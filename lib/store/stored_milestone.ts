import { join } from "@std/path";
import { namesIn } from "../system/files.ts";

/** The paths of one turn's evidence. */
export interface TurnFiles {
  request: string;
  /** What the CLI printed, line by line. */
  stream: string;
  /** When each line of the stream arrived. */
  times: string;
  /** Evidence that the CLI keeps outside its stream. */
  side: string;
  /** What the meter saw. */
  calls: string;
  stderr: string;
  lastMessage: string;
  exit: string;
  /** The product owner's answer. */
  po: string;
}

/** The folder with one milestone's turns, diff and check output. */
export class StoredMilestone {
  readonly paths: { diff: string; numstat: string };

  constructor(readonly folder: string) {
    this.paths = { diff: join(folder, "post.diff"), numstat: join(folder, "numstat.txt") };
  }

  /** Where the output of a check is kept, such as `hidden`, `suite` or `typecheck`. */
  logPath(check: string): string {
    return join(this.folder, `${check}.txt`);
  }

  turnFiles(turn: number): TurnFiles {
    const number = String(turn).padStart(2, "0");
    const prefix = join(this.folder, `turn-${number}`);
    return {
      request: `${prefix}.request.json`,
      stream: `${prefix}.stream.jsonl`,
      times: `${prefix}.times`,
      side: `${prefix}.side.jsonl`,
      calls: `${prefix}.calls.jsonl`,
      stderr: `${prefix}.stderr`,
      lastMessage: `${prefix}.last.txt`,
      exit: `${prefix}.exit.json`,
      po: join(this.folder, `po-${number}.json`),
    };
  }

  /** The turns whose request is stored, in order. Numbers run on across milestones. */
  startedTurns(): number[] {
    return this.#numbersIn(/^turn-(\d+)\.request\.json$/);
  }

  /** The turns of which any file is left, in order. */
  turnsWithFiles(): number[] {
    return this.#numbersIn(/^(?:turn|po)-(\d+)\./);
  }

  #numbersIn(pattern: RegExp): number[] {
    const numbers = namesIn(this.folder).flatMap((name) => pattern.exec(name)?.[1] ?? []);
    return [...new Set(numbers.map(Number))].sort((a, b) => a - b);
  }
}
