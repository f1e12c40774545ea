import { allPackageManagers } from "../languages/registry.ts";
import { pickVariables } from "../system/environment.ts";
import { readTextIfAny } from "../system/files.ts";

function holdsLogin(path: string): boolean {
  try {
    return /_auth|password|:\/\/[^\s/]*@/.test(readTextIfAny(path) ?? "");
  } catch {
    // What we may not read, a sandbox may not either.
    return false;
  }
}

/** The package managers' settings that hold a login, and that the system's folders might show. */
export function loginFiles(): string[] {
  const paths = allPackageManagers().flatMap((manager) => manager.settingsFiles?.() ?? []);
  return [...paths, ...Object.values(pickVariables(["NETRC"]))].filter(holdsLogin);
}
