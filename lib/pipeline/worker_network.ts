import type { Cli } from "../agents/cli.ts";
import { needsProxy } from "../campaign/network_mode.ts";
import type { RunSpec } from "../campaign/plan_run.ts";
import type { DriverRecord } from "../runs/score.ts";
import { NO_ACCESS } from "../sandbox/access.ts";
import { startProxy } from "../sandbox/proxy/proxy.ts";

export interface WorkerNetwork extends AsyncDisposable {
  /** The worker's CLI, behind the proxy if the run has one. */
  cli: Cli;
  /** Adds the hosts that were refused to the record of the turns. */
  record(driver: DriverRecord): DriverRecord;
}

/** A refused host may be why the worker never got to its model. */
function withRefused(driver: DriverRecord, refused: string[]): DriverRecord {
  const isSuspect = refused.length > 0 && ["blocked", "invalid"].includes(driver.status);
  const hint = `The sealed network refused ${refused.join(", ")}. ` +
    'If the worker needs one, add it to "hosts" in the settings.';
  return {
    ...driver,
    cause: isSuspect ? `${driver.cause}\n${hint}` : driver.cause,
    refused_hosts: refused,
  };
}

export async function openWorkerNetwork(spec: RunSpec, cli: Cli): Promise<WorkerNetwork> {
  const { task, conditions, campaign } = spec;
  if (!needsProxy(task, conditions)) {
    return { cli, record: (driver) => driver, [Symbol.asyncDispose]: () => Promise.resolve() };
  }
  const { workspace, redactor } = cli;
  const sealed = conditions.network === "sealed";
  const proxy = await startProxy({
    hosts: [...cli.endpoints, ...(sealed ? conditions : campaign.settings).hosts ?? []],
    sealed,
    ownLoopback: workspace.sandbox.ownLoopback,
    env: workspace.env,
  });
  const env = { ...workspace.env, ...proxy.env };
  const access = proxy.confine(workspace.access ?? NO_ACCESS);
  const refused = (): string[] => proxy.refused().map((host) => redactor.redact(host));
  return {
    cli: { ...cli, workspace: { ...workspace, env, access } },
    record: (driver) => sealed ? withRefused(driver, refused()) : driver,
    [Symbol.asyncDispose]: proxy[Symbol.asyncDispose],
  };
}
