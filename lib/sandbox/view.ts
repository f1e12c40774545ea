// What a sandbox shows of this machine. Paths are judged by where they really lead.
import { join, relative, resolve } from "@std/path";
import { exists, isFolder, isInside, realPath } from "../system/files.ts";
import type { Access, Hidden } from "./access.ts";

export interface View {
  /** To be shown read-only, each under its own path. */
  shown: string[];
  /** The places within those at which something hidden would show. */
  covered: string[];
}

function isBelow(path: string, folder: string): boolean {
  return path !== folder && isInside(path, folder);
}

/** The deepest hidden folder around it decides, and of two at one path the stricter. */
function mayShow(path: string, hide: readonly Hidden[], isNamed: boolean): boolean {
  const real = realPath(path);
  const around = hide.filter((hidden) => isInside(real, hidden.path));
  const deepest = Math.max(...around.map((hidden) => hidden.path.length));
  return around.filter((hidden) => hidden.path.length === deepest).every(({ path, except }) => {
    if (path === real) return false;
    if (except === "toolchains") return true;
    return isNamed && (except === "named" || !isFolder(real));
  });
}

/** Those of `toolchains` and of what `access` names that exist and may be read. */
export function readablePaths({ read, hide }: Access, toolchains: readonly string[]): string[] {
  const allowed = [
    ...toolchains.filter((path) => mayShow(path, hide, false)),
    ...read.filter((path) => mayShow(path, hide, true)),
  ];
  return [...new Set(allowed.map((path) => resolve(path)))].filter(exists);
}

/** `folder` may be a link, so that what it hides shows under another path. */
function hiddenIn(folder: string, hide: readonly Hidden[]): string[] {
  const real = realPath(folder);
  const inside = hide.map(({ path }) => path).filter((path) => isBelow(path, real) && exists(path));
  return [...new Set(inside)]
    .filter((path) => !inside.some((outer) => isBelow(path, outer)))
    .map((path) => join(folder, relative(real, path)));
}

/** For a sandbox that is made of mounts. */
export function viewOf(readable: readonly string[], hide: readonly Hidden[]): View {
  const view: View = { shown: [], covered: [] };
  // What shows already is not mounted again: that would fail on a link.
  const showsAlready = (path: string): boolean =>
    view.shown.some((folder) =>
      isInside(path, folder) &&
      !view.covered.some((cover) => isBelow(cover, folder) && isInside(path, cover))
    );
  for (const path of readable.toSorted((a, b) => a.length - b.length)) {
    if (showsAlready(path)) continue;
    view.shown.push(path);
    view.covered.push(...hiddenIn(path, hide));
  }
  return view;
}
