import type { Tree } from "../system/git/tree.ts";

/** A linter or a formatter that a project may have set up. */
export interface Linter {
  name: string;
  /** Matches the files that it reads. */
  extension: RegExp;
  /** Globs of the files that only configure it. */
  configFiles: string[];
  /** Files that it shares with other tools, each with a pattern for its section there. */
  configSections?: Record<string, RegExp>;
  /** Checks the files `"$@"` and changes none. */
  command: string;
  /** Default: each printed line that names one of the files is a finding. */
  readFindings?(output: string): string[];
}

export async function hasSection(linter: Linter, project: Tree): Promise<boolean> {
  for (const [path, section] of Object.entries(linter.configSections ?? {})) {
    if (section.test(await project.read(path))) return true;
  }
  return false;
}
