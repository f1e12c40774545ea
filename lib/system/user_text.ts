import { asFault, type FlowbenchError, messageOf, systemCode, UsageError } from "./errors.ts";
import { readUpTo } from "./file_bytes.ts";

/** Far above any prompt, config or table, and small enough to refuse a wrong file at once. */
export const MAX_USER_FILE_BYTES = 16 * 1024 * 1024;

function decode(bytes: Uint8Array): string {
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return new TextDecoder("utf-16le").decode(bytes);
  if (bytes[0] === 0xfe && bytes[1] === 0xff) return new TextDecoder("utf-16be").decode(bytes);
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    return new TextDecoder("windows-1252").decode(bytes);
  }
}

function unreadable(path: string, error: unknown): FlowbenchError {
  const code = systemCode(error);
  if (code === "ENOENT" || code === "ENOTDIR") {
    return new UsageError(`${path}: no such file. Check the path.`);
  }
  if (code === "EISDIR") return new UsageError(`${path}: is a folder. Give a file.`);
  if (code === "ENAMETOOLONG" || code === "ELOOP") return asFault(error);
  return new UsageError(`${path}: cannot be read (${messageOf(error)}). Check its permissions.`);
}

/** Reads a file as people save it: any BOM, UTF-16 or Windows-1252, and any line ending. */
export function readUserText(path: string): string {
  let bytes;
  try {
    bytes = readUpTo(path, MAX_USER_FILE_BYTES + 1);
  } catch (error) {
    throw unreadable(path, error);
  }
  if (bytes.length > MAX_USER_FILE_BYTES) {
    throw new UsageError(`${path}: is over the limit of 16 MiB. Is it the right file?`);
  }
  return decode(bytes).replace(/^\uFEFF+/, "").replace(/\r\n?/g, "\n");
}
