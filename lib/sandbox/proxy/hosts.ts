/** The names of a machine's own loopback. Programs reach these with no proxy. */
export const LOOPBACK = ["localhost", "127.0.0.1"];

export interface Reach {
  /** URLs, or hosts as the `hosts` setting has them. */
  hosts: readonly string[];
  /** Whether all other hosts are refused. */
  sealed: boolean;
}

export interface Address {
  host: string;
  port: number;
}

/** A URL as `host:port`. Anything else is taken to be a host already. */
export function hostOf(endpoint: string): string {
  if (!/^https?:\/\//i.test(endpoint) || !URL.canParse(endpoint)) return endpoint;
  const { hostname, port, protocol } = new URL(endpoint);
  return `${hostname}:${port || (protocol === "https:" ? 443 : 80)}`;
}

/**
 * A regular expression for the `host:port`, in lower case, of all that `hosts` allow.
 * `*` is any text, and a host with no port has them all.
 */
export function hostsPattern(hosts: readonly string[]): string {
  const alternatives = hosts.map((host) => {
    const name = host.toLowerCase().replace(/[^\w*]/g, "\\$&").replaceAll("*", "[\\w.-]*");
    return /:\d+$/.test(host) ? name : `${name}:\\d+`;
  });
  return `^(?:${alternatives.join("|")})$`;
}

/** As `hostsPattern`, for `scheme://host:port`. Beyond loopback, plain HTTP must be named as such. */
export function originsPattern(endpoints: readonly string[]): string {
  const alternatives = endpoints.map((endpoint) => {
    const host = hostOf(endpoint);
    const isPlain = /^http:/i.test(endpoint) || onLoopback([host]).length > 0;
    return `https${isPlain ? "?" : ""}://${hostsPattern([host]).slice(1, -1)}`;
  });
  return `^(?:${alternatives.join("|")})$`;
}

/** The hosts that are ports of this machine's loopback, one for each port. */
export function onLoopback(hosts: readonly string[]): Address[] {
  const byPort = new Map<number, Address>();
  for (const entry of hosts) {
    const [host, port] = entry.toLowerCase().split(":");
    if (LOOPBACK.includes(host) && port) byPort.set(Number(port), { host, port: Number(port) });
  }
  return [...byPort.values()];
}
