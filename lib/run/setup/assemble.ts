import { dirname, join } from "@std/path";
import type { Agent } from "../../agents/agent.ts";
import { PLUGIN_HOST } from "../../agents/registry.ts";
import type { Config } from "../../bench/config.ts";
import type { McpServers } from "../../bench/mcp_schema.ts";
import { readJsonObject } from "../../packs/contents.ts";
import { installPack } from "../../packs/install.ts";
import { mergeSettings } from "../../packs/merge_settings.ts";
import { projectFiles, RULES } from "../../packs/own_files.ts";
import type { Pack } from "../../packs/pack.ts";
import { unmarkEmptyFolders } from "../../system/empty_folders.ts";
import { UsageError } from "../../system/errors.ts";
import {
  copyFiles,
  exists,
  isInside,
  readTextIfAny,
  realPath,
  writeJson,
  writeText,
} from "../../system/files.ts";
import { readUserText } from "../../system/user_text.ts";
import { removeBench } from "../../workspace/bench_in_repo.ts";
import { checkOut, exclude } from "../../workspace/checkout.ts";
import { trimRepoSettings } from "../plan/repo_settings.ts";
import {
  fileInForce,
  flatInstructions,
  removeInstructions,
  shareInstructions,
} from "./instructions.ts";
import type { SetupRequest } from "./request.ts";
import { ownServers } from "./servers.ts";

export interface SetupFolders {
  work: string;
  /** An empty folder that lasts until the work copy is wired. */
  staging: string;
}

/** All that a config brings to a work copy, before it is wired for the agent. */
export interface Setup extends SetupFolders {
  agent: Agent;
  config: Config;
  /** With what their installers made. */
  packs: Pack[];
  /** The MCP servers that the config's `mcp` names. The packs have their own. */
  servers: McpServers;
  /** What the sandbox must show for those to run. */
  read: string[];
}

/** Adds to what the repo has there. */
function append(path: string, text: string): void {
  if (path.endsWith(".json") && exists(path)) {
    return writeJson(path, mergeSettings(readJsonObject(path), JSON.parse(text)));
  }
  const before = readTextIfAny(path)?.trimEnd();
  const added = `${text.trimEnd()}\n`;
  writeText(path, before ? `${before}\n\n${added}` : added);
}

/** Outside .claude/, a file that the repo has is the repo's, and stays as it is. */
function addProjectFiles(pack: Pack, agent: Agent, work: string): void {
  const files = pack.install ? [] : projectFiles(pack, pack.folder);
  const rules = agent === PLUGIN_HOST ? [] : files.filter((path) => isInside(path, RULES));
  const isPlaced = (path: string): boolean =>
    !rules.includes(path) && (path.startsWith(".claude/") || !exists(join(work, path))) &&
    isInside(realPath(dirname(join(work, path))), realPath(work));
  copyFiles(pack.folder, work, files.filter(isPlaced));
  if (rules.length === 0) return;
  const text = flatInstructions(rules.map((path) => join(pack.folder, path)), pack.folder);
  append(join(work, fileInForce(agent, work)), text);
}

function addSetupFiles(pack: Pack, agent: Agent, work: string): void {
  for (const { path, from, text } of pack.setupFiles) {
    if (from !== undefined && !exists(join(pack.folder, from))) {
      throw new UsageError(
        `${pack.path}: setupFiles names ${from}, which is not in the pack. Fix the path.`,
      );
    }
    const content = text ?? readUserText(join(pack.folder, from as string));
    append(join(work, path.replace("{instructions}", fileInForce(agent, work))), content);
  }
}

/** Checks the repo out, and adds the config's packs and instructions. Nothing is left out yet. */
export async function assemble(request: SetupRequest, folders: SetupFolders): Promise<Setup> {
  const { task, config, repo, agent, sandbox } = request;
  const { work, staging } = folders;
  await checkOut(repo, work);
  await removeBench(task, work);
  if (task.keepsEveryFile) unmarkEmptyFolders(work);
  exclude(work, [
    ...agent.layout.privateFolders,
    ...(task.setup?.folders ?? []).map((folder) => `/${folder}`),
  ]);
  await trimRepoSettings(repo, agent, work);

  const addInstructions = (): void => {
    if (config.instructions) append(join(work, fileInForce(agent, work)), config.instructions);
  };
  // A replacement stands where the repo's own text stood: before what the packs add.
  if (config.replacesInstructions) {
    await removeInstructions(agent, work);
    addInstructions();
  } else shareInstructions(agent, work);
  const packs = [];
  for (const pack of request.packs) {
    const place = { work, staging: join(staging, "installed", pack.name), sandbox };
    packs.push(await installPack(pack, place));
  }
  for (const pack of packs) {
    addProjectFiles(pack, agent, work);
    addSetupFiles(pack, agent, work);
  }
  if (!config.replacesInstructions) addInstructions();
  const { servers, read } = await ownServers(request);
  return { work, staging, agent, config, packs, servers, read };
}
