import { dirname } from "@std/path";
import { realPath } from "../system/files.ts";
import { homeFolder, tempRoot } from "../system/places.ts";
import type { Access } from "./access.ts";
import { toolchainPaths } from "./toolchains.ts";

const PRIVATE_FOLDERS = [
  "/Users",
  "/Volumes",
  "/private/tmp",
  "/private/var/folders",
  "/private/var/tmp",
];

/** Each of these can get a program outside the sandbox to act for one inside. */
const WAYS_OUT = [
  "appleevent-send",
  "file-mount",
  "job-creation",
  "lsopen",
  "mach-lookup",
  "mach-priv-task-port",
  "mach-task-name",
];

/** The system's services that command-line tools cannot do without. */
const SYSTEM_SERVICES = [
  // Users, groups and their folders.
  "com.apple.system.opendirectoryd.libinfo",
  "com.apple.system.opendirectoryd.membership",
  "com.apple.bsd.dirhelper",
  // Logs, time zones, watching files and listing processes.
  "com.apple.logd",
  "com.apple.system.logger",
  "com.apple.system.notification_center",
  "com.apple.FSEvents",
  "com.apple.sysmond",
  // Checking a server's certificate, and reading the network's settings.
  "com.apple.SecurityServer",
  "com.apple.securityd.xpc",
  "com.apple.trustd.agent",
  "com.apple.SystemConfiguration.configd",
  "com.apple.SystemConfiguration.DNSConfiguration",
];

const BASE_RULES = [
  "(version 1)",
  "(allow default)",
  `(deny ${WAYS_OUT.join(" ")})`,
  ...SYSTEM_SERVICES.map((name) => `(allow mach-lookup (global-name "${name}"))`),
  "(deny file-write*)",
  '(allow file-write* (subpath "/dev"))',
  "(deny process-info* signal)",
  "(allow process-info* signal mach-priv-task-port (target same-sandbox))",
  '(deny sysctl-read (sysctl-name-prefix "kern.procargs"))',
];

function quoted(path: string): string {
  return JSON.stringify(path);
}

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
  return rules.map(({ rule, path }) => `(${rule} (subpath ${quoted(path)}))`);
}

function foldersAbove(path: string): string[] {
  const parent = dirname(path);
  return parent === path ? [] : [...foldersAbove(parent), parent];
}

/** Bun opens every folder above its own. This shows their lists of names, and no file in them. */
function parentRules({ write }: Access): string[] {
  const parents = new Set(write.map(realPath).flatMap(foldersAbove));
  return [...parents].map((path) => `(allow file-read-data (literal ${quoted(path)}))`);
}

/** To macOS a Unix socket is network too. Tools such as tsx need one in their own folders. */
function loopbackRules({ write }: Access): string[] {
  const ownSockets = write.map(realPath).flatMap((path) => [
    `(allow network-bind network-inbound (local unix-socket (subpath ${quoted(path)})))`,
    `(allow network-outbound (remote unix-socket (subpath ${quoted(path)})))`,
  ]);
  return [
    "(deny network*)",
    '(allow network-bind network-inbound (local ip "*:*"))',
    '(allow network-outbound (remote ip "localhost:*"))',
    ...ownSockets,
  ];
}

/** The rules for `sandbox-exec` that hold a program to `access`. */
export function seatbeltProfile(access: Access): string {
  return [
    ...BASE_RULES,
    ...pathRules(access),
    ...parentRules(access),
    ...access.network ? [] : loopbackRules(access),
  ].join("\n");
}
