// An output folder: the runs of a campaign, and all that is kept beside them.

import { basename, dirname, join } from "@std/path";
import { isFolder, namesIn } from "../system/files.ts";

/** The names in an output folder. Those of a run are in stored_run.ts. */
export const OUT_FILES = {
  runs: "runs",
  /** A copy of each run's work, to look at. */
  work: "work",
  /** A whole output folder of its own. */
  rehearsal: "rehearsal",
  /** Holds an output folder for each config that was ablated. */
  ablate: "ablate",
  /** Likewise for `improve`. */
  improve: "improve",
  drafts: "drafts",
  slurmLogs: "slurm",
  registration: "preregister.jsonc",
  decisions: "decide.json",
  questions: "questions.jsonl",
  log: "matrix.log",
  validation: "validation.log",
  results: "results.json",
  summary: "results.md",
  table: "runs.csv",
  report: "results.html",
} as const;

export function outPath(out: string, name: keyof typeof OUT_FILES): string {
  return join(out, OUT_FILES[name]);
}

/** The folder in runs/ for attempts that were set aside. */
export const ATTEMPTS = ".attempts";

export function runsFolder(out: string): string {
  return outPath(out, "runs");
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

/** Where a campaign keeps its runs. */
export interface CampaignFolder {
  /** With `rehearsal/` already in it, for a rehearsal. */
  out: string;
  rehearsal: boolean;
  tag: string | null;
}

export function liveFolder(out: string): string {
  return join(runsFolder(out), ".live");
}

/** work/<run>/, the copy of a run's work that is there to be looked at. */
export function workFolder(folder: string): string {
  return join(outPath(outOf(folder), "work"), basename(folder));
}

export function isSetAside(folder: string): boolean {
  return basename(dirname(folder)) === ATTEMPTS;
}

/** False for a run that was moved elsewhere, and so has no output folder. */
export function isInRuns(folder: string): boolean {
  return dirname(folder) === runsFolder(outOf(folder)) || isSetAside(folder);
}

/** The output folder that a run's folder lies in. */
export function outOf(folder: string): string {
  const runs = isSetAside(folder) ? dirname(dirname(folder)) : dirname(folder);
  return dirname(runs);
}
