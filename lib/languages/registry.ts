import { go } from "./go/go.ts";
import type { Language, ToolchainProgram } from "./language.ts";
import { node } from "./node/node.ts";
import type { PackageManager } from "./package_manager.ts";
import { inWork } from "./project_folder.ts";
import { python } from "./python/python.ts";
import type { Runner } from "./runner.ts";
import { rust } from "./rust/rust.ts";

export const LANGUAGES: readonly Language[] = [node, python, go, rust];

/** The language that a file is code of. */
export function languageOf(path: string): Language | undefined {
  return LANGUAGES.find(({ extension, relatedExtension }) =>
    extension.test(path) || relatedExtension?.test(path)
  );
}

/**
 * The language whose tools run these test files. Of several, the last in the registry wins.
 * Tests in no known language go to Node, since a package's test script may run anything.
 */
export function languageOfTests(paths: readonly string[]): Language {
  const hasTests = ({ extension }: Language): boolean => paths.some((path) => extension.test(path));
  return LANGUAGES.findLast(hasTests) ?? node;
}

export function allRunners(): Runner[] {
  return LANGUAGES.flatMap(({ runners }) => runners);
}

/** The call, made to run only the tests in these files of the repo. */
export function withTestFiles(language: Language, call: string, paths: readonly string[]): string {
  return language.selectFiles?.(call, paths) ?? [call, ...paths.map(inWork)].join(" ");
}

export function allPackageManagers(): PackageManager[] {
  return LANGUAGES.flatMap(({ packageManagers = [] }) => packageManagers);
}

export function allPrograms(): ToolchainProgram[] {
  return LANGUAGES.flatMap(({ program }) => program ?? []);
}
