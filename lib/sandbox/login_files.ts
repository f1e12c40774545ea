import { dirname, join } from "@std/path";
import { pickVariables } from "../system/environment.ts";
import { readTextIfAny, realPath } from "../system/files.ts";
import { which } from "../system/places.ts";

const IN_ETC = ["npmrc", "pip.conf", "xdg/pip/pip.conf", "uv/uv.toml"];
const VARIABLES = [
  ...["npm_config_userconfig", "npm_config_globalconfig"].flatMap((it) => [it, it.toUpperCase()]),
  ...["PIP_CONFIG_FILE", "UV_CONFIG_FILE", "NETRC"],
];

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
  const node = which("node");
  const paths = [
    ...IN_ETC.map((name) => join("/etc", name)),
    ...node ? [join(dirname(realPath(node)), "../etc/npmrc")] : [],
    ...Object.values(pickVariables(VARIABLES)),
  ];
  return paths.filter(holdsLogin);
}
