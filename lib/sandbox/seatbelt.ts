import { realPath } from "../system/files.ts";
import { homeFolder, tempRoot, which } from "../system/places.ts";
import type { Access } from "./access.ts";
import { canaryFault } from "./canary.ts";
import { watchedProcess } from "./none.ts";
import type { Probe, Sandbox } from "./sandbox.ts";
import { toolchainPaths } from "./toolchains.ts";

const EXECUTABLE = "/usr/bin/sandbox-exec";
const REMEDY = "sandbox-exec ships with macOS, and cannot start inside another sandbox.";

const PRIVATE_FOLDERS = [
  "/Users",
  "/Volumes",
  "/private/tmp",
  "/private/var/folders",
  "/private/var/tmp",
];

const BASE_RULES = [
  "(version 1)",
  "(allow default)",
  "(deny file-write*)",
  '(allow file-write* (subpath "/dev"))',
  "(deny process-info* signal)",
  "(allow process-info* signal (target same-sandbox))",
  '(deny sysctl-read (sysctl-name-prefix "kern.procargs"))',
];

const LOOPBACK_ONLY = [
  "(deny network*)",
  '(allow network-bind network-inbound (local ip "localhost:*"))',
  '(allow network-outbound (remote ip "localhost:*"))',
];

function pathRules(access: Access): string[] {
  const rulesFor = (rule: string, paths: readonly string[]): { rule: string; path: string }[] =>
    paths.map((path) => ({ rule, path: realPath(path) }));
  const rules = [
    ...rulesFor("allow file-read-data", [...toolchainPaths(), ...access.read]),
    // Metadata stays readable: resolving a path needs that of each folder above it.
    ...rulesFor("deny file-read-data", [...PRIVATE_FOLDERS, homeFolder(), tempRoot()]),
    ...rulesFor("deny file-read-data", access.hide),
    ...rulesFor("allow file-read-data file-write*", access.write),
  ];
  // The last rule that matches wins, so deeper paths go last.
  rules.sort((a, b) => a.path.length - b.path.length);
  return rules.map(({ rule, path }) => `(${rule} (subpath ${JSON.stringify(path)}))`);
}

function profile(access: Access): string {
  return [...BASE_RULES, ...pathRules(access), ...access.network ? [] : LOOPBACK_ONLY].join("\n");
}

async function probe(): Promise<Probe> {
  if (which(EXECUTABLE) === null) {
    return { problem: `${EXECUTABLE} is missing. ${REMEDY}`, overlays: false };
  }
  const fault = await canaryFault(seatbelt);
  return { problem: fault && `${EXECUTABLE} failed: ${fault}. ${REMEDY}`, overlays: false };
}

/** The sandbox of macOS. It filters what an ordinary process may do. */
export const seatbelt: Sandbox = {
  name: "seatbelt",
  system: "darwin",
  enforces: true,
  mounts: false,
  ownLoopback: false,
  errorPrefix: "sandbox-exec: ",
  probe,
  wrap: (program, access) =>
    watchedProcess({ ...program, argv: [EXECUTABLE, "-p", profile(access), ...program.argv] }),
};
