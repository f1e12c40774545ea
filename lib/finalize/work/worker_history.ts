import { join } from "@std/path";
import { copyFiles, exists, realPath, walk } from "../../system/files.ts";
import { git, tryGit } from "../../system/git.ts";
import { secretSpans } from "../../system/redact_file.ts";
import type { Redactor } from "../../system/secrets.ts";

export interface History {
  /** The worker's latest commit; the base if it made none that can be kept. */
  head: string;
  branches: Record<string, string>;
}

function isPlain(gitDir: string, path: string): boolean {
  const full = join(gitDir, path);
  return exists(full) && realPath(full) === full;
}

function readRefs(gitDir: string): Map<string, string> {
  const read = (path: string): string =>
    isPlain(gitDir, path) && Deno.statSync(join(gitDir, path)).isFile
      ? Deno.readTextFileSync(join(gitDir, path)).trim()
      : "";
  const packed = [...read("packed-refs").matchAll(/^(\w{40}) (refs\/heads\/.+)$/gm)].map((
    [, id, ref],
  ) => [ref, id] as const);
  const loose = walk(join(gitDir, "refs", "heads")).map((name) =>
    [`refs/heads/${name}`, read(`refs/heads/${name}`)] as const
  );
  const refs = new Map([...packed, ...loose]);
  return refs.set("HEAD", refs.get(read("HEAD").replace(/^ref: /, "")) ?? read("HEAD"));
}

/**
 * Copies the worker's commits into our repo. Its `.git` is read as plain files and never given to git,
 * so no hook or config that it left there can run.
 */
export async function importHistory(
  work: string,
  into: { gitDir: string; taskGitDir: string; base: string; redactor: Redactor },
): Promise<History> {
  const { gitDir, taskGitDir, base, redactor } = into;
  const theirs = join(work, ".git");
  const isNew = (path: string): boolean =>
    /^([0-9a-f]{2}\/[0-9a-f]{38}|pack\/pack-\w+\.(pack|idx))$/.test(path) &&
    isPlain(theirs, `objects/${path}`) &&
    ![gitDir, taskGitDir].some((repo) => exists(join(repo, "objects", path)));
  copyFiles(
    join(theirs, "objects"),
    join(gitDir, "objects"),
    walk(join(theirs, "objects")).filter(isNew),
  );

  const isSound = async (commit: string): Promise<boolean> => {
    if (!/^[0-9a-f]{40}$/.test(commit)) return false;
    if (commit === base) return true;
    if (
      (await tryGit(gitDir, [
        "rev-list",
        "--quiet",
        "--objects",
        `${commit}^{commit}`,
        "--not",
        base,
      ])).code !== 0
    ) {
      return false;
    }
    // A credential in a commit cannot be taken out without rewriting it, so that history is left behind.
    if (redactor.reach === 0) return true;
    const log = join(gitDir, "history.txt");
    await git(gitDir, [
      "log",
      "-p",
      "-m",
      "--root",
      "--text",
      "--format=raw",
      `--output=${log}`,
      commit,
      "--not",
      base,
    ]);
    return secretSpans(log, redactor).length === 0;
  };
  const refs = readRefs(theirs);
  const sound = new Set<string>();
  for (const commit of new Set(refs.values())) if (await isSound(commit)) sound.add(commit);
  const branches = [...refs].filter(([ref, commit]) =>
    ref.startsWith("refs/heads/") && ref.length < 200 && !redactor.finds(ref) && commit !== base &&
    sound.has(commit)
  );
  return {
    head: sound.has(refs.get("HEAD") ?? "") ? refs.get("HEAD") as string : base,
    branches: Object.fromEntries(
      branches.map(([ref, commit]) => [ref.slice("refs/heads/".length), commit]),
    ),
  };
}
