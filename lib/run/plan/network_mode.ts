import { type Bench, BENCH_FILE } from "../../bench/bench.ts";
import { isAnyHost } from "../../bench/hosts.ts";
import { readUserSettings } from "../../bench/settings.ts";
import type { Task } from "../../bench/task.ts";
import { probeSandbox } from "../../sandbox/probe.ts";
import type { Sandbox } from "../../sandbox/sandbox.ts";
import type { Conditions } from "../../store/meta.ts";
import type { CampaignFolder } from "../../store/out_folder.ts";
import { isSound, RunIndex } from "../../store/run_index.ts";
import { BlockedError, UsageError } from "../../system/errors.ts";
import type { CommandSettings } from "./settings.ts";

/** The network as conditions hold it. An open one adds nothing to them. */
export type Network = Pick<Conditions, "network" | "hosts" | "sealed_by_task">;

export const TO_STAY_OPEN = "The network is sealed by default. To go on open, give --network open.";

function askedNetwork(settings: CommandSettings["settings"]): Network {
  if (settings.network === "open") return {};
  const hosts = [...new Set(settings.hosts?.map((host) => host.toLowerCase()))].sort();
  return hosts.length > 0 ? { network: "sealed", hosts } : { network: "sealed" };
}

/** By a flag, a variable or their own settings, and not by a bench, which may be someone else's. */
function usersChoice({ typed }: CommandSettings): "open" | "sealed" | undefined {
  return typed.network ?? readUserSettings().network;
}

/** Going without a sandbox opens the network, unless the user has sealed it too. */
export function chooseNetwork(asked: CommandSettings, sandbox: Pick<Sandbox, "enforces">): Network {
  return sandbox.enforces || usersChoice(asked) === "sealed" ? askedNetwork(asked.settings) : {};
}

/** Throws if the bench or the campaign's runs have an open network, and the user has not chosen. */
export function requireUsersChoice(
  campaign: CommandSettings & CampaignFolder & { bench: Bench; network: Network },
): void {
  const { bench, out, tag, typed, network } = campaign;
  if (network.network === undefined || typed.network) return;
  const wide = bench.settings.hosts?.find(isAnyHost);
  const opening = bench.settings.network === "open"
    ? '"network": "open"'
    : wide && `"hosts": ["${wide}"]`;
  if (opening && usersChoice(campaign) === undefined) {
    throw new UsageError(
      `${BENCH_FILE} has ${opening}, but only you can open the network. ` +
        "Give --network open or --network sealed.",
    );
  }
  const beganOpen = [...new RunIndex(out).current().values()].filter(isSound).some(({ meta }) =>
    meta.bench === bench.name && meta.tag === tag && meta.conditions.network === undefined
  );
  if (!beganOpen) return;
  throw new UsageError(
    `this campaign began with an open network. ${TO_STAY_OPEN} ` +
      "For a sealed campaign, use another --out or --tag.",
  );
}

/** A task's own "no network" holds over the campaign's. `sandbox` is the one that it runs in. */
export function taskNetwork(task: Task, campaign: Network, sandbox: Sandbox): Network {
  const network: Network = task.offline ? { network: "sealed", sealed_by_task: true } : campaign;
  if (network.network === undefined || sandbox.enforces) return network;
  throw new BlockedError(
    "a sealed network needs the sandbox, and `flowbench doctor` says how to get it. " +
      (task.offline ? `${task.name} allows no network.` : "Or use --network open."),
  );
}

/** The matrix may run on another machine, so only a seal that is sure to be wanted is registered. */
export async function networkToRegister(asked: CommandSettings): Promise<Network | undefined> {
  const network = chooseNetwork(asked, (await probeSandbox()).sandbox);
  return network.network && network;
}

export function describeNetwork({ network, hosts }: Network): string {
  return hosts ? `sealed but for ${hosts.join(" ")}` : network ?? "open";
}
