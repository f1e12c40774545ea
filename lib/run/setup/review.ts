import { isAbsolute } from "@std/path";
import { claudeOnlyParts } from "../../agents/pack_files.ts";
import { PLUGIN_HOST } from "../../agents/registry.ts";
import type { Bench } from "../../bench/bench.ts";
import { mistakeIn } from "../../bench/config.ts";
import type { Pack } from "../../packs/pack.ts";
import {
  dependenciesOf,
  droppedHooks,
  enabledPlugins,
  isPlugin,
  readTables,
} from "../../packs/plugin.ts";
import { keptContents } from "../../packs/slim.ts";
import { BlockedError, UsageError } from "../../system/errors.ts";
import { which } from "../../system/places.ts";
import { announceOnce } from "../../system/progress.ts";
import { matchName, unknownName } from "../../system/suggest.ts";
import { taskRepo } from "../../workspace/task_repo.ts";
import { announceRepoSettings } from "../plan/repo_settings.ts";
import { remainderOf, trySetup } from "./leave_out.ts";
import type { SetupRequest } from "./request.ts";
import { requireUsable, serverHashes, writtenServers } from "./servers.ts";

function requireSupported(pack: Pack, { agent, config }: SetupRequest): void {
  const parts = [...new Set((agent.unsupportedParts ?? claudeOnlyParts)(pack))];
  if (parts.length === 0) return;
  const isWiring = PLUGIN_HOST.unsupportedParts({ ...pack, wiring: "plugin" }).length === 0;
  const host = agent === PLUGIN_HOST && isWiring ? "project wiring" : `the agent ${agent.name}`;
  const other = agent === PLUGIN_HOST ? 'Wire it as "plugin"' : `Run it on ${PLUGIN_HOST.name}`;
  throw mistakeIn(
    config,
    "packs",
    `${host} cannot load all of pack ${pack.name}. ${isWiring ? `${other}, or` : "You can"} ` +
      `measure the rest of it with "without": ${JSON.stringify(parts)}`,
  );
}

/** The CLI would load it all the same. */
function requireRemovable(pack: Pack, { agent, config }: SetupRequest): void {
  if (agent !== PLUGIN_HOST || pack.wiring !== "plugin") return;
  const { without = [] } = config;
  const extras = without.filter((part) => part.startsWith("extra:"));
  const stuck = keptContents(pack, extras).pluginOnly.find((part) => matchName(part, without));
  if (stuck === undefined) return;
  const wayOut = 'If it is a workflow, leave out "extra:workflows".';
  throw mistakeIn(config, "without", `${stuck} has no file of its own to take out. ${wayOut}`);
}

function requireDependencies(pack: Pack, { agent, config, packs }: SetupRequest): void {
  const isLoadedAsPlugin = agent === PLUGIN_HOST && pack.wiring === "plugin";
  const present = packs.filter(({ wiring }) => wiring === "plugin" || !isLoadedAsPlugin)
    .map(({ name, pluginName }) => pluginName ?? name);
  const switchedOn = enabledPlugins(pack.settings);
  const missing = [...dependenciesOf(pack.folder), ...switchedOn].filter((name) =>
    !present.includes(name)
  );
  if (missing.length === 0) return;
  throw mistakeIn(
    config,
    "packs",
    `pack ${pack.name} depends on the plugin ${missing.join(" and ")}. ` +
      'Add that with `flowbench packs add`, and list it under "packs", with "plugin" wiring.' +
      (switchedOn.length > 0 ? ' Or add "extra:settings" to `without`.' : ""),
  );
}

/** The CLI offers its tool for a language server whether or not that can start. */
function missingLanguageServers(pack: Pack): string[] {
  if (!isPlugin(pack.folder) || !pack.pluginOnly.includes("extra:lspServers")) return [];
  return readTables(pack.folder, "lspServers").flatMap(Object.values)
    .map(({ command }) => String(command))
    .filter((command) => !command.includes("$") && !isAbsolute(command) && which(command) === null);
}

function requireStartable(pack: Pack, { task, agent }: SetupRequest, isLive: boolean): void {
  const [dropped] = pack.report && agent === PLUGIN_HOST
    ? droppedHooks(pack.hooks, pack.report)
    : [];
  if (dropped) {
    throw new UsageError(
      `Claude Code passes over a ${dropped} hook of pack ${pack.name}. \`claude plugin validate\` ` +
        `says why. Fix the hook, update the CLI, or add "hook:${dropped}" to \`without\`.`,
    );
  }
  if (pack.serverBundles.length > 0) {
    throw new UsageError(
      `pack ${pack.name} has a packed MCP server, ${pack.serverBundles[0]}, which a run cannot ` +
        "start. Unpack it in a copy of the plugin, and name its command in .mcp.json.",
    );
  }
  // An image has a PATH of its own.
  const [missing] = task.image || task.container?.whole ? [] : missingLanguageServers(pack);
  if (missing === undefined) return;
  const problem = `pack ${pack.name} needs the language server ${missing}, which is not on PATH`;
  if (!isLive) return announceOnce(`warning: ${problem}, so a live run would be refused`);
  throw new BlockedError(`${problem}. Install it, or add "extra:lspServers" to \`without\`.`);
}

/** Refuses a config of which the agent would get only a part, unless `without` names the rest. */
async function requireWhole(request: SetupRequest, isLive: boolean): Promise<void> {
  const { agent, config } = request;
  // Only a set-up shows what an installer makes, and Claude Code can load all of that.
  const packs = agent !== PLUGIN_HOST && request.packs.some(({ install }) => install)
    ? await trySetup(request, ({ setup }) => setup.packs)
    : request.packs.map((pack) => keptContents(pack, config.without ?? []));
  for (const pack of request.packs) requireRemovable(pack, request);
  for (const pack of packs) {
    requireSupported(pack, request);
    requireDependencies(pack, request);
    requireStartable(pack, request, isLive);
  }
}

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
