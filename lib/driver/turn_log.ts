import { turnPath } from "../runs/evidence.ts";
import { allEnded } from "../system/all_ended.ts";
import { writeAll } from "../system/file_bytes.ts";

export interface TurnLog extends AsyncDisposable {
  stream(lines: readonly string[], at: number): void;
  side(lines: readonly string[]): void;
  stderr(lines: readonly string[]): void;
}

/** Appends a turn's evidence as it comes, in whole lines, so that a crash loses no spend that was seen. */
export function openTurnLog(folder: string, turn: number): TurnLog {
  const files = new Map<string, { file: Deno.FsFile; size: number }>();
  const append = (name: Parameters<typeof turnPath>[2], lines: readonly string[]): void => {
    const log = files.get(name) ??
      {
        file: Deno.openSync(turnPath(folder, turn, name), { createNew: true, append: true }),
        size: 0,
      };
    files.set(name, log);
    const bytes = new TextEncoder().encode(lines.map((line) => `${line}\n`).join(""));
    try {
      writeAll(log.file, bytes);
      log.size += bytes.length;
    } catch (error) {
      log.file.truncateSync(log.size);
      throw error;
    }
  };
  for (const name of ["stream.jsonl", "times", "stderr"] as const) append(name, []);
  return {
    stream(lines, at): void {
      append("stream.jsonl", lines);
      append("times", lines.map(() => at.toFixed(3)));
    },
    side: (lines) => lines.length > 0 ? append("side.jsonl", lines) : undefined,
    stderr: (lines) => append("stderr", lines),
    async [Symbol.asyncDispose](): Promise<void> {
      await allEnded(
        [...files.values()].map(({ file }) => file.sync().finally(() => file.close())),
      );
    },
  };
}
