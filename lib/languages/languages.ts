import type { Language } from "./language.ts";
import { NODE } from "./node.ts";
import { PYTHON } from "./python.ts";

export const LANGUAGES: readonly Language[] = [NODE, PYTHON];

/** The language that a file is code of. */
export function languageOf(path: string): Language | undefined {
  return LANGUAGES.find(({ code }) => code.test(path));
}

/** The globs of every file that has a say in how a language's checks run. */
export function configGlobs({ runnerFiles, sharedFiles }: Language): string[] {
  return [...sharedFiles.flatMap(({ globs }) => globs), ...runnerFiles];
}
