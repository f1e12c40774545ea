import { proxyFailed } from "../driver/endings.ts";
import type { DriverRecord } from "../runs/score.ts";
import type { ConnectedCli } from "./connect_cli.ts";

/** Adds what the proxy saw to the record of the turns. It may be why a CLI never got to its model. */
export function withNetwork(
  driver: DriverRecord,
  { clis, sealed }: { clis: readonly ConnectedCli[]; sealed: boolean },
): DriverRecord {
  const proxies = clis.flatMap(({ proxy }) => proxy ?? []);
  const redacted = (texts: string[]): string[] =>
    [...new Set(texts)].map((text) => clis[0].redactor.redact(text));
  const refused = redacted(proxies.flatMap((proxy) => proxy.hosts("refused")));
  const hints = redacted(proxies.flatMap((proxy) => proxy.outages()))
    .map((outage) => `flowbench's proxy could not reach ${outage}`);
  if (refused.length > 0) {
    hints.push(
      `The sealed network refused ${refused.join(", ")}. ` +
        'If the worker needs one, add it to "hosts" in the settings.',
    );
  }
  const hasFailed = ["blocked", "invalid"].includes(driver.status);
  const cause = hasFailed ? [driver.cause, ...hints].join("\n") : driver.cause;
  const fault = proxies.find((proxy) => proxy.fault)?.fault;
  // Whatever the CLI made of losing its network, the run says nothing of its config.
  const ending = fault && driver.status !== "interrupted" ? proxyFailed(fault) : { cause };
  return { ...driver, ...ending, refused_hosts: sealed ? refused : undefined };
}
