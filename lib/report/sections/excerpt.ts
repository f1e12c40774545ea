import { basename } from "@std/path";

const MOST_BYTES = 200_000;

/**
 * The start of a plain file, or null if there is none.
 * A symbolic link is not followed: it could pull any file into a report that gets forwarded.
 */
export function readExcerpt(path: string): string | null {
  try {
    const { isFile, size } = Deno.lstatSync(path);
    if (!isFile) return null;
    using file = Deno.openSync(path);
    const bytes = new Uint8Array(Math.min(size, MOST_BYTES));
    const length = file.readSync(bytes) ?? 0;
    const text = new TextDecoder().decode(bytes.subarray(0, length));
    if (length === size) return text;
    return `${text}\n[cut: ${size - length} more bytes are in ${basename(path)}]`;
  } catch {
    return null;
  }
}
