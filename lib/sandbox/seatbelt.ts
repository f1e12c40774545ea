import type { Access } from "./access.ts";
import { realPath } from "../system/files.ts";
import { homeFolder, tempRoot } from "../system/places.ts";
import { toolchainPaths } from "./toolchains.ts";

const PRIVATE_FOLDERS = [
  "/Users",
  "/Volumes",
  "/private/tmp",
  "/private/var/folders",
  "/private/var/tmp",
];

/** The profile for macOS's sandbox-exec. The last rule that matches wins, so deeper paths come later. */
export function seatbeltProfile(access: Access): string {
  const rules = (paths: readonly string[], rule: string): { path: string; rule: string }[] =>
    paths.map((path) => ({ path: realPath(path), rule }));
  const byPath = [
    ...rules([...toolchainPaths(), ...access.read], "allow file-read-data"),
    // Metadata stays readable: resolving a path to the work copy needs that of each folder above it.
    ...rules(
      [...PRIVATE_FOLDERS, homeFolder(), tempRoot(), ...access.hide],
      "deny file-read-data",
    ),
    ...rules(access.write, "allow file-read-data file-write*"),
  ].sort((a, b) => a.path.length - b.path.length);
  const loopbackOnly = [
    "(deny network*)",
    '(allow network-bind network-inbound (local ip "localhost:*"))',
    '(allow network-outbound (remote ip "localhost:*"))',
  ];
  return [
    "(version 1)",
    "(allow default)",
    "(deny file-write*)",
    '(allow file-write* (subpath "/dev"))',
    "(deny process-info* signal)",
    "(allow process-info* signal (target same-sandbox))",
    '(deny sysctl-read (sysctl-name-prefix "kern.procargs"))',
    ...byPath.map(({ path, rule }) => `(${rule} (subpath ${JSON.stringify(path)}))`),
    ...(access.network ? [] : loopbackOnly),
  ].join("\n");
}
