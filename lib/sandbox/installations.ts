// A version manager's shim finds the real program through the user's home, which a run does not
// have. So each program is asked, outside the sandbox, where it is installed.
import { basename, dirname, isAbsolute, join } from "@std/path";
import type { ToolchainProgram } from "../languages/language.ts";
import { allPrograms } from "../languages/registry.ts";
import { exists, isFolder, realPath } from "../system/files.ts";
import { homeFolder, pathEntries, which } from "../system/places.ts";

export interface Installation {
  program: ToolchainProgram;
  root: string;
  /** The folder on PATH in which a shim stands for the program. */
  shimFolder?: string;
}

function isScript(path: string): boolean {
  using file = Deno.openSync(path);
  const start = new Uint8Array(2);
  file.readSync(start);
  return new TextDecoder().decode(start) === "#!";
}

/** A script, or a link to a program of another name. rustup's may be hard links. */
function isShim(path: string): boolean {
  const isRenamed = !basename(realPath(path)).startsWith(basename(path));
  return isRenamed || (Deno.statSync(path).nlink ?? 1) > 2 || isScript(path);
}

/** pyenv and its kin keep all that they know beside their shims, so those work as they are. */
function needsNoHome(folder: string): boolean {
  return basename(folder) === "shims" && isFolder(join(dirname(folder), "versions"));
}

function askRoot(path: string, { name, printsRoot }: ToolchainProgram): string | undefined {
  const { success, stdout } = new Deno.Command(path, {
    args: printsRoot,
    // The user's default version is wanted, not that of whichever project we were started in.
    cwd: isFolder(homeFolder()) ? homeFolder() : "/",
    stdin: "null",
  }).outputSync();
  const root = new TextDecoder().decode(stdout).trim();
  return success && isAbsolute(root) && exists(join(root, "bin", name)) ? root : undefined;
}

function installationOf(program: ToolchainProgram): Installation[] {
  const path = which(program.name);
  if (path === null || needsNoHome(dirname(path))) return [];
  try {
    const shimFolder = isShim(path) ? dirname(path) : undefined;
    const root = shimFolder || program.ownsRoot ? askRoot(path, program) : undefined;
    return root ? [{ program, root, shimFolder }] : [];
  } catch {
    // A program that cannot be read or started is left as it is. `doctor` reports it.
    return [];
  }
}

const found = new Map<string, Installation[]>();

/** The toolchains that lie elsewhere than PATH says, or that need more than their bin/. */
export function installations(): Installation[] {
  const path = pathEntries().join(":");
  if (!found.has(path)) found.set(path, allPrograms().flatMap(installationOf));
  return found.get(path)!;
}

/** PATH's folders, with the real bin/ of each toolchain just before its shim. */
export function pathPastShims(): string[] {
  return pathEntries().flatMap((folder) => {
    const behind = installations().filter(({ shimFolder }) => shimFolder === join(folder, "."));
    return [...behind.map(({ root }) => join(root, "bin")), folder];
  });
}

/** The Node.js that flowbench was checked with, whichever one a task has on its PATH. */
export function nodeExecutable(): string {
  return pathPastShims().map((folder) => which(join(folder, "node"))).find(Boolean) ?? "node";
}
