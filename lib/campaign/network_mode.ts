import type { Task } from "../bench/task.ts";
import type { Conditions } from "../runs/meta.ts";
import { hasServices } from "../sandbox/prelude.ts";
import { probeSandbox } from "../sandbox/probe.ts";
import type { Sandbox } from "../sandbox/sandbox.ts";
import { BlockedError } from "../system/errors.ts";
import { announce } from "../system/progress.ts";
import type { CommandSettings } from "./settings.ts";

/** The network as conditions hold it. An open one adds nothing to them. */
export type Network = Pick<Conditions, "network" | "hosts">;

export function askedNetwork(settings: CommandSettings["settings"]): Network {
  if (settings.network !== "sealed") return {};
  const hosts = [...new Set(settings.hosts?.map((host) => host.toLowerCase()))].sort();
  return hosts.length > 0 ? { network: "sealed", hosts } : { network: "sealed" };
}

let warned = false;

/**
 * Only a sandbox can seal the network. Without one, a settings file's wish gives way with a
 * warning, so that a bench runs anywhere. A flag or a variable does not give way.
 */
export function chooseNetwork(
  { settings, typed }: CommandSettings,
  sandbox: Pick<Sandbox, "enforces">,
): Network {
  if (settings.network !== "sealed" || sandbox.enforces) return askedNetwork(settings);
  if (typed.network === "sealed") {
    throw new BlockedError(
      "a sealed network needs the sandbox, and `flowbench doctor` says how to get it. " +
        "Or use --network open.",
    );
  }
  if (!warned) {
    announce(
      "warning: the network cannot be sealed without a sandbox, so it is open, and runs record " +
        "that. A worker could download the finished change.",
    );
  }
  warned = true;
  return {};
}

/** The matrix may run on another machine, so only a seal that is sure to be wanted is registered. */
export async function networkToRegister(asked: CommandSettings): Promise<Network | undefined> {
  if (asked.settings.network !== "sealed") return undefined;
  const isSure = asked.typed.network === "sealed" || (await probeSandbox()).works;
  return isSure ? askedNetwork(asked.settings) : undefined;
}

/** Services take the worker off this machine's loopback, so even an open network needs the proxy. */
export function needsProxy(task: Task, { network }: Network): boolean {
  return network === "sealed" || hasServices(task);
}

export function describeNetwork({ network, hosts }: Network): string {
  return hosts ? `sealed but for ${hosts.join(" ")}` : network ?? "open";
}
