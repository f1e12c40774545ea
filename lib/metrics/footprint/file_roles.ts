import { dirname, extname } from "@std/path";
import { isCode, isProse } from "../../languages/file_kinds.ts";
import { LANGUAGES } from "../../languages/registry.ts";
import type { IsTest } from "../../languages/test_files.ts";
import { sourceMatcher } from "../../store/source_files.ts";
import { globMatcher } from "../../system/globs.ts";

/** What a changed file is to someone who reviews the change. */
export type FileRole = "source" | "test" | "docs" | "dependencies" | "note" | "stray";

interface Project {
  /** The files at the base. */
  base: ReadonlySet<string>;
  /** The files that the reference solution adds. */
  expected: ReadonlySet<string>;
  /** The task's `source` globs. */
  source: readonly string[];
  isTest: IsTest;
}

/** A file's folder and extension, such as `migrations/*.sql`. */
function kindOf(path: string): string {
  return `${dirname(path)}/*${extname(path)}`;
}

/** Judges by what the project already holds, so that it needs no list of file types. */
export function fileRoles({ base, expected, source, isTest }: Project): (path: string) => FileRole {
  const isSource = sourceMatcher(source);
  const installFiles = LANGUAGES.flatMap(({ installFiles }) => installFiles);
  const isInstallFile = globMatcher(installFiles);
  // A project's top folder holds one of everything, so a neighbour there shows nothing.
  const inFolders = [...base, ...expected].filter((path) => path.includes("/"));
  const usualKinds = new Set(inFolders.map(kindOf));
  const expectedKinds = new Set([...expected].map(kindOf));
  return (path) => {
    const isKnown = base.has(path) || expected.has(path);
    if (isProse(path)) return isKnown || expectedKinds.has(kindOf(path)) ? "docs" : "note";
    if (isInstallFile(path)) return "dependencies";
    if (isTest(path)) return "test";
    if (isKnown || usualKinds.has(kindOf(path))) return "source";
    return isCode(path) && isSource(path) ? "source" : "stray";
  };
}
