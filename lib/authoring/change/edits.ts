import { isCode } from "../../languages/file_kinds.ts";
import type { FileChange } from "../../system/git/diff.ts";

export type Edit = Pick<FileChange, "path" | "lines">;

/** The edits to code that is no test. */
export function sourceEdits(edits: readonly Edit[], isTest: (path: string) => boolean): Edit[] {
  return edits.filter(({ path }) => isCode(path) && !isTest(path));
}

export function linesOf(edits: readonly Edit[]): number {
  return edits.reduce((sum, { lines }) => sum + lines, 0);
}
