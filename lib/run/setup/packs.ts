import { join } from "@std/path";
import { PLUGIN_HOST } from "../../agents/registry.ts";
import type { Config } from "../../bench/config.ts";
import type { Task } from "../../bench/task.ts";
import { ownFiles } from "../../packs/own_files.ts";
import {
  bringsOnlyParts,
  type LoadedPack,
  loadPacks,
  narrowed,
  type Pack,
} from "../../packs/pack.ts";
import { isPlugin, type PluginLoader } from "../../packs/plugin.ts";
import { hashFiles } from "../../packs/store.ts";
import { sourceMatcher } from "../../store/source_files.ts";
import { cachedFolder } from "../../system/cache.ts";
import { UsageError } from "../../system/errors.ts";
import { exists, writeJson } from "../../system/files.ts";
import { treeAt } from "../../system/git/tree.ts";
import { hashValue } from "../../system/hash.ts";
import { announceOnce } from "../../system/progress.ts";
import { findAnswer, holdsSolution } from "../../workspace/answers.ts";
import { requireOlderThanTask } from "../../workspace/bench_in_repo.ts";
import { type TaskRepo, taskRepo } from "../../workspace/task_repo.ts";
import { armOf } from "../plan/arm.ts";
import type { Campaign } from "../plan/campaign.ts";
import { workerInstall } from "../plan/worker_install.ts";
import type { SetupRequest } from "./request.ts";

/** Asks Claude Code once for each plugin and each version of the CLI. */
export function pluginLoader(campaign: Pick<Campaign, "install" | "sandbox">): PluginLoader {
  return async (folder, pack) => {
    const install = await campaign.install(PLUGIN_HOST);
    const key = `plugin-reports/${hashValue([hashFiles(folder), install.version])}`;
    const cached = await cachedFolder(key, async (into) => {
      const { report, errors } = await PLUGIN_HOST.loadPlugin(folder, { ...campaign, install });
      if (errors.length === 0) return writeJson(join(into, "report.json"), report);
      throw new UsageError(
        `Claude Code ${install.version} cannot load all of pack ${pack}: ${errors.join("; ")}\n` +
          "Fix the plugin, or take another version of it.",
      );
    });
    return JSON.parse(Deno.readTextFileSync(join(cached, "report.json")));
  };
}

/** Any two repos share names at their top, and perhaps one more, such as src/index.ts. */
function hasMostOf(folder: string, paths: readonly string[]): boolean {
  const deeper = paths.filter((path) => path.includes("/"));
  const shared = deeper.filter((path) => exists(join(folder, path))).length;
  return shared > 1 && shared * 2 > deeper.length;
}

export class PackHoldsAnswer extends UsageError {
  constructor(readonly need: string, task: Task) {
    super(
      `${need}, which would give the worker the answer to ${task.name}. ` +
        "Leave that task out, or pin the pack at a commit before it.",
    );
  }
}

/** A pack may come from the task's own repo, at a commit where the task is long done. */
async function withoutTaskRepo(
  pack: LoadedPack,
  { task, repo }: { task: Task; repo: TaskRepo },
): Promise<LoadedPack> {
  const { name, folder } = pack;
  const ofRepo = new Set((await treeAt(repo.gitDir, repo.commit)).paths);
  const isSource = sourceMatcher(task.source);
  const isCopy = (): boolean =>
    hasMostOf(folder, [...ofRepo].filter(isSource)) || holdsSolution(folder, task);
  const isTrimmed = bringsOnlyParts(pack);
  if (!isTrimmed && !isCopy()) return pack;

  const { parts, started, linked } = ownFiles(pack, folder);
  // A project's hook finds such a file in the work copy, as it was before the task.
  const isInWorkCopy = (path: string): boolean =>
    !isPlugin(folder) && ofRepo.has(path) && !path.startsWith(".claude/");
  const used = [...started, ...linked.filter((path) => !isSource(path))];
  const kept = [...parts, ...used.filter((path) => !isInWorkCopy(path))];
  const answer = findAnswer(folder, kept, task);
  if (answer !== undefined || pack.install) {
    throw new PackHoldsAnswer(`pack ${name} needs ${answer ?? "its whole source"}`, task);
  }
  if (!isTrimmed) {
    announceOnce(
      `warning: pack ${name} holds the repo ${repo.name}, so the worker gets only its parts and ` +
        "the files that they name. If they need more, give the pack a folder of its own.",
    );
  }
  return await narrowed(pack, kept);
}

/** Fetches and checks the packs of a config, as a run on this task gets them. */
export async function setupRequest(
  campaign: Campaign,
  { config, task }: { config: Config; task: Task },
): Promise<SetupRequest & { packs: Pack[] }> {
  const { agent } = armOf(config, campaign);
  const repo = await taskRepo(task);
  await requireOlderThanTask(task, repo);
  const install: Campaign["install"] = (host) =>
    host === agent ? workerInstall(campaign, config) : campaign.install(host);
  const packs = await loadPacks(campaign, {
    config,
    agent: agent.name,
    loadPlugin: pluginLoader({ ...campaign, install }),
    trim: (pack) => withoutTaskRepo(pack, { task, repo }),
  });
  return { task, config, packs, repo, agent, sandbox: campaign.sandbox };
}
