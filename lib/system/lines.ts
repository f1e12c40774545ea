import { UsageError } from "./errors.ts";
import { readAt } from "./file_bytes.ts";

/** Room for a tool's result that holds the largest image that a model takes. */
const LONGEST_LINE = 16 * 1024 * 1024;
/** The rest of a longer line is passed on in pieces of this size, which are freed sooner. */
const PIECE = 100_000;

/**
 * Calls `onLines` with the whole lines of each chunk, and at the end with an unfinished last line.
 * A line over `LONGEST_LINE` comes in pieces. `bytes` is how many were read since the last call.
 */
export async function streamLines(
  stream: ReadableStream<Uint8Array>,
  onLines: (lines: string[], bytes: number) => void,
): Promise<void> {
  const decoder = new TextDecoder();
  let rest = "";
  let bytes = 0;
  let longest = LONGEST_LINE;
  for await (const chunk of stream) {
    bytes += chunk.length;
    const lines = decoder.decode(chunk, { stream: true }).split("\n");
    lines[0] = rest + lines[0];
    if (lines.length > 1) longest = LONGEST_LINE;
    rest = lines.pop() ?? "";
    if (rest.length > longest) {
      lines.push(rest);
      rest = "";
      longest = PIECE;
    }
    if (lines.length === 0) continue;
    onLines(lines, bytes);
    bytes = 0;
  }
  rest += decoder.decode();
  if (rest) onLines([rest], bytes);
}

const NEWLINE = 10;

/** Small enough for the engine to free each chunk's text as soon as it is done with. */
const CHUNK_BYTES = 1 << 16;

function doubled(buffer: Uint8Array): Uint8Array {
  const larger = new Uint8Array(buffer.length * 2);
  larger.set(buffer);
  return larger;
}

/** The lines of a file, in batches and in constant memory. None if it is missing. */
export function* fileLineBatches(path: string): Generator<string[]> {
  let file;
  try {
    file = Deno.openSync(path);
  } catch (error) {
    if (error instanceof Deno.errors.NotFound) return;
    throw error;
  }
  try {
    if (!file.statSync().isFile) {
      throw new UsageError(`${path} is not an ordinary file. Restore it.`);
    }
    const decoder = new TextDecoder();
    let buffer: Uint8Array = new Uint8Array(CHUNK_BYTES);
    let filled = 0;
    while (true) {
      const read = file.readSync(buffer.subarray(filled, filled + CHUNK_BYTES));
      if (read === null) break;
      const lastNewline = buffer.subarray(filled, filled + read).lastIndexOf(NEWLINE);
      const linesEnd = lastNewline < 0 ? 0 : filled + lastNewline + 1;
      filled += read;
      if (linesEnd > 0) {
        yield decoder.decode(buffer.subarray(0, linesEnd - 1)).split("\n");
        buffer.copyWithin(0, linesEnd, filled);
        filled -= linesEnd;
      }
      if (filled === buffer.length) buffer = doubled(buffer);
    }
    if (filled > 0) yield [decoder.decode(buffer.subarray(0, filled))];
  } finally {
    file.close();
  }
}

export function* fileLines(path: string): Generator<string> {
  for (const batch of fileLineBatches(path)) yield* batch;
}

/** Follows files that another process appends to. Each call gives the whole lines that are new. */
export function createTail(): (path: string) => string[] {
  const offsets = new Map<string, number>();
  return (path) => {
    const offset = offsets.get(path) ?? 0;
    const info = Deno.lstatSync(path);
    if (!info.isFile || info.size <= offset) return [];
    const file = Deno.openSync(path);
    let bytes;
    try {
      bytes = readAt(file, offset, info.size - offset);
    } finally {
      file.close();
    }
    const whole = bytes.lastIndexOf(NEWLINE) + 1;
    offsets.set(path, offset + whole);
    return new TextDecoder().decode(bytes.subarray(0, whole)).split("\n").filter(Boolean);
  };
}

/** The value of a line of JSON; undefined for any other line. */
// deno-lint-ignore no-explicit-any
export function parseLine(line: string): any {
  try {
    return JSON.parse(line);
  } catch {
    return undefined;
  }
}

/**
 * All that a child writes to one of its streams. `child.output()` leaves buffers behind that the
 * engine does not count and seldom frees: about 1 GB after 10,000 children.
 */
export async function readOutput(stream: ReadableStream<Uint8Array>): Promise<string> {
  const reader = stream.getReader({ mode: "byob" });
  const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
  let buffer = new ArrayBuffer(CHUNK_BYTES);
  let text = "";
  while (true) {
    const { value, done } = await reader.read(new Uint8Array(buffer));
    if (done) return text + decoder.decode();
    text += decoder.decode(value, { stream: true });
    buffer = value.buffer;
  }
}

/** Gives a child all of its input. */
export async function feed(
  stdin: WritableStream<Uint8Array>,
  ...parts: (string | AsyncIterable<string>)[]
): Promise<void> {
  const writer = stdin.getWriter();
  try {
    for (const part of parts) {
      for await (const text of typeof part === "string" ? [part] : part) {
        await writer.write(new TextEncoder().encode(text));
      }
    }
    await writer.close();
  } catch {
    // A child may end without reading its input.
  }
}
