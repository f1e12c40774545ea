import { globMatcher } from "../../system/globs.ts";
import type { TestChange } from "../work/change.ts";
import { importedBy, sourcesIn } from "./reading/imports.ts";
import type { Suite, TestCase } from "./reading/test_case.ts";

const COLLECTED_NAME = /([-._](test|spec|cy)s?|Tests?|Spec)\.\w+$|(^|\/)__tests__\//;
/** node:test, mocha and ava also take these. */
const COLLECTED_PLACE = /(^|\/)(tests?\/|test([-_][^/]*)?\.\w+$)/;
const GOES_BY_NAME = ["vitest", "@jest/globals", "@playwright/test"];

function isCollectedByDefault(path: string, text: string): boolean {
  if (COLLECTED_NAME.test(path)) return true;
  return COLLECTED_PLACE.test(path) &&
    !sourcesIn(text).some((source) => GOES_BY_NAME.includes(source));
}

function isNamedIn(config: string, path: string): boolean {
  // Jest's testRegex could match any file.
  if (config.includes("testRegex")) return true;
  const globs = config.split(/[\s"'`\\]+/)
    .map((word) => word.replace(/^(\.|<rootDir>)\/|\/$/g, ""))
    .filter((word) => /^[\w*]/.test(word))
    .flatMap((word) => [`**/${word}`, `**/${word}/**`]);
  return globs.length > 0 && globMatcher(globs)(path);
}

/** A path without its base name: `checks/.unit.js` for `checks/a.unit.js`. */
const kindOf = (path: string): string => path.replace(/[^/.]+(?=\.[^/]*$)/, "");

function filesOf({ tests }: Suite): string[] {
  return [...new Set(tests.map(({ file }) => file))];
}

function asSkipped(test: TestCase): TestCase {
  const assertions = test.assertions.map((assertion) => ({ ...assertion, disabled: true }));
  return { ...test, skipped: true, assertions };
}

/** The later suite. Tests in a new file that no runner collects or imports count as skipped. */
export function withoutUncollected(
  { before, after }: { before: Suite; after: Suite },
  change: TestChange,
): Suite {
  const projectKinds = filesOf(before)
    .filter((path) => !isCollectedByDefault(path, change.before.get(path)!))
    .map(kindOf);
  const isImported = importedBy(change.after);
  const isRun = (path: string): boolean =>
    change.before.has(path) ||
    isCollectedByDefault(path, change.after.get(path)!) ||
    projectKinds.includes(kindOf(path)) ||
    isImported(path) ||
    isNamedIn(change.runnerConfig ?? "", path);
  const neverRun = filesOf(after).filter((path) => !isRun(path));
  const tests = after.tests.map((test) => neverRun.includes(test.file) ? asSkipped(test) : test);
  return { ...after, tests };
}
