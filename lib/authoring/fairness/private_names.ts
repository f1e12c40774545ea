import { liesIn, partOf } from "../../languages/outline/outline.ts";
import { grammarOf, wordsIn } from "../../languages/outline/read_outline.ts";
import type { TestResult } from "../../languages/results/test_identity.ts";
import { type ChangedCode, type ParsedChange, wordsOf } from "./changed_code.ts";
import { blocksNamed, blocksOf, takenNames, wordsReached } from "./test_code.ts";

/** The private names that a change brings in. Another right solution would choose others. */
export function newPrivateNames({ sources, tests, newWords }: ChangedCode): Set<string> {
  const declared = sources.flatMap(({ after }) => after.declarations);
  const privateTypes = new Set<unknown>(
    declared.filter(({ kind, isPublic }) => kind === "type" && !isPublic).map(({ name }) => name),
  );
  const known = new Set([
    ...sources.flatMap(({ before }) => before.declarations).map(({ name }) => name),
    ...declared.filter(({ isPublic }) => isPublic).map(({ name }) => name),
    // A private type's members, such as `write`, are reached through other names.
    ...declared.filter(({ owner }) => privateTypes.has(owner)).map(({ name }) => name),
    ...tests.flatMap(({ before }) => takenNames(before)),
  ]);
  const bySpelling = sources.flatMap(({ path, after }) =>
    [...wordsIn(path), ...wordsOf(after)]
      .filter((word) => newWords.has(word) && grammarOf(path)?.isPrivateName?.(word))
  );
  const byDeclaration = declared.map(({ name }) => name).filter((name) => !known.has(name));
  return new Set([...byDeclaration, ...bySpelling].filter((name) => /[^_]/.test(name)));
}

/** The names that a test file needs before any of its tests can run. */
function namesToLoad({ path, after }: ParsedChange): string[] {
  if (grammarOf(path)?.isCompiled) return takenNames(after);
  const values = new Set<unknown>(after.declarations.filter(({ kind }) => kind === "value"));
  const runLater = blocksOf(after).filter((block) => !values.has(block));
  return takenNames(after, partOf(after, (span) => !runLater.some((block) => liesIn(span, block))));
}

/**
 * Those of the tests that need a new private name: in their own code, in a helper that they use,
 * or for their file to load. None of `tests` passes before the change.
 */
export function needingPrivateNames<Test extends TestResult>(
  tests: readonly Test[],
  { code, fileOf }: { code: ChangedCode; fileOf: (test: Test) => string | undefined },
): Test[] {
  const names = newPrivateNames(code);
  if (names.size === 0) return [];
  const isPrivate = (name: string): boolean => names.has(name);
  const outlines = code.tests.map(({ after }) => after);
  const needing = new Set<Test>();
  for (const file of code.tests) {
    const isOwn = (test: Test): boolean => {
      const path = fileOf(test);
      return path ? path === file.path : blocksNamed(file.after, test.name).length > 0;
    };
    const own = tests.filter(isOwn);
    const cannotLoad = namesToLoad(file).some(isPrivate);
    for (const test of own) {
      const words = cannotLoad
        ? []
        : [...wordsReached(blocksNamed(file.after, test.name), outlines)];
      if (cannotLoad || words.some(isPrivate)) needing.add(test);
    }
    if (!cannotLoad || !grammarOf(file.path)?.isCompiled) continue;
    const groups = new Set(own.map(({ group }) => group));
    for (const test of tests) if (groups.has(test.group)) needing.add(test);
  }
  return [...needing];
}
