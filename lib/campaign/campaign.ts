import type { Agent, Install } from "../agents/agent.ts";
import { OWN_COMMAND } from "../agents/registry.ts";
import type { Bench } from "../bench/bench.ts";
import type { Config } from "../bench/config.ts";
import { NAME_PATTERN, NAME_RULE } from "../bench/fields.ts";
import type { SettingsLayer } from "../bench/settings.ts";
import { UsageError } from "../system/errors.ts";
import { type BenchSandbox, chooseSandbox } from "../workspace/bench_sandbox.ts";
import { underStoredName } from "./bench_name.ts";
import { askedNetwork, type Network } from "./network_mode.ts";
import { type CommandSettings, settingsFor } from "./settings.ts";
import { type CampaignFolder, chooseShell, type ShellMode } from "./shell_mode.ts";

/** What a command line asks of its runs. */
export interface RunRequest extends CampaignFolder {
  /** Settings given as flags. */
  flags: SettingsLayer;
  /** By agent. */
  executables: Record<string, string | undefined>;
  keepNodeModules: boolean;
  /** The user's guess at a run's price, for as long as none is known. */
  usdPerRun?: number;
}

/** What all the runs of one command share. */
export interface Campaign extends RunRequest, CommandSettings {
  bench: Bench;
  sandbox: BenchSandbox;
  shell: ShellMode;
  /** As it is asked for. `chooseNetwork` says what a task gets. */
  network: Network;
  /** Each agent is looked up once, so that all the runs get the same version of it. */
  install(agent: Agent, config?: Config): Promise<Install>;
}

export function checkTag(tag: string | null): void {
  if (tag !== null && !NAME_PATTERN.test(tag)) {
    throw new UsageError(`the tag "${tag}" cannot be used. A tag has ${NAME_RULE}.`);
  }
}

function installFinder(root: string, executables: RunRequest["executables"]): Campaign["install"] {
  const installs = new Map<string, Promise<Install>>();
  return (agent, config) => {
    const argv = agent === OWN_COMMAND ? config?.command : undefined;
    const key = JSON.stringify([agent.name, argv]);
    const ownCommand = argv && { argv, root };
    const install = installs.get(key) ?? agent.locate(executables[agent.name], ownCommand);
    installs.set(key, install);
    return install;
  };
}

export async function openCampaign(loaded: Bench, request: RunRequest): Promise<Campaign> {
  checkTag(request.tag);
  const bench = underStoredName(loaded, request.out);
  const { settings, typed } = settingsFor(bench, request.flags);
  return {
    ...request,
    bench,
    settings,
    typed,
    sandbox: await chooseSandbox(bench, { settings, out: request.out }),
    network: askedNetwork(settings),
    shell: await chooseShell(settings.shell, { ...request, bench: bench.name }),
    install: installFinder(bench.root, request.executables),
  };
}
