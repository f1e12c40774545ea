import { proxyFailed } from "./driver/endings.ts";
import type { DriverRecord } from "../store/score.ts";
import type { Proxy } from "../sandbox/proxy/proxy.ts";
import type { ConnectedCli } from "./connect_cli.ts";

function gathered(clis: readonly ConnectedCli[], list: (proxy: Proxy) => string[]): string[] {
  const texts = clis.flatMap(({ proxy, redactor }) =>
    proxy ? list(proxy).map((text) => redactor.redact(text)) : []
  );
  return [...new Set(texts)];
}

function refusedHosts(clis: readonly ConnectedCli[]): string[] {
  return gathered(clis, (proxy) => proxy.hosts("refused"));
}

/** What the proxy saw that may be why a CLI never got to its model. */
export function networkHints(clis: readonly ConnectedCli[]): string[] {
  const outages = gathered(clis, (proxy) => proxy.outages())
    .map((outage) => `flowbench's proxy could not reach ${outage}`);
  const refused = refusedHosts(clis);
  const sealed = `The sealed network refused ${refused.join(", ")}. ` +
    'If the worker needs one, add it to "hosts" in the settings.';
  return refused.length > 0 ? [...outages, sealed] : outages;
}

/** Adds what the proxy saw to the record of the turns. */
export function withNetwork(
  driver: DriverRecord,
  { clis, sealed }: { clis: readonly ConnectedCli[]; sealed: boolean },
): DriverRecord {
  const hasFailed = ["blocked", "invalid"].includes(driver.status);
  const cause = hasFailed ? [driver.cause, ...networkHints(clis)].join("\n") : driver.cause;
  const fault = clis.map((cli) => cli.fault()).find(Boolean);
  // Whatever the CLI made of losing its network, the run says nothing of its config.
  const ending = fault && driver.status !== "interrupted" ? proxyFailed(fault) : { cause };
  return { ...driver, ...ending, refused_hosts: sealed ? refusedHosts(clis) : undefined };
}
