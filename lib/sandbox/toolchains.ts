import { basename, dirname, join } from "@std/path";
import { exists, isFolder, isInside, namesIn, realPath } from "../system/files.ts";
import { homeFolder, pathEntries, tempRoot } from "../system/places.ts";

/** All that a sandbox shows of the machine unasked. Anything else, homes and temp folders included, is absent. */
export const SYSTEM_FOLDERS = [
  ...["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/etc", "/opt", "/nix", "/snap", "/sys"],
  ...["/run/current-system", "/var/lib/ca-certificates"],
];

/** What a program in `bin/` or `shims/` needs from beside it. Not the whole parent: that may hold logins. */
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
  const names = basename(folder) === "bin"
    ? COMPANIONS
    : basename(folder) === "shims"
    ? MANAGER_COMPANIONS
    : [];
  const parent = dirname(folder);
  return parent === homeFolder() ? [folder] : [folder, ...names.map((name) => join(parent, name))];
}

/** What must be readable for the program at `path` to run. */
export function programPaths(path: string): string[] {
  const real = realPath(path);
  const modules = real.lastIndexOf("/node_modules/");
  if (modules >= 0) return [real.slice(0, modules + "/node_modules".length)];
  return basename(dirname(real)) === "bin" ? withCompanions(dirname(real)) : [real];
}

let found: string[] | undefined;

/** The toolchains on PATH that lie outside the system's folders, such as nvm's or pyenv's. */
export function toolchainPaths(): string[] {
  const isSystem = (path: string): boolean =>
    SYSTEM_FOLDERS.some((folder) => isInside(path, folder));
  const linkTargets = (folder: string): string[] =>
    namesIn(folder).map((name) => join(folder, name))
      .filter((path) => Deno.lstatSync(path).isSymlink && !isFolder(path)).flatMap(programPaths);
  const isTooWide = (folder: string): boolean =>
    [homeFolder(), tempRoot()].some((own) => isInside(own, folder));
  return found ??= [
    ...new Set(
      pathEntries().filter((folder) => isFolder(folder) && !isTooWide(folder)).flatMap((folder) =>
        isSystem(folder) && !folder.startsWith("/usr/local/")
          ? []
          : [...withCompanions(folder), ...linkTargets(folder)]
      ),
    ),
  ].filter((path) => !isSystem(path) && exists(path));
}
