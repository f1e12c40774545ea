import type { Agent, Install } from "../../agents/agent.ts";
import { locate, runsOwnCommand } from "../../agents/locate.ts";
import type { Bench } from "../../bench/bench.ts";
import type { Config } from "../../bench/config.ts";
import { NAME_PATTERN, NAME_RULE } from "../../bench/fields.ts";
import type { SettingsLayer } from "../../bench/settings.ts";
import type { BenchSandbox } from "../../sandbox/sandbox.ts";
import { underStoredName } from "../../store/bench_name.ts";
import type { Meta } from "../../store/meta.ts";
import type { CampaignFolder } from "../../store/out_folder.ts";
import { isSound, RunIndex } from "../../store/run_index.ts";
import { UsageError } from "../../system/errors.ts";
import { chooseSandbox } from "./bench_sandbox.ts";
import { chooseNetwork, type Network, requireUsersChoice } from "./network_mode.ts";
import { type CommandSettings, settingsFor } from "./settings.ts";
import { chooseShell, type ShellMode } from "./shell_policy.ts";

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

export interface PoChoice {
  agent: Agent;
  model: string;
}

/** What all the runs of one command share. */
export interface Campaign extends RunRequest, CommandSettings {
  bench: Bench;
  sandbox: BenchSandbox;
  shell: ShellMode;
  /** `taskNetwork` says what a task gets. */
  network: Network;
  /** Each agent is looked up once, so that all the runs get the same version of it. */
  install(agent: Agent, config?: Config): Promise<Install>;
  /** The bench's sound runs that were in `out` before the command made any, oldest first. */
  earlierRuns(): Meta[];
  /** The PO of all the arms that the command compares. */
  po?: PoChoice;
}

export function checkTag(tag: string | null): void {
  if (tag !== null && !NAME_PATTERN.test(tag)) {
    throw new UsageError(`the tag "${tag}" cannot be used. A tag has ${NAME_RULE}.`);
  }
}

export function installFinder(
  root: string,
  executables: RunRequest["executables"],
): Campaign["install"] {
  const installs = new Map<string, Promise<Install>>();
  return (agent, config) => {
    const argv = runsOwnCommand(agent) ? config?.command : undefined;
    const key = JSON.stringify([agent.name, argv]);
    const ownCommand = argv && { argv, root };
    const install = installs.get(key) ?? locate(agent, executables[agent.name], ownCommand);
    installs.set(key, install);
    return install;
  };
}

function runFinder(bench: string, out: string): Campaign["earlierRuns"] {
  let metas: Meta[] | undefined;
  return () => {
    metas ??= [...new RunIndex(out).current().values()]
      .filter((run) => run.meta.bench === bench && isSound(run))
      .map(({ meta }) => meta)
      .sort((a, b) => a.started_at.localeCompare(b.started_at));
    return metas;
  };
}

/** A command makes `runs`, or only sets tasks up and `checks` them, or only asks `questions`. */
export type Purpose = "runs" | "checks" | "questions";

export async function openCampaign(
  loaded: Bench,
  request: RunRequest,
  purpose: Purpose = "runs",
): Promise<Campaign> {
  checkTag(request.tag);
  const bench = underStoredName(loaded, request.out);
  const asked = settingsFor(bench, request.flags);
  // A rehearsed worker only applies the bench's own solutions.
  const ofRuns = request.rehearsal ? "bench" : "any";
  const code = ({ runs: ofRuns, checks: "bench", questions: "none" } as const)[purpose];
  const sandbox = await chooseSandbox(bench, { ...asked, out: request.out, code });
  const campaign = {
    ...request,
    ...asked,
    bench,
    sandbox,
    network: chooseNetwork(asked, sandbox),
    shell: await chooseShell(asked.settings.shell),
    install: installFinder(bench.root, request.executables),
    earlierRuns: runFinder(bench.name, request.out),
  };
  if (purpose === "runs") requireUsersChoice(campaign);
  return campaign;
}
