// A snapshot whose message lists no verbatim files was taken through git's line-ending conversion.
import { basename, join } from "@std/path";
import { git, gitList, nulList } from "../../system/git.ts";
import { tempFolder } from "../../system/places.ts";
import { verbatimPaths } from "./exact_bytes.ts";

/** The files that a snapshot changes in nothing but their line endings, where `.gitattributes` has git do that. */
async function normalisedPaths(
  gitDir: string,
  range: [string, string],
  env: Record<string, string>,
): Promise<string[]> {
  const diff = ["diff", "-z", "--no-renames", "--diff-filter=M"];
  const modified = await gitList(gitDir, [...diff, "--name-only", ...range]);
  const counts = await gitList(gitDir, [...diff, "--numstat", "--ignore-cr-at-eol", ...range]);
  const edited = new Set(
    counts.filter((line) => !line.startsWith("0\t0\t")).map((line) => line.split("\t")[2]),
  );
  const paths = [];
  for (const path of modified.filter((path) => !edited.has(path))) {
    const [, , text, , , eol] = await gitList(gitDir, [
      "check-attr",
      "--cached",
      "-z",
      "text",
      "eol",
      "--",
      path,
    ], {
      env,
    });
    const converts = text === "unspecified" ? eol !== "unspecified" : text !== "unset";
    if (
      converts && (await git(gitDir, ["cat-file", "blob", `${range[0]}:${path}`])).includes("\r")
    ) paths.push(path);
  }
  return paths;
}

/** The snapshot with the base's bytes in each file that only the conversion changed. */
export async function withoutNormalising(
  gitDir: string,
  base: string,
  snapshot: string,
): Promise<string> {
  if (await verbatimPaths(gitDir, snapshot)) return snapshot;
  const files = await gitList(gitDir, ["ls-tree", "-r", "-z", "--name-only", snapshot]);
  if (!files.some((path) => basename(path) === ".gitattributes")) return snapshot;
  using scratch = tempFolder();
  const env = { GIT_INDEX_FILE: join(scratch.path, "index") };
  await git(gitDir, ["read-tree", snapshot], { env });
  const paths = new Set(await normalisedPaths(gitDir, [base, snapshot], env));
  if (paths.size === 0) return snapshot;
  const entries = (await gitList(gitDir, ["ls-tree", "-r", "-z", base]))
    .filter((entry) => paths.has(entry.slice(entry.indexOf("\t") + 1)));
  await git(gitDir, ["update-index", "-z", "--index-info"], { env, input: nulList(entries) });
  const tree = await git(gitDir, ["write-tree"], { env });
  const parents = (await git(gitDir, ["rev-parse", `${snapshot}^@`])).split("\n").flatMap((
    parent,
  ) => ["-p", parent]);
  return await git(gitDir, ["commit-tree", tree, ...parents, "-m", "Snapshot"]);
}
