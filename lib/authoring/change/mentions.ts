import { basename } from "@std/path";
import { tryGit } from "../../system/git/git.ts";
import type { ShippedChange } from "./shipped_change.ts";

/** A file's name, less its folder and its endings. */
export function stemOf(path: string): string {
  return basename(path).replace(/(?<=.)\..*/s, "");
}

/** For each of the texts, the files of the commit that hold it as a whole word. */
export async function mentionsOf(
  { gitDir, commit }: ShippedChange,
  texts: readonly string[],
): Promise<(text: string) => string[]> {
  const files = new Map<string, Set<string>>();
  const wanted = [...new Set(texts)].filter((text) => text && !text.includes("\n"));
  // git prints only the longest of the texts that match at one place.
  const overlaps = (text: string): boolean =>
    wanted.some((other) => other !== text && other.includes(text));
  const batches = [wanted.filter((text) => !overlaps(text)), wanted.filter(overlaps)];
  for (const batch of batches.filter(({ length }) => length > 0)) {
    const grep = ["grep", "-z", "-o", "-w", "-I", "-F", "-f", "-", commit];
    const { stdout } = await tryGit(gitDir, grep, { input: batch.join("\n") });
    for (const line of stdout.split("\n").filter(Boolean)) {
      const [path, text] = line.slice(`${commit}:`.length).split("\0");
      files.set(text, (files.get(text) ?? new Set<string>()).add(path));
    }
  }
  return (text) => [...files.get(text) ?? []];
}
