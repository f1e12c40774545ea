import { git, gitList, type GitOptions } from "./git.ts";

/** The files of one commit. */
export interface Tree {
  paths: string[];
  /** Empty for a file that is not there. */
  read(path: string): Promise<string>;
}

export async function treeAt(gitDir: string, commit: string, options?: GitOptions): Promise<Tree> {
  const paths = await gitList(gitDir, ["ls-tree", "-r", "-z", "--name-only", commit], options);
  const known = new Set(paths);
  const read = async (path: string): Promise<string> => {
    if (!known.has(path)) return "";
    const text = await git(gitDir, ["cat-file", "blob", `${commit}:${path}`], options);
    // `git` drops the last line feed, which would leave half of a CRLF.
    return text.replace(/^\uFEFF/, "").replace(/\r$/, "\r\n");
  };
  return { paths, read };
}
