import type { Task } from "../bench/task.ts";
import type { TakenTurn } from "./driver/conversation.ts";
import { isFolder } from "../system/files.ts";
import { isGitUrl, tryGit } from "../system/git/git.ts";

/** `owner/name`, which is in every address of a repo: clone, archive, raw file or API. */
function repoPath(url: string): string {
  return url.replace(/(\.git)?\/*$/, "").split(/[/:]/).slice(-2).join("/").toLowerCase();
}

const knownOrigins = new WeakMap<Task, string[]>();

async function originsOf({ repo }: Task): Promise<string[]> {
  const remotes = repo.git && isFolder(repo.git)
    ? await tryGit(repo.git, ["config", "--get-regexp", "^remote\\..*\\.url$"])
    : null;
  return [repo.git ?? "", ...remotes?.stdout.split(/\s+/) ?? []].filter(isGitUrl).map(repoPath);
}

/** A URL, an ssh address, an npm shorthand or the gh CLI. */
const REACHES_NETWORK = /:\/\/|\w@[\w.-]+:|github:|\bgh\s/;

/**
 * On an open network, a worker could fetch the finished change.
 * The function that this returns gives a flag for each plain attempt in a turn.
 */
export async function originWatcher(task: Task): Promise<(turn: TakenTurn) => string[]> {
  const origins = knownOrigins.get(task) ?? await originsOf(task);
  knownOrigins.set(task, origins);
  const fetchesOrigin = (command: string): boolean =>
    REACHES_NETWORK.test(command) &&
    origins.some((origin) => command.toLowerCase().includes(origin));
  return ({ events }) =>
    events
      .flatMap((event) => event.type === "tool" && event.kind === "shell" ? [event.target] : [])
      .filter(fetchesOrigin)
      .map((command) => `the worker tried to fetch the task's origin: ${command.slice(0, 200)}`);
}
