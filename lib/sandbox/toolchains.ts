import { basename, dirname, join } from "@std/path";
import { exists, isFolder, isInside, namesIn, realPath, unlessDenied } from "../system/files.ts";
import { installations, pathPastShims } from "./installations.ts";
import { homeFolder, tempRoot } from "../system/places.ts";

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

/** These may hold the addresses of private channels, with their tokens. */
const CONDA_RECORDS = ["conda-meta", "envs", "etc", "pkgs", "var"];

/** A conda environment's programs may need any of its other folders. */
function condaFolders(prefix: string): string[] {
  if (!isFolder(join(prefix, "conda-meta"))) return [];
  return namesIn(prefix)
    .filter((name) => !name.startsWith(".") && !CONDA_RECORDS.includes(name))
    .map((name) => join(prefix, name))
    .filter(isFolder);
}

function withCompanions(folder: string): string[] {
  const parent = dirname(folder);
  const name = basename(folder);
  if (parent === homeFolder() || !["bin", "shims"].includes(name)) return [folder];
  const companions = name === "bin" ? COMPANIONS : MANAGER_COMPANIONS;
  const beside = companions.map((companion) => join(parent, companion));
  return [folder, ...beside, ...condaFolders(parent)];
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
  // A folder may let its programs be started, but not be listed.
  return unlessDenied(() => namesIn(folder))
    .map((name) => join(folder, name))
    .filter((path) => Deno.lstatSync(path).isSymlink && !isFolder(path))
    .flatMap(programPaths);
}

function findToolchains(): string[] {
  const holdsPrivateFiles = (folder: string): boolean =>
    isInside(homeFolder(), folder) || isInside(tempRoot(), folder);
  const roots = installations().filter(({ program }) => program.ownsRoot)
    .map(({ root }) => root)
    .filter((root) => !holdsPrivateFiles(root));
  const paths = pathPastShims()
    .filter((folder) => isFolder(folder) && !holdsPrivateFiles(folder))
    // Links in /usr/local often lead out of the system's folders.
    .filter((folder) => !isSystem(folder) || folder.startsWith("/usr/local/"))
    .flatMap((folder) => [...withCompanions(folder), ...linkTargets(folder)]);
  // A tool in a virtual environment of its own, as pipx installs Poetry, links on to its Python.
  const interpreters = [...new Set(paths)].filter((path) => basename(path) === "pyvenv.cfg")
    .filter(exists).flatMap((path) => linkTargets(join(dirname(path), "bin")));
  return [...new Set([...paths, ...interpreters, ...roots])].filter((path) =>
    !isSystem(path) && exists(path)
  );
}

let found: string[] | undefined;

/** The toolchains on PATH that lie outside the system's folders, such as nvm's or pyenv's. */
export function toolchainPaths(): string[] {
  found ??= findToolchains();
  return found;
}
