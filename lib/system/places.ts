import { isAbsolute, join, relative, resolve } from "@std/path";
import { BlockedError, messageOf } from "./errors.ts";
import { makeFolder, realPath, remove, removeSoon, statOf } from "./files.ts";
import { scratchName } from "./scratch.ts";

export function homeFolder(): string {
  return Deno.env.get("HOME") || "/nonexistent";
}

function xdgFolder(variable: string, fallback: string): string {
  const set = Deno.env.get(variable);
  return join(set && isAbsolute(set) ? set : join(homeFolder(), fallback), "flowbench");
}

export function cachePath(...parts: string[]): string {
  return join(realPath(xdgFolder("XDG_CACHE_HOME", ".cache")), ...parts);
}

export function userSettingsPath(): string {
  return join(xdgFolder("XDG_CONFIG_HOME", ".config"), "settings.jsonc");
}

export function tempRoot(): string {
  return realPath(Deno.env.get("TMPDIR") || "/tmp");
}

/** An unused name in the temp folder. The worker sees it, so it says nothing of a bench. */
export function newTempPath(): string {
  return join(tempRoot(), `ws-${crypto.randomUUID().slice(0, 8)}`);
}

/** Whether `path` lies in a folder of `newTempPath` or `tempFolder`, and so is no one else's. */
export function isInOurTemp(path: string): boolean {
  return relative(tempRoot(), realPath(path)).split("/")
    .some((name) => /^ws-([0-9a-f]{8}|\w+-\d+-[0-9a-f]{6})$/.test(name));
}

export interface TempFolder extends Disposable, AsyncDisposable {
  path: string;
}

/** A private folder that is removed with its scope. */
export function tempFolder(path: string = join(tempRoot(), scratchName())): TempFolder {
  try {
    Deno.chmodSync(makeFolder(path), 0o700);
  } catch (error) {
    const advice = "Point TMPDIR at a folder with room.";
    throw new BlockedError(`cannot make ${path} (${messageOf(error)}). ${advice}`, {
      cause: error,
    });
  }
  return {
    path,
    [Symbol.dispose]: () => remove(path),
    [Symbol.asyncDispose]: () => removeSoon(path),
  };
}

export function pathEntries(): string[] {
  return (Deno.env.get("PATH") ?? "/usr/bin:/bin").split(":").filter(isAbsolute);
}

/** The executable that `name` stands for: a path as it is, a bare name by PATH. */
export function which(name: string): string | null {
  const candidates = name.includes("/")
    ? [resolve(name)]
    : pathEntries().map((folder) => join(folder, name));
  return candidates.find((path) => {
    const info = statOf(path);
    return info?.isFile && ((info.mode ?? 0) & 0o111) !== 0;
  }) ?? null;
}
