import { Buffer } from "node:buffer";
import { legacyHookDecode } from "@exodus/bytes/encoding-browser.js";
import { asFault, type FlowbenchError, messageOf, systemCode, UsageError } from "./errors.ts";
import { readUpTo } from "./file_bytes.ts";

/** Far above any prompt, config or table, and small enough to refuse a wrong file at once. */
export const MAX_USER_FILE_BYTES = 16 * 1024 * 1024;

function unreadable(path: string, error: unknown): FlowbenchError {
  const code = systemCode(error);
  if (code === "ENOENT" || code === "ENOTDIR") {
    return new UsageError(`${path}: no such file. Check the path.`);
  }
  if (code === "EISDIR") return new UsageError(`${path}: is a folder. Give a file.`);
  if (code === "ENAMETOOLONG" || code === "ELOOP") return asFault(error);
  return new UsageError(`${path}: cannot be read (${messageOf(error)}). Check its permissions.`);
}

/** Reads UTF-8, or UTF-16 with a BOM, with any line ending. Anything else could only be guessed. */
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
  const text = legacyHookDecode(bytes, "utf-8").replace(/^\uFEFF+/, "").replace(/\r\n?/g, "\n");
  // A NUL shows UTF-16 with no BOM. Sound UTF-8 may hold the character that stands for a bad byte.
  const isUtf8 = Buffer.from(Buffer.from(bytes).toString()).equals(bytes);
  const fault = text.search(isUtf8 ? /\0/ : /[\0\uFFFD]/);
  if (fault < 0) return text;
  const line = text.slice(0, fault).split("\n").length;
  throw new UsageError(
    `${path}:${line}: this line is not UTF-8. Check its special characters, ` +
      "and save the file as UTF-8.",
  );
}
