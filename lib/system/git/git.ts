import { dirname, isAbsolute } from "@std/path";
import { diskFull, FlowbenchError } from "../errors.ts";
import { exists } from "../files.ts";
import { feed, readOutput } from "../lines.ts";
import { which } from "../places.ts";
import { lastLines, requireTool, type ToolOptions, type ToolResult } from "../shell.ts";

/** A tool that runs out of room deletes its half-written file, so a full disk is rarely at zero. */
const FULL_BELOW_KIB = 8 * 1024;

function nearestExisting(path: string): string {
  return exists(path) || dirname(path) === path ? path : nearestExisting(dirname(path));
}

/** Whether any of the paths is on a nearly full disk. Exit codes of tools do not tell. */
async function isOnFullDisk(paths: readonly string[]): Promise<boolean> {
  const df = which("df");
  if (df === null) return false;
  const args = ["-Pk", "--", ...paths.map(nearestExisting)];
  const { stdout } = await new Deno.Command(df, { args, clearEnv: true }).output();
  const rows = new TextDecoder().decode(stdout).matchAll(/ (\d+) +\d+ +(-?\d+) +\d+% /g);
  return [...rows].some(([, size, free]) => Number(size) > 0 && Number(free) < FULL_BELOW_KIB);
}

/** Set when flowbench runs inside a git hook. They would aim our commands at the user's repo. */
const REPO_VARIABLES = [
  "GIT_DIR",
  "GIT_WORK_TREE",
  "GIT_INDEX_FILE",
  "GIT_OBJECT_DIRECTORY",
  "GIT_COMMON_DIR",
];

export const COMMITTER = { name: "dev", email: "dev@example.com" };
export const COMMIT_DATE = "2026-01-05T09:00:00Z";

/** No user config, and a fixed author and time, give the same commit ids on every machine. */
const REPEATABLE = {
  GIT_CONFIG_GLOBAL: "/dev/null",
  GIT_CONFIG_NOSYSTEM: "1",
  GIT_CONFIG_COUNT: "0",
  GIT_DEFAULT_REF_FORMAT: "files",
  GIT_ATTR_NOSYSTEM: "1",
  XDG_CONFIG_HOME: "/dev/null",
  GIT_AUTHOR_NAME: COMMITTER.name,
  GIT_AUTHOR_EMAIL: COMMITTER.email,
  GIT_AUTHOR_DATE: COMMIT_DATE,
  GIT_COMMITTER_NAME: COMMITTER.name,
  GIT_COMMITTER_EMAIL: COMMITTER.email,
  GIT_COMMITTER_DATE: COMMIT_DATE,
};

export interface GitOptions extends Omit<ToolOptions, "cwd"> {
  /** Use the user's git config, for its credentials, proxies and mirrors. */
  remote?: boolean;
}

const SETTINGS = [
  "core.hooksPath=/dev/null",
  "core.fsmonitor=false",
  "core.quotePath=false",
  // Our own scratch repos are bare.
  "safe.bareRepository=all",
  "gc.auto=0",
  "maintenance.auto=false",
].flatMap((setting) => ["-c", setting]);

function verbOf(args: readonly string[]): string | undefined {
  return args.find((arg) => /^\w[\w-]*$/.test(arg));
}

let executable: string | undefined;

/** Not through zx: a run calls git a dozen times, and a shell for each nearly triples the cost. */
export async function tryGit(
  cwd: string,
  args: readonly string[],
  options: GitOptions = {},
): Promise<ToolResult> {
  for (const name of REPO_VARIABLES) Deno.env.delete(name);
  executable ??= requireTool("git");
  const child = new Deno.Command(executable, {
    args: [...SETTINGS, "-C", cwd, ...args],
    env: {
      ...(options.remote ? {} : REPEATABLE),
      GIT_TERMINAL_PROMPT: "0",
      LC_ALL: "C",
      ...options.env,
    },
    stdin: options.input ? "piped" : "null",
    stdout: "piped",
    stderr: "piped",
  }).spawn();
  if (options.input) feed(child.stdin, options.input);
  const [{ code }, stdout, stderr] = await Promise.all([
    child.status,
    readOutput(child.stdout),
    readOutput(child.stderr),
  ]);
  // Callers read a failure as git's answer, such as "no such branch".
  // Death by a signal is no answer.
  if (code > 129) throw new FlowbenchError(`git ${verbOf(args)} was ended by signal ${code - 128}`);
  return { code, stdout, stderr };
}

/** Its output, less the last line break. Throws if git fails. */
export async function git(
  cwd: string,
  args: readonly string[],
  options: GitOptions = {},
): Promise<string> {
  const result = await tryGit(cwd, args, options);
  if (result.code === 0) return result.stdout.replace(/\n$/, "");
  const message = `git ${verbOf(args)} failed in ${cwd}: ${lastLines(result.stderr)}`;
  const paths = args.map((arg) => arg.replace(/^--[\w-]+=/, "")).filter(isAbsolute);
  throw await isOnFullDisk([cwd, ...paths]) ? diskFull(message) : new FlowbenchError(message);
}

/** The output of a command that was given `-z`. */
export async function gitList(
  cwd: string,
  args: readonly string[],
  options: GitOptions = {},
): Promise<string[]> {
  return (await git(cwd, args, options)).split("\0").filter(Boolean);
}

/** The input of a command that was given `-z`. */
export function nulList(entries: readonly string[]): string {
  return entries.map((entry) => `${entry}\0`).join("");
}

/** A folder of files, and a repo that lies elsewhere. */
export interface WorkTree {
  work: string;
  gitDir: string;
}

export function workTreeFlags({ work, gitDir }: WorkTree): string[] {
  return [`--git-dir=${gitDir}`, `--work-tree=${work}`];
}

export function isGitUrl(source: string): boolean {
  return /^([a-z][a-z0-9+]*:\/\/|[\w.-]+@[\w.-]+:)/i.test(source);
}

export const COMMIT_ID = /^([0-9a-f]{40}|[0-9a-f]{64})$/;

export function isCommitId(name: string): boolean {
  return COMMIT_ID.test(name);
}

/** The hash of the repo that an object's id is from. */
export function objectFormat(id: string): "sha1" | "sha256" {
  return id.length === 64 ? "sha256" : "sha1";
}

/** Enough for the bases and snapshots of the runs that are at work together. */
const COMMITS_REMEMBERED = 16;

/** A run asks the same of a commit many times, and an id means the same in every repo. */
export function onceACommit<T>(
  ask: (repo: string, commit: string) => Promise<T>,
): (repo: string, commit: string) => Promise<T> {
  const answers = new Map<string, T>();
  return async (repo, commit) => {
    const answer = answers.get(commit) ?? await ask(repo, commit);
    answers.delete(commit);
    if (isCommitId(commit)) answers.set(commit, answer);
    const [oldest] = answers.keys();
    if (answers.size > COMMITS_REMEMBERED) answers.delete(oldest);
    return answer;
  };
}
