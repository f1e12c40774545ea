import type { TurnFiles } from "../../store/stored_milestone.ts";
import { allEnded } from "../../system/concurrency.ts";
import { writeAll } from "../../system/file_bytes.ts";

export interface TurnLog extends AsyncDisposable {
  stream(lines: readonly string[], at: number): void;
  side(lines: readonly string[]): void;
  stderr(lines: readonly string[]): void;
  call(line: string): void;
}

/** A new file that holds only whole lines, even after a write has failed. */
class LineFile {
  #file: Deno.FsFile;
  #size = 0;

  constructor(path: string) {
    this.#file = Deno.openSync(path, { createNew: true, append: true });
  }

  append(lines: readonly string[]): void {
    const bytes = new TextEncoder().encode(lines.map((line) => `${line}\n`).join(""));
    try {
      writeAll(this.#file, bytes);
      this.#size += bytes.length;
    } catch (error) {
      this.#file.truncateSync(this.#size);
      throw error;
    }
  }

  close(): Promise<void> {
    return this.#file.sync().finally(() => this.#file.close());
  }
}

/** Appends a turn's evidence as it comes, so that a crash loses no spend that was seen. */
export function openTurnLog(files: TurnFiles, { metered }: { metered: boolean }): TurnLog {
  const stream = new LineFile(files.stream);
  const times = new LineFile(files.times);
  const stderr = new LineFile(files.stderr);
  const calls = metered ? new LineFile(files.calls) : undefined;
  let side: LineFile | undefined;
  return {
    stream(lines, at): void {
      stream.append(lines);
      times.append(lines.map(() => at.toFixed(3)));
    },
    side(lines): void {
      if (lines.length === 0) return;
      side ??= new LineFile(files.side);
      side.append(lines);
    },
    stderr: (lines) => stderr.append(lines),
    call: (line) => calls?.append([line]),
    async [Symbol.asyncDispose](): Promise<void> {
      await allEnded([stream, times, stderr, side, calls].map((file) => file?.close()));
    },
  };
}
