import { pathToFileURL } from "node:url";
import { join } from "@std/path";
import { parseLine } from "../../system/lines.ts";
import {
  askTool,
  type Configured,
  type PackageManager,
  pathsIn,
  type Registry,
  registryAt,
} from "../package_manager.ts";

const SETTINGS = ["GOPROXY", "GONOPROXY", "GOSUMDB", "GONOSUMDB", "GOMODCACHE"];

async function configured(): Promise<Configured> {
  const asked = parseLine(await askTool(["go", "env", "-json", ...SETTINGS]));
  if (!asked) return { registries: [] };
  const { GOPROXY, GONOPROXY, GOSUMDB, GONOSUMDB, GOMODCACHE } = asked;
  // Through the gateway, which follows a proxy's redirects. On macOS, Go would not trust its TLS.
  const registries: Registry[] = [];
  const proxies: string = GOPROXY.replace(/https?:\/\/[^,|]+/g, (address: string) => {
    const registry = registryAt(address, { netrc: true });
    const alias = `go-proxy-${registries.length}.invalid`;
    registries.push({ ...registry, alias });
    return `http://${alias}${new URL(registry.url).pathname}`;
  });
  // It is NAME[+KEY] [URL].
  const address = GOSUMDB.split(" ")[1] ?? `https://${GOSUMDB.split(/[+ ]/)[0]}`;
  if (GOSUMDB !== "off" && URL.canParse(address)) registries.push({ url: address });
  // Private modules come from git, with the user's keys. Their own downloads serve in its place.
  const downloads = GONOPROXY ? `${pathToFileURL(join(GOMODCACHE, "cache/download"))},` : "";
  return {
    registries,
    env: { GOPROXY: downloads + proxies, GOSUMDB, GONOSUMDB },
    read: pathsIn(downloads + proxies),
  };
}

export const modules: PackageManager = { usedBy: /\bgo\b/, configured };
