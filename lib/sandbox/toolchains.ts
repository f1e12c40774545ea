import { basename, dirname, join } from "@std/path";
import { exists, isFolder, isInside, namesIn, realPath } from "../system/files.ts";
import { homeFolder, pathEntries, tempRoot } from "../system/places.ts";

/** What a sandbox shows of the machine unasked. Homes and temp folders are not among them. */
export const SYSTEM_FOLDERS = [
  "/usr",
  "/bin",
  "/sbin",
  "/lib",
  "/lib32",
  "/lib64",
  "/etc",
  "/opt",
  "/nix",
  "/snap",
  "/sys",
  "/run/current-system",
  "/var/lib/ca-certificates",
];

/** What a program in bin/ needs from beside it. The whole parent folder may hold logins. */
const COMPANIONS = [
  "bin",
  "lib",
  "lib64",
  "libexec",
  "include",
  "pyvenv.cfg",
  "conf",
  "ssl",
  "pkg",
];
/** The same for the shims/ of a version manager, such as pyenv. */
const MANAGER_COMPANIONS = [
  ...COMPANIONS,
  "versions",
  "version",
  "installs",
  "plugins",
  "pyenv.d",
  "rbenv.d",
];

function withCompanions(folder: string): string[] {
  const parent = dirname(folder);
  const name = basename(folder);
  if (parent === homeFolder() || !["bin", "shims"].includes(name)) return [folder];
  const companions = name === "bin" ? COMPANIONS : MANAGER_COMPANIONS;
  return [folder, ...companions.map((companion) => join(parent, companion))];
}

/** What must be readable for the program at `path` to run. */
export function programPaths(path: string): string[] {
  const real = realPath(path);
  const modules = real.lastIndexOf("/node_modules/");
  if (modules >= 0) return [real.slice(0, modules + "/node_modules".length)];
  return basename(dirname(real)) === "bin" ? withCompanions(dirname(real)) : [real];
}

function isSystem(path: string): boolean {
  return SYSTEM_FOLDERS.some((folder) => isInside(path, folder));
}

/** What the programs that `folder` links to need. */
function linkTargets(folder: string): string[] {
  return namesIn(folder)
    .map((name) => join(folder, name))
    .filter((path) => Deno.lstatSync(path).isSymlink && !isFolder(path))
    .flatMap(programPaths);
}

function findToolchains(): string[] {
  const holdsPrivateFiles = (folder: string): boolean =>
    isInside(homeFolder(), folder) || isInside(tempRoot(), folder);
  const paths = pathEntries()
    .filter((folder) => isFolder(folder) && !holdsPrivateFiles(folder))
    // Links in /usr/local often lead out of the system's folders.
    .filter((folder) => !isSystem(folder) || folder.startsWith("/usr/local/"))
    .flatMap((folder) => [...withCompanions(folder), ...linkTargets(folder)]);
  return [...new Set(paths)].filter((path) => !isSystem(path) && exists(path));
}

let found: string[] | undefined;

/** The toolchains on PATH that lie outside the system's folders, such as nvm's or pyenv's. */
export function toolchainPaths(): string[] {
  found ??= findToolchains();
  return found;
}
