import { dirname, join } from "@std/path";
import type { Bench } from "../bench/bench.ts";
import { ownPath } from "../bench/embedded.ts";
import { allPackageManagers } from "../languages/registry.ts";
import type { Hidden } from "../sandbox/access.ts";
import { toolchainPaths } from "../sandbox/toolchains.ts";
import { pickVariables } from "../system/environment.ts";
import { exists, isFolder, isInside, readTextIfAny, realPath } from "../system/files.ts";
import { AS_USER } from "../system/git/fetch.ts";
import { isGitUrl, tryGit } from "../system/git/git.ts";
import { cachePath, homeFolder, tempRoot } from "../system/places.ts";

function holdsLogin(path: string): boolean {
  try {
    return /_auth|password|:\/\/[^\s/]*@/.test(readTextIfAny(path) ?? "");
  } catch {
    // What we may not read, a sandbox may not either.
    return false;
  }
}

/** The package managers' settings that hold a login, and that the system's folders might show. */
function loginFiles(): string[] {
  const paths = allPackageManagers().flatMap((manager) => manager.settingsFiles?.() ?? []);
  return [...paths, ...Object.values(pickVariables(["NETRC"]))].filter(holdsLogin);
}

/** Each repo that tasks were made from, as its path or URL, with a commit of it. */
function sourcesOf(bench: Bench): Map<string, string> {
  return new Map(bench.taskNames.flatMap((name): [string, string][] => {
    try {
      const { git, commit } = bench.task(name).repo;
      return git ? [[git, commit as string]] : [];
    } catch {
      // One broken task must not stop the runs of another.
      return [];
    }
  }));
}

/** The nearest first. */
export function checkoutsAround(path: string): string[] {
  const above = dirname(path) === path ? [] : checkoutsAround(dirname(path));
  return exists(join(path, ".git")) ? [path, ...above] : above;
}

/** A task may name a URL, while a link on PATH leads into the user's own clone of it. */
async function clonesOnPath(commits: readonly string[]): Promise<string[]> {
  if (commits.length === 0) return [];
  const clones = [];
  const input = commits.map((commit) => `${commit}\n`).join("");
  for (const checkout of new Set(toolchainPaths().map(realPath).flatMap(checkoutsAround))) {
    const env = { GIT_NO_LAZY_FETCH: "1", GIT_ALLOW_PROTOCOL: "none" };
    const { stdout } = await tryGit(checkout, ["cat-file", "--batch-check"], { input, env });
    if (stdout.includes(" commit ")) clones.push(checkout);
  }
  return clones;
}

async function worktreesOf(repo: string): Promise<string[]> {
  if (!isFolder(repo)) return [];
  const { stdout } = await tryGit(repo, ["worktree", "list", "--porcelain"], AS_USER);
  const listed = [...stdout.matchAll(/^worktree (.+)$/gm)].map(([, path]) => path);
  // A folder that is no repo gets the list of the repo around it.
  return listed.includes(realPath(repo)) ? listed : [repo];
}

/** The checkouts on this machine that hold the finished changes. `more` are paths or URLs. */
export async function localRepos(bench: Bench, more: readonly string[]): Promise<string[]> {
  const sources = sourcesOf(bench);
  const local = [...sources.keys(), ...more].filter((source) => !isGitUrl(source));
  const commits = [...sources].filter(([source]) => isGitUrl(source)).map(([, commit]) => commit);
  const repos = new Set([...local, ...await clonesOnPath(commits)]);
  return (await Promise.all([...repos].map(worktreesOf))).flat().map(realPath);
}

export function hiddenHome(): Hidden {
  return { path: realPath(homeFolder()), except: "toolchains" };
}

/** What no code in the sandbox may see. */
export function hiddenPaths(
  bench: Bench,
  { out, repos, logins }: { out: string; repos: string[]; logins: string[] },
): Hidden[] {
  const hide = (except: Hidden["except"], paths: string[]): Hidden[] =>
    paths.map((path) => ({ path: realPath(path), except }));
  // A bench or a repo that is the home folder does not own the toolchains in it.
  const isNarrow = (folder: string): boolean => !isInside(hiddenHome().path, folder);
  const answers = ["hidden", "reference", "tasks"].map((part) => join(bench.root, part));
  const otherRuns = ["runs", "work", "rehearsal", "ablate", "improve"].map((part) =>
    join(out, part)
  );
  const strict = [
    ...hide("files", [
      ...answers,
      ...otherRuns,
      ...repos.filter(isNarrow),
      ...loginFiles(),
      ...logins,
    ]),
    ...hide("named", [bench.root, ownPath()].filter(isNarrow)),
  ];
  // Our own folders are needed even where they lie in one of those.
  const isInStrict = (folder: string): boolean => strict.some(({ path }) => isInside(folder, path));
  return [
    ...strict,
    ...hide("named", [join(bench.root, "packs")]),
    hiddenHome(),
    ...hide("toolchains", [cachePath(), bench.root, out, ...repos]),
    ...hide("toolchains", [tempRoot()].filter(isInStrict)),
  ];
}
