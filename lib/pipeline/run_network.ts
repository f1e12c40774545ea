import type { Cli } from "../agents/cli.ts";
import { needsProxy } from "../campaign/network_mode.ts";
import type { RunSpec } from "../campaign/plan_run.ts";
import type { DriverRecord } from "../runs/score.ts";
import { NO_ACCESS } from "../sandbox/access.ts";
import type { Reach } from "../sandbox/proxy/hosts.ts";
import { type Proxy, startProxy } from "../sandbox/proxy/proxy.ts";

export interface RunNetwork extends AsyncDisposable {
  /** Behind a proxy, if the run has one. */
  worker: Cli;
  po: Cli;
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

/** Lets a CLI reach its model, besides what `reach` allows. */
export function proxyFor({ endpoints, workspace }: Cli, reach: Reach): Promise<Proxy> {
  const hosts = [...endpoints, ...reach.hosts];
  return startProxy({
    ...reach,
    hosts,
    ownLoopback: workspace.sandbox.ownLoopback,
    env: workspace.env,
  });
}

export function behind(proxy: Proxy | null, cli: Cli): Cli {
  if (proxy === null) return cli;
  const env = { ...cli.workspace.env, ...proxy.env };
  const access = proxy.confine(cli.workspace.access ?? NO_ACCESS);
  return { ...cli, workspace: { ...cli.workspace, env, access } };
}

export async function openRunNetwork(
  { task, conditions, campaign }: RunSpec,
  { worker, po }: Pick<RunNetwork, "worker" | "po">,
): Promise<RunNetwork> {
  const sealed = conditions.network === "sealed";
  const reach = { sealed, hosts: (sealed ? conditions : campaign.settings).hosts ?? [] };
  const ofWorker = needsProxy(task, conditions) ? await proxyFor(worker, reach) : null;
  const sealsPo = sealed && po.workspace.sandbox.enforces;
  // A proxy is a process, so the two share one where they have the same model.
  const sharesProxy = po.endpoints.every((endpoint) => worker.endpoints.includes(endpoint));
  const ofPo = !sealsPo ? null : sharesProxy ? ofWorker : await proxyFor(po, reach)
    .catch(async (error) => {
      await ofWorker?.[Symbol.asyncDispose]();
      throw error;
    });
  const proxies = [...new Set([ofWorker, ofPo])].flatMap((proxy) => proxy ?? []);
  const refused = (): string[] =>
    [...new Set(proxies.flatMap((proxy) => proxy.hosts("refused")))].map((host) =>
      worker.redactor.redact(host)
    );
  return {
    worker: behind(ofWorker, worker),
    po: behind(ofPo, po),
    record: (driver) => sealed ? withRefused(driver, refused()) : driver,
    async [Symbol.asyncDispose](): Promise<void> {
      await Promise.all(proxies.map((proxy) => proxy[Symbol.asyncDispose]()));
    },
  };
}
