import { dirname, join } from "@std/path";
import { readAt, writeAll } from "./file_bytes.ts";
import { draftPath, remove } from "./files.ts";
import { bytesAsText, indexesOf, REDACTED, type Redactor } from "./secrets.ts";

/** A worker may leave a database or a core dump, which must never be in memory whole. */
const CHUNK_BYTES = 1 << 20;

type Span = [start: number, end: number];

/** Where the file holds credentials, in order. Spans may overlap. */
export function secretSpans(path: string, redactor: Redactor): Span[] {
  const info = Deno.lstatSync(path);
  if (redactor.longestSecret === 0 || !info.isFile) return [];
  const spans: Span[] = [];
  const file = Deno.openSync(path);
  try {
    for (let start = 0; start < info.size; start += CHUNK_BYTES) {
      // Chunks overlap, so that a secret on the edge of one is still found.
      const length = Math.min(CHUNK_BYTES + redactor.longestSecret, info.size - start);
      const text = bytesAsText(readAt(file, start, length));
      for (const form of redactor.foundIn(text)) {
        for (const at of indexesOf(form, text)) {
          spans.push([start + at, start + at + form.length]);
        }
      }
    }
  } finally {
    file.close();
  }
  return spans.sort((a, b) => a[0] - b[0]);
}

/** Says whether it changed the file. */
export function redactFile(path: string, redactor: Redactor): boolean {
  const spans = secretSpans(path, redactor);
  if (spans.length === 0) return false;
  const { size, mode } = Deno.lstatSync(path);
  const draft = draftPath(join(dirname(path), "redacted"));
  const from = Deno.openSync(path);
  const to = Deno.openSync(draft, { createNew: true, write: true, mode: mode! });
  try {
    let done = 0;
    const copyUpTo = (end: number): void => {
      for (let at = done; at < end; at += CHUNK_BYTES) {
        writeAll(to, readAt(from, at, Math.min(CHUNK_BYTES, end - at)));
      }
    };
    for (const [start, end] of spans) {
      copyUpTo(start);
      if (start >= done) writeAll(to, REDACTED);
      done = Math.max(done, end);
    }
    copyUpTo(size);
    Deno.renameSync(draft, path);
  } finally {
    for (const file of [from, to]) file.close();
    remove(draft);
  }
  return true;
}
