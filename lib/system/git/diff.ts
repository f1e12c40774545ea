import parseDiff from "parse-diff";
import { gitList, type GitOptions } from "./git.ts";

export interface FileChange {
  path: string;
  /** Differs from `path` only for a rename. */
  oldPath: string;
  /** Null for a file that is new. */
  oldMode: string | null;
  /** Null for a file that is deleted. */
  mode: string | null;
  /** Added and removed. Zero for a binary file. */
  lines: number;
}

/** How two commits differ. Without `renames`, a moved file is one deleted and one added. */
export async function changesBetween(
  gitDir: string,
  [from, to]: readonly [string, string],
  { renames = false, ...options }: GitOptions & { renames?: boolean } = {},
): Promise<FileChange[]> {
  const flags = ["-r", "-z", "--raw", "--numstat", renames ? "-M" : "--no-renames"];
  const fields = (await gitList(gitDir, ["diff-tree", ...flags, from, to], options)).reverse();
  const changes: FileChange[] = [];
  // First each file's modes and status, then its path, or both paths of a rename.
  while (fields.at(-1)?.startsWith(":")) {
    const [oldMode, mode, , , status] = fields.pop()!.slice(1).split(" ");
    const oldPath = fields.pop()!;
    changes.push({
      path: status.startsWith("R") ? fields.pop()! : oldPath,
      oldPath,
      oldMode: status === "A" ? null : oldMode,
      mode: status === "D" ? null : mode,
      lines: 0,
    });
  }
  // Then the counts in the same order. Those of a rename are followed by its paths again.
  for (const change of changes) {
    const [added, removed] = fields.pop()!.split("\t");
    change.lines = Number(added) + Number(removed) || 0;
    if (change.path !== change.oldPath) fields.length -= 2;
  }
  return changes;
}

export interface FilePatch {
  path: string;
  /** None for a binary file, or where no text changed. */
  hunks: Hunk[];
  added: { number: number; text: string }[];
}

export interface Hunk {
  /** Such as `@@ -1,2 +1,3 @@ function total() {`. */
  header: string;
  /** Each is led by `+`, `-`, a space or a backslash. */
  lines: string[];
}

/** Each file of a unified diff. One that was cut short gives what it has. */
export function readPatch(text: string): FilePatch[] {
  return parseDiff(text).map(({ from = "", to = from, chunks }) => {
    const changes = chunks.flatMap((chunk) => chunk.changes);
    return {
      path: to === "/dev/null" ? from : to,
      hunks: chunks.map((chunk) => ({
        header: chunk.content,
        lines: chunk.changes.map(({ content }) => content),
      })),
      // The note on a missing last line break has the type of the line before it.
      added: changes.flatMap((change) =>
        change.type === "add" && change.content.startsWith("+")
          ? [{ number: change.ln, text: change.content.slice(1) }]
          : []
      ),
    };
  });
}

/** A file's part of a diff, without git's headers. */
export function hunksAsText({ hunks }: FilePatch): string {
  if (hunks.length === 0) return "(a binary file, or no change of text)";
  return `${hunks.flatMap(({ header, lines }) => [header, ...lines]).join("\n")}\n`;
}
