import { writeAll } from "../system/file_bytes.ts";
import { redirectAnnouncements } from "../system/progress.ts";
import { plain } from "../system/text.ts";

const FRAME_MS = 500;

/** Used in place of `process.stderr`, where a failed write would later end the process. */
const TERMINAL = {
  isTTY: true,
  get columns(): number | undefined {
    return terminalSize()?.columns || undefined;
  },
  get rows(): number | undefined {
    return terminalSize()?.rows || undefined;
  },
  write(text: string): boolean {
    try {
      writeAll(Deno.stderr, text);
    } catch {
      // The terminal has hung up.
    }
    return true;
  },
};

function terminalSize(): { columns: number; rows: number } | null {
  try {
    return Deno.consoleSize();
  } catch {
    return null;
  }
}

/**
 * On a terminal, keeps a text in view below the progress lines. A pipe gets only those lines.
 */
export async function showLive(read: () => string): Promise<Disposable> {
  if (!Deno.stderr.isTerminal() || Deno.env.get("TERM") === "dumb") {
    return { [Symbol.dispose]: () => {} };
  }
  const { createLogUpdate } = await import("log-update");
  const frame = createLogUpdate(TERMINAL as NodeJS.WriteStream, { showCursor: true });
  const draw = (above?: string): void => {
    try {
      if (above !== undefined) {
        frame.clear();
        TERMINAL.write(`${above}\n`);
      }
      frame(plain(read()));
    } catch {
      // A frame that cannot be drawn must not end paid runs.
    }
  };
  const restore = redirectAnnouncements(draw);
  const timer = setInterval(() => draw(), FRAME_MS);
  return {
    [Symbol.dispose](): void {
      clearInterval(timer);
      frame.clear();
      restore();
    },
  };
}
