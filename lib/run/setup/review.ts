import type { Bench } from "../../bench/bench.ts";
import { mistakeIn } from "../../bench/config.ts";
import { announceOnce } from "../../system/progress.ts";
import { matchName, unknownName } from "../../system/suggest.ts";
import { taskRepo } from "../../workspace/task_repo.ts";
import { announceRepoSettings } from "../plan/repo_settings.ts";
import type { SetupRequest } from "./request.ts";
import { remainderOf } from "./leave_out.ts";
import { requireUsable, serverHashes, writtenServers } from "./servers.ts";
import { requireWhole } from "./whole.ts";

/** By bench, the parts that a config was seen to have on some task. */
const seenParts = new WeakMap<Bench, Map<string, string[]>>();

/** A repo's parts come and go over its history, so a name is a mistake only if no task has it. */
async function requireKnown(request: SetupRequest, bench: Bench, known: string[]): Promise<void> {
  const { config } = request;
  const byConfig = seenParts.get(bench) ?? new Map<string, string[]>();
  const seen = [...new Set([...byConfig.get(config.name) ?? [], ...known])];
  seenParts.set(bench, byConfig.set(config.name, seen));
  const findStray = (): string | undefined =>
    config.without?.find((part) => !matchName(part, seen));
  for (const name of bench.taskNames.filter((name) => name !== request.task.name)) {
    if (findStray() === undefined) return;
    const task = bench.task(name);
    seen.push(...(await remainderOf({ ...request, task, repo: await taskRepo(task) })).known);
  }
  const stray = findStray();
  if (stray) throw mistakeIn(config, "without", unknownName("part", stray, [...new Set(seen)]));
}

async function reviewWithout(request: SetupRequest, bench: Bench): Promise<void> {
  const { name, without = [] } = request.config;
  if (without.length === 0) return;
  const { warnings, known } = await remainderOf(request);
  await requireKnown(request, bench, known);
  for (const warning of warnings) announceOnce(`warning: ${name}: ${warning}`);
}

/**
 * Refuses a set-up that cannot work, and gives its warnings, before anything is spent.
 * Returns the hashes of its MCP servers, if it has any. `passEnv` is null where no run is live.
 */
export async function reviewSetup(
  request: SetupRequest,
  { bench, passEnv }: { bench: Bench; passEnv: readonly string[] | null },
): Promise<Record<string, string> | undefined> {
  await announceRepoSettings(request);
  await reviewWithout(request, bench);
  await requireWhole(request, passEnv !== null);
  const servers = await writtenServers(request);
  requireUsable(servers, request, passEnv);
  return Object.keys(servers).length > 0 ? serverHashes(servers, request.config) : undefined;
}
