import { basename, join } from "@std/path";
import { BlockedError, UsageError } from "../../system/errors.ts";
import { AS_USER } from "../../system/git/fetch.ts";
import { git, isGitUrl, tryGit } from "../../system/git/git.ts";
import { announce } from "../../system/progress.ts";
import { lastLines } from "../../system/shell.ts";
import { resolveCommit, sourceOf } from "../change/fetch_change.ts";

export interface History {
  /** A URL, or the whole path of the repo's top folder. */
  source: string;
  /** Where git reads it: that folder, or a clone of the URL. */
  folder: string;
  /** What the repo is called. */
  name: string;
  /** The newest commit to look at. */
  tip: string;
}

export interface LogEntry {
  id: string;
  parents: string[];
  author: string;
  subject: string;
}

/** Commits read at a time. */
const PAGE = 200;

async function cloneInto(scratch: string, url: string): Promise<string> {
  announce(`Cloning ${url}...`);
  const args = ["clone", "-q", "--no-checkout", "--", url, "clone"];
  const { code, stderr } = await tryGit(scratch, args, AS_USER);
  if (code !== 0) throw new BlockedError(`git cannot fetch ${url}:\n${lastLines(stderr, 3)}`);
  return join(scratch, "clone");
}

/** A local repo is only read. One at a URL is cloned into `scratch`. */
export async function openHistory(
  repo: string,
  { from = "HEAD", scratch }: { from?: string; scratch: string },
): Promise<History> {
  const source = await sourceOf(repo);
  const folder = isGitUrl(source) ? await cloneInto(scratch, source) : source;
  const tip = await resolveCommit(folder, from) ?? await resolveCommit(folder, `origin/${from}`);
  if (tip === null) {
    throw new UsageError(`${source} has no commit "${from}". Name one with --from REF.`);
  }
  const name = basename(source.replaceAll(":", "/")).replace(/\.git$/, "");
  return { source, folder, name, tip };
}

/** The commits of the main line, newest first. A merge stands for all that it brought. */
export async function* firstParents({ folder, tip }: History): AsyncGenerator<LogEntry> {
  let next: string | undefined = tip;
  while (next) {
    const args = [
      "rev-list",
      "--first-parent",
      `-n${PAGE}`,
      "--format=%H %P%x00%ae%x00%s",
      next,
      "--",
    ];
    const lines: string[] = (await git(folder, args, AS_USER)).split("\n");
    next = undefined;
    for (const line of lines.filter((line) => line.includes("\0"))) {
      const [ids, author, subject] = line.split("\0");
      const [id, ...parents] = ids.trim().split(" ");
      next = parents[0];
      yield { id, parents, author, subject };
    }
  }
}

/** How many other branches were merged into the branch that a commit merges. */
export async function branchesWithin({ folder }: History, { parents }: LogEntry): Promise<number> {
  const [base, ...merged] = parents;
  if (merged.length === 0) return 0;
  const args = ["rev-list", "--parents", `-n${PAGE}`, ...merged, `^${base}`, "--"];
  const commits = (await git(folder, args, AS_USER)).split("\n").map((line) => line.split(" "));
  const brought = new Set(commits.map(([id]) => id));
  // A branch that only caught up with the main line merged nothing of its own.
  return commits.filter(([, , second]) => brought.has(second)).length;
}
