import type { Agent, Install } from "../../agents/agent.ts";
import { commandLine } from "../../agents/locate.ts";
import type { ManagedSettings } from "../../agents/managed_settings.ts";
import { PLUGIN_HOST } from "../../agents/registry.ts";
import type { Config } from "../../bench/config.ts";
import { readUserSettings } from "../../bench/settings.ts";
import type { Task } from "../../bench/task.ts";
import type { Solution } from "../../bench/task_schema.ts";
import { withoutStages } from "../../bench/without.ts";
import { type Pack, packWarnings } from "../../packs/pack.ts";
import { NO_ACCESS } from "../../sandbox/access.ts";
import { capture } from "../../sandbox/capture.ts";
import { basicEnvironment } from "../../sandbox/environment.ts";
import { installProxy } from "../../sandbox/proxy/install.ts";
import type { Sandbox } from "../../sandbox/sandbox.ts";
import type { Caps, Conditions } from "../../store/meta.ts";
import { FIRST_MAX_TURNS } from "../../store/migrate.ts";
import { BlockedError } from "../../system/errors.ts";
import { treeAt } from "../../system/git/tree.ts";
import { hashValue } from "../../system/hash.ts";
import { tempFolder } from "../../system/places.ts";
import { announceOnce } from "../../system/progress.ts";
import { lastLines } from "../../system/shell.ts";
import { type Dependencies, dependenciesFor } from "../../workspace/dependencies.ts";
import { imageSandbox, taskImage, taskSandbox } from "../../workspace/image/task_image.ts";
import { toolModules } from "../../workspace/install.ts";
import type { TaskRepo } from "../../workspace/task_repo.ts";
import { requireOwnLoopback } from "../../workspace/workspace.ts";
import { unreadInstructions } from "../setup/instructions.ts";
import { setupRequest } from "../setup/packs.ts";
import type { SetupRequest } from "../setup/request.ts";
import { reviewSetup } from "../setup/review.ts";
import { armOf } from "./arm.ts";
import type { Campaign } from "./campaign.ts";
import { flowHash } from "./flow_hash.ts";
import { taskNetwork } from "./network_mode.ts";
import {
  requireEffort,
  requireKeysInUse,
  requirePrice,
  usableManagedSettings,
} from "./preconditions.ts";
import { choosePo, poMethodOf } from "./product_owner.ts";
import { repoSettingsFor } from "./repo_settings.ts";
import { packCommands } from "./shell_policy.ts";
import { workerInstall } from "./worker_install.ts";

/** Without bash a CLI starts, but fails every command, which would count against the worker. */
const TRY_CLI = 'bash -c : && "$0" "$@" --version';
/** A config's own command need not know --version. */
const FIND_COMMAND = 'test -x "$0" || { echo "the image has no $0"; exit 1; }';

async function requireStart(task: Task, install: Install): Promise<void> {
  using scratch = tempFolder();
  const { executable, paths, hashed } = install;
  const { code, output } = await capture({
    argv: ["/bin/sh", "-c", hashed ? FIND_COMMAND : TRY_CLI, ...commandLine(install)],
    cwd: scratch.path,
    env: basicEnvironment({ home: scratch.path, tmp: scratch.path }),
    sandbox: await imageSandbox(task) as Sandbox,
    access: { ...NO_ACCESS, write: [scratch.path], read: [...paths, executable] },
  }, { seconds: 120 });
  if (code === 0) return;
  throw new BlockedError(
    `${executable} does not start in the image of ${task.name}. The agent is brought in from ` +
      "this machine, so run flowbench on Linux, with an image that has bash and glibc.\n" +
      lastLines(output, 3),
  );
}

const tried = new Map<string, Promise<void>>();

/** Fetches the task's image, tries the worker's CLI in it, and gives the run's condition. */
async function imageCondition(task: Task, install: Install): Promise<{ image?: string }> {
  const image = await taskImage(task);
  if (image === null) return {};
  const key = `${image.id} ${install.executable}`;
  tried.set(key, tried.get(key) ?? requireStart(task, install));
  await tried.get(key);
  return { image: image.id };
}

/** The worker or the PO. */
export interface Role {
  agent: Agent;
  install: Install;
  model: string;
}

/** Everything a run needs but its rep, checked and fetched. */
export interface RunSpec {
  campaign: Campaign;
  task: Task;
  config: Config;
  arm: string;
  packs: Pack[];
  repo: TaskRepo;
  dependencies: Dependencies | null;
  worker: Role;
  po: Role;
  managed: ManagedSettings | null;
  conditions: Conditions;
  /** In a rehearsal, what the scripted worker applies in place of the reference. */
  wrongSolution?: Solution;
}

export function setupOf(spec: RunSpec): SetupRequest {
  return { ...spec, agent: spec.worker.agent, sandbox: spec.campaign.sandbox };
}

/** A flag or variable overrides the task's cap, which overrides the settings files. */
function capsFor(task: Task, campaign: Campaign, poMethod: Conditions["po_method"]): Caps {
  const { settings, typed, bench } = campaign;
  const cap = (key: keyof Task["caps"]): number => typed[key] ?? task.caps[key] ?? settings[key];
  const keepsFirstDefault = poMethod === undefined &&
    [typed, task.caps, bench.settings, readUserSettings()]
      .every(({ maxTurns }) => maxTurns === undefined);
  return {
    max_turns: keepsFirstDefault ? FIRST_MAX_TURNS : cap("maxTurns"),
    max_steps: cap("maxSteps"),
    timeout_s: Math.round(cap("timeoutMinutes") * 60_000) / 1000,
    run_budget_usd: settings.runBudgetUsd ?? null,
  };
}

function conditionsOf(spec: Omit<RunSpec, "conditions">, effort: string | null): Conditions {
  const { campaign, task, config, packs, worker, po, managed } = spec;
  const { shell } = campaign;
  const poMethod = poMethodOf(campaign);
  const conditions: Conditions = {
    agent: worker.agent.name,
    agent_version: worker.install.version,
    model: worker.model,
    effort,
    po_agent: po.agent.name,
    po_model: po.model,
    caps: capsFor(task, campaign, poMethod),
    repo: spec.repo.commit,
    prompt: task.hashes.prompt,
    brief: task.hashes.brief,
    task: task.hashes.task,
    flow: flowHash(config, packs),
    packs: Object.fromEntries(packs.map((pack) => [pack.name, pack.hash])),
    shell,
  };
  if (poMethod) conditions.po_method = poMethod;
  const addedCommands = packCommands(packs, shell);
  if (addedCommands.length > 0) conditions.pack_commands = hashValue(addedCommands);
  if (managed) conditions.managed_settings = managed.hash;
  return conditions;
}

async function sharedInstructions(
  { agent, config, repo }: Pick<RunSpec, "config" | "repo"> & { agent: Agent },
): Promise<Pick<Conditions, "instructions_from">> {
  if (agent === PLUGIN_HOST || config.replacesInstructions) return {};
  const { paths } = await treeAt(repo.gitDir, repo.commit);
  const files = [...unreadInstructions(agent, paths).values()].flat();
  return files.length > 0 ? { instructions_from: files } : {};
}

/** Checks and fetches all that a config's runs on a task need. It spends nothing. */
export async function planRun(
  campaign: Campaign,
  { config, task }: { config: Config; task: Task },
): Promise<RunSpec> {
  const { settings, typed, bench, shell, rehearsal } = campaign;
  const arm = armOf(config, campaign);
  const { agent, model, effort } = arm;
  const poChoice = choosePo(campaign, arm);
  const poAgent = poChoice.agent;
  requirePrice(arm, settings);
  requirePrice(poChoice, settings);

  const request = await setupRequest(campaign, { config, task });
  const { packs, repo } = request;
  requireKeysInUse(config, { agent, poAgent, typed });
  poAgent.modelBehind?.(poChoice.model);
  agent.modelBehind?.(model);
  for (const warning of packWarnings(packs, 3)) announceOnce(`warning: ${config.name}: ${warning}`);

  const sandboxed = campaign.sandbox.enforces;
  const managed = await usableManagedSettings(agent, { shell, sandboxed, rehearsal, packs });
  if (poAgent !== agent) {
    await usableManagedSettings(poAgent, { shell: "listed", sandboxed, rehearsal, packs: [] });
  }

  if (!rehearsal) {
    await agent.checkLogin?.({ model, ofRepo: await repoSettingsFor(agent, { task, repo }) });
    if (poAgent !== agent || poChoice.model !== model) {
      await poAgent.checkLogin?.({ model: poChoice.model, ofRepo: {} });
    }
  }
  const mcp = await reviewSetup(request, { bench, passEnv: rehearsal ? null : settings.passEnv });
  await toolModules(task, campaign.sandbox);
  const sandbox = await taskSandbox(task, campaign.sandbox);
  requireOwnLoopback(task, sandbox);
  const network = taskNetwork(task, campaign.network, sandbox);
  await installProxy();
  const dependencies = await dependenciesFor(task, repo, sandbox);

  const worker = { agent, model, install: await workerInstall(campaign, config) };
  if (effort !== null) await requireEffort(effort, { ...worker, config });
  const po = { ...poChoice, install: await campaign.install(poAgent, config) };

  const spec = {
    campaign,
    task,
    config: withoutStages(config),
    arm: arm.arm,
    packs,
    repo,
    dependencies,
    worker,
    po,
    managed,
  };
  const image = await imageCondition(task, worker.install);
  const conditions = {
    ...conditionsOf(spec, effort),
    ...network,
    ...image,
    ...mcp && { mcp },
    ...await sharedInstructions(request),
  };
  return { ...spec, conditions };
}
