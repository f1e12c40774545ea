import { dirname } from "@std/path";
import { realPath } from "../system/files.ts";
import { homeFolder, tempRoot } from "../system/places.ts";
import type { Access } from "./access.ts";
import { toolchainPaths } from "./toolchains.ts";
import { readablePaths } from "./view.ts";

const SYSTEM_FOLDERS = [
  ...["/System", "/Library", "/Applications", "/usr", "/bin", "/sbin", "/opt", "/nix"],
  ...["/private/etc", "/private/var/select", "/private/var/db/dyld", "/private/var/db/timezone"],
];

/** These lie inside the system's folders, and hold the users' files and the keychains. */
const PRIVATE_FOLDERS = ["/System/Volumes/Data", "/Library/Keychains"];

const DEVICES = ["null", "zero", "random", "urandom", "dtracehelper", "ptmx"];

/** The system's services that command-line tools cannot do without. */
const SYSTEM_SERVICES = [
  // Users, groups and their folders.
  "com.apple.system.opendirectoryd.libinfo",
  "com.apple.system.opendirectoryd.membership",
  "com.apple.bsd.dirhelper",
  // Logs, time zones and watching files.
  "com.apple.logd",
  "com.apple.system.logger",
  "com.apple.system.notification_center",
  "com.apple.FSEvents",
];

/** To check a certificate, trustd fetches the URLs in it, which is a way out of a sealed network. */
const TRUST_SERVICES = [
  "com.apple.SecurityServer",
  "com.apple.securityd.xpc",
  "com.apple.trustd.agent",
  "com.apple.SystemConfiguration.configd",
  "com.apple.SystemConfiguration.DNSConfiguration",
];

function allowServices(names: readonly string[]): string[] {
  return names.map((name) => `(allow mach-lookup (global-name "${name}"))`);
}

/** Of two rules that match, the later wins. */
const BASE_RULES = [
  "(version 1)",
  "(deny default)",
  "(allow process-exec process-fork)",
  "(allow process-info* signal mach-priv-task-port (target same-sandbox))",
  "(allow ipc-posix-shm ipc-posix-sem iokit-get-properties pseudo-tty)",
  "(allow sysctl-read)",
  '(deny sysctl-read (sysctl-name-prefix "kern.procargs"))',
  '(allow sysctl-write (sysctl-name "kern.tcsm_enable"))',
  "(allow system-socket (socket-domain AF_UNIX))",
  "(allow system-socket (require-all (socket-domain AF_SYSTEM) (socket-protocol 2)))",
  ...allowServices(SYSTEM_SERVICES),
  // Resolving a path needs the metadata of each folder above it.
  "(allow file-read-metadata)",
  '(allow file-read* (literal "/") (literal "/dev"))',
  '(allow file-read* file-write-data (subpath "/dev/fd"))',
  ...DEVICES.map((name) => `(allow file-read* file-write* file-ioctl (literal "/dev/${name}"))`),
  // Only the terminals that it opens itself, and none of the user's.
  "(allow file-read* file-write* file-ioctl " +
  '(require-all (regex #"^/dev/ttys[0-9]+$") (extension "com.apple.sandbox.pty")))',
  // xcrun, which stands behind /usr/bin/git, looks programs up here. Writing would mislead the user's.
  '(allow file-read* (regex #"^/private/var/folders/[^/]+/[^/]+/[CT]/xcrun_db$"))',
];

function quoted(path: string): string {
  return JSON.stringify(path);
}

const READ = "file-read-data file-read-xattr file-map-executable";

function pathRules(access: Access): string[] {
  const rulesFor = (rule: string, paths: readonly string[]): { rule: string; path: string }[] =>
    paths.map((path) => ({ rule, path: realPath(path) }));
  const hidden = access.hide.map(({ path }) => path);
  const rules = [
    ...rulesFor(`allow ${READ}`, [...SYSTEM_FOLDERS, ...readablePaths(access, toolchainPaths())]),
    ...rulesFor(`deny ${READ}`, [...PRIVATE_FOLDERS, homeFolder(), tempRoot(), ...hidden]),
    ...rulesFor(`allow ${READ} file-write* file-ioctl`, access.write),
  ];
  // The deeper path wins, so it goes last.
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

/** Tools such as tsx need a socket in their own folders. Docker's and the ssh agent's stay shut. */
function socketRules({ write }: Access): string[] {
  return write.map(realPath).flatMap((path) => [
    `(allow network-bind network-inbound (local unix-socket (subpath ${quoted(path)})))`,
    `(allow network-outbound (remote unix-socket (subpath ${quoted(path)})))`,
  ]);
}

/** Tests start servers on any free port, so loopback is open but for the ports that are taken. */
function networkRules({ network, ports = [] }: Access, taken: readonly number[]): string[] {
  const listen = '(allow network-bind network-inbound (local ip "*:*"))';
  if (network) {
    const dns = '(allow network-outbound (literal "/private/var/run/mDNSResponder"))';
    return [listen, dns, '(allow network-outbound (remote ip "*:*"))'];
  }
  return [
    listen,
    '(allow network-outbound (remote ip "localhost:*"))',
    ...taken.filter((port) => !ports.includes(port))
      .map((port) => `(deny network-outbound (remote ip "localhost:${port}"))`),
  ];
}

/** The rules for `sandbox-exec` that hold a program to `access`. Servers listen on `takenPorts`. */
export function seatbeltProfile(access: Access, takenPorts: readonly number[]): string {
  return [
    ...BASE_RULES,
    ...access.network || access.installs ? allowServices(TRUST_SERVICES) : [],
    ...pathRules(access),
    ...parentRules(access),
    ...socketRules(access),
    ...networkRules(access, takenPorts),
  ].join("\n");
}
