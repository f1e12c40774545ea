import { globMatcher } from "../../system/globs.ts";
import type { TestChange } from "../work/change.ts";
import { importedBy, sourcesIn } from "./reading/imports.ts";
import type { Suite } from "./reading/test_case.ts";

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
  // It could name any file.
  if (config.includes("testRegex")) return true;
  const words = config.split(/[\s"'`\\]+/).map((word) =>
    word.replace(/^(\.|<rootDir>)\/|\/$/g, "")
  );
  const globs = words.filter((word) => /^[\w*]/.test(word)).flatMap((
    word,
  ) => [`**/${word}`, `**/${word}/**`]);
  return globs.length > 0 && globMatcher(globs)(path);
}

/** Its folder and its endings. */
const kindOf = (path: string): string => path.replace(/[^/.]+(?=\.[^/]*$)/, "");

/** The later suite, with the tests turned off that are in a new file which no runner picks up and nothing imports. */
export function withoutUncollected(
  suites: { before: Suite; after: Suite },
  change: TestChange,
): Suite {
  const usual = new Set(
    suites.before.tests.map(({ file }) => file).flatMap((file) =>
      isCollectedByDefault(file, change.before.get(file)!) ? [] : kindOf(file)
    ),
  );
  const isImported = importedBy(change.after);
  const lost = [...new Set(suites.after.tests.map(({ file }) => file))].filter((path) =>
    !change.before.has(path) && !isCollectedByDefault(path, change.after.get(path)!) &&
    !usual.has(kindOf(path)) &&
    !isImported(path) && !isNamedIn(change.runnerConfig ?? "", path)
  );
  const tests = suites.after.tests.map((test) =>
    lost.includes(test.file)
      ? {
        ...test,
        skipped: true,
        assertions: test.assertions.map((assertion) => ({ ...assertion, disabled: true })),
      }
      : test
  );
  return { ...suites.after, tests };
}
