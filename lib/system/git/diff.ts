const FILE_START = /^(?=diff --git )/m;
/** `diff --git a/PATH b/PATH`. Stored diffs have no renames, so the two paths are the same. */
const HEADER = /^diff --git "?a\/(.+?)"? "?b\/\1"?$/m;

/** Each changed file's hunks by its path, without git's headers. */
export function fileDiffs(diff: string): Map<string, string> {
  const files = new Map<string, string>();
  for (const part of diff.split(FILE_START).filter(Boolean)) {
    const path = HEADER.exec(part)?.[1] ?? part.split("\n")[0];
    const firstHunk = part.search(/^@@ /m);
    files.set(
      path,
      firstHunk === -1 ? "(a binary file, or no change of text)" : part.slice(firstHunk),
    );
  }
  return files;
}
