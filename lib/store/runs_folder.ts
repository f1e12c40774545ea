import { join } from "@std/path";
import { isFolder, namesIn } from "../system/files.ts";

/** The folder in runs/ for attempts that were set aside. */
export const ATTEMPTS = ".attempts";

export function runsFolder(out: string): string {
  return join(out, "runs");
}

function foldersIn(parent: string): string[] {
  return namesIn(parent)
    .filter((name) => !name.startsWith("."))
    .map((name) => join(parent, name))
    .filter(isFolder);
}

export function listRuns(out: string): string[] {
  return foldersIn(runsFolder(out));
}

/** Attempts that were set aside. Their score.json holds their spend. */
export function listAttempts(out: string): string[] {
  return foldersIn(join(runsFolder(out), ATTEMPTS));
}
