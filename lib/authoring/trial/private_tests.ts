import { isCode } from "../../languages/file_kinds.ts";
import { wordsIn } from "../../languages/outline/read_outline.ts";
import { outcomeFinder, testId, type TestResult } from "../../languages/results/test_identity.ts";
import { fileOfTest } from "../../languages/test_names.ts";
import { mentionsOf, type ShippedChange, stemOf } from "../change/shipped_change.ts";
import { codeOfChange } from "../fairness/changed_code.ts";
import { needingPrivateNames } from "../fairness/private_names.ts";
import type { LeftOut, NamedTest } from "./test_outcomes.ts";

interface Context {
  change: ShippedChange;
  prompt: string;
  /** Whether a file is a test or serves one, so that the worker's version of it does not count. */
  isTest: (path: string) => boolean;
  /** The hidden tests on the base. */
  before: readonly TestResult[];
}

/** A test's own title, as its file would spell it. */
function titleOf({ name }: TestResult): string {
  return name.split(" > ").at(-1)!;
}

/** The word that `other` has where `test` has `word`, if their ids are otherwise alike. */
function wordInPlaceOf(word: string, test: TestResult, other: TestResult): string | undefined {
  const [id, otherId] = [testId(test), testId(other)];
  const place = id.lastIndexOf(word);
  const [start, end] = [id.slice(0, place), id.slice(place + word.length)];
  if (otherId === id || !otherId.startsWith(start) || !otherId.endsWith(end)) return undefined;
  return otherId.slice(start.length, otherId.length - end.length);
}

/** The names that the solution brings in: those of its new files, and the new words of its code. */
async function newNames(
  { change, prompt, isTest }: Context,
): Promise<{ modules: Set<string>; words: Set<string> }> {
  const { base: before, result: after } = change.trees;
  const code = change.written.filter((path) => isCode(path) && !isTest(path));
  const known = new Set(before.paths.flatMap(wordsIn));
  const modules = new Set(code.flatMap(wordsIn).filter((word) => !known.has(word)));
  const asked = new Set(wordsIn(prompt.toLowerCase()));
  const words = new Set<string>();
  for (const path of code) {
    const old = new Set(wordsIn(await before.read(path)));
    for (const word of wordsIn(await after.read(path))) {
      if (word.length > 2 && !old.has(word) && !asked.has(word.toLowerCase())) words.add(word);
    }
  }
  return { modules, words };
}

/**
 * The tests that another right solution might lack or fail: they lie in the source, derive from it,
 * or use a private name that it brings in.
 */
export async function privateTests(
  tests: readonly NamedTest[],
  context: Context,
): Promise<LeftOut[]> {
  const { change, isTest, before } = context;
  const { paths } = change.trees.result;
  const files = new Set(paths);
  const sourceNames = new Set(paths.filter((path) => !isTest(path)).map(stemOf));
  const { modules, words } = await newNames(context);
  const newNamesIn = ({ name }: TestResult): string[] =>
    wordsIn(name).filter((word) => modules.has(word) || words.has(word));

  const outcomeBefore = outcomeFinder(before);
  const unseen = new Set(tests.filter(({ id }) => outcomeBefore(id) === "absent"));
  const mentions = await mentionsOf(
    change,
    [...unseen].flatMap(({ test }) => [titleOf(test), ...newNamesIn(test)]),
  );
  const testsSpell = (text: string): boolean => mentions(text).some(isTest);

  /** A runner may name no file, or the test file that imported the source. The title then tells. */
  function isTitledInSource(test: TestResult): boolean {
    const isChangedCode = (path: string): boolean => isCode(path) && change.written.includes(path);
    return mentions(titleOf(test)).some(isChangedCode) && !sourceNames.has(test.name);
  }

  /** The test and its siblings, if it is generated from a name that the solution brings in. */
  function generatedWith(named: NamedTest): NamedTest[] {
    return newNamesIn(named.test).flatMap((word) => {
      // The same case for another module shows that the test goes through all modules.
      const isSibling = (other: TestResult): boolean =>
        modules.has(word) && sourceNames.has(wordInPlaceOf(word, named.test, other) ?? "");
      if (testsSpell(word) && !before.some(isSibling)) return [];
      return [named, ...tests.filter((other) => isSibling(other.test))];
    });
  }

  const reasons = new Map<string, LeftOut["reason"]>();
  for (const named of tests) {
    const { id, test } = named;
    const file = fileOfTest(test, files);
    if (file && !isTest(file)) reasons.set(id, "in_source");
    if (reasons.has(id) || !unseen.has(named) || testsSpell(titleOf(test))) continue;
    if (isTitledInSource(test)) {
      reasons.set(id, "in_source");
      continue;
    }
    for (const member of generatedWith(named)) reasons.set(member.id, "private_structure");
  }

  const failedBefore = tests.filter(({ id }) => outcomeBefore(id) !== "passed" && !reasons.has(id));
  const needing = needingPrivateNames(failedBefore.map(({ id, test }) => ({ ...test, id })), {
    code: await codeOfChange(change, isTest),
    fileOf: (test) => fileOfTest(test, files),
  });
  for (const { id } of needing) reasons.set(id, "private_name");
  return [...reasons].map(([test, reason]) => ({ test, reason }));
}
