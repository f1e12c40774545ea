import { isAbsolute, relative } from "@std/path";
import { globMatcher } from "../system/globs.ts";

/** A path from a stream, relative to the work copy if it lies in it. */
export function inWorkCopy(path: string, work: string): string {
  const route = isAbsolute(path) ? relative(work, path) : path.replace(/^\.\//, "");
  return route.startsWith("../") ? path : route;
}

/** Whether editing a path is coding. Notes and a workflow's own dot-folders never are. */
export function sourceMatcher(globs: readonly string[]): (path: string) => boolean {
  const matches = globMatcher(globs);
  return (path) => !/^[./]|\.md$/i.test(path) && matches(path);
}
