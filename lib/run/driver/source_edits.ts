import { join } from "@std/path";
import { projectFiles } from "./prompts.ts";

type IsSource = (path: string) => boolean;

function sizesAndTimes(work: string, isSource: IsSource): Map<string, string> {
  const entries = projectFiles(work).filter(isSource).map((path): [string, string] => {
    const { size, mtime } = Deno.lstatSync(join(work, path));
    return [path, `${size} ${mtime?.getTime()}`];
  });
  return new Map(entries);
}

/** Gives a function that lists the source files written since this call, by a tool or the shell. */
export function watchSourceEdits(work: string, isSource: IsSource): () => string[] {
  const before = sizesAndTimes(work, isSource);
  return () => {
    const after = sizesAndTimes(work, isSource);
    return [...after.keys()].filter((path) => after.get(path) !== before.get(path));
  };
}
