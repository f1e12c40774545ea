import { outcomeFinder, testId, type TestResult } from "../../finalize/results/test_identity.ts";
import { isCode } from "../../languages/file_kinds.ts";
import { filesOfGroup } from "../../languages/test_names.ts";
import { treeAt } from "../../system/git_tree.ts";
import { mentionsOf, stemOf } from "../change/mentions.ts";
import type { ShippedChange } from "../change/shipped_change.ts";
import type { LeftOut, NamedTest } from "./test_outcomes.ts";

interface Context {
  change: ShippedChange;
  /** Whether a file is a test or serves one, so that the worker's version of it does not count. */
  isTest: (path: string) => boolean;
  /** The hidden tests on the base. */
  before: readonly TestResult[];
}

const WORD = /[\p{L}_][\p{L}\p{N}_]*/gu;

function wordsIn(text: string): string[] {
  return text.match(WORD) ?? [];
}

/** The file that a test lies in, if the runner says. */
function homeOf({ file, group }: TestResult, paths: ReadonlySet<string>): string | undefined {
  return [file, ...filesOfGroup(group)].find((path) => path && paths.has(path));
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

/** The names that the solution coins: those of its new files, and the new words of its code. */
async function coinedNames(
  { change, isTest }: Context,
): Promise<{ modules: Set<string>; words: Set<string> }> {
  const [before, after] = [
    await treeAt(change.gitDir, change.base),
    await treeAt(change.gitDir, change.commit),
  ];
  const code = change.written.filter((path) => isCode(path) && !isTest(path));
  const known = new Set(before.paths.flatMap(wordsIn));
  const modules = new Set(code.flatMap(wordsIn).filter((word) => !known.has(word)));
  const asked = new Set(wordsIn(change.message.toLowerCase()));
  const words = new Set<string>();
  for (const path of code) {
    const old = new Set(wordsIn(await before.read(path)));
    for (const word of wordsIn(await after.read(path))) {
      if (word.length > 2 && !old.has(word) && !asked.has(word.toLowerCase())) words.add(word);
    }
  }
  return { modules, words };
}

/** The tests that another right solution might not have: they lie in the source, or are made from it. */
export async function privateTests(
  tests: readonly NamedTest[],
  context: Context,
): Promise<LeftOut[]> {
  const { change, isTest, before } = context;
  const { paths } = await treeAt(change.gitDir, change.commit);
  const [files, sourceNames] = [
    new Set(paths),
    new Set(paths.filter((path) => !isTest(path)).map(stemOf)),
  ];
  const { modules, words } = await coinedNames(context);
  const coinedIn = ({ name }: TestResult): string[] =>
    wordsIn(name).filter((word) => modules.has(word) || words.has(word));

  const outcomeBefore = outcomeFinder(before);
  const unseen = new Set(tests.filter(({ id }) => outcomeBefore(id) === "absent"));
  const mentions = await mentionsOf(
    change,
    [...unseen].flatMap(({ test }) => [titleOf(test), ...coinedIn(test)]),
  );
  const testsSpell = (text: string): boolean => mentions(text).some(isTest);

  const found = new Map<string, LeftOut>();
  for (const named of tests) {
    const { id, test } = named;
    const home = homeOf(test, files);
    if (home && !isTest(home)) found.set(id, { test: id, reason: "in_source" });
    if (found.has(id) || !unseen.has(named) || testsSpell(titleOf(test))) continue;

    // A runner may name no file, or the test file that imported the source.
    const source = mentions(titleOf(test)).find((path) =>
      isCode(path) && change.written.includes(path)
    );
    if (source && !sourceNames.has(test.name)) found.set(id, { test: id, reason: "in_source" });
    for (const word of found.has(id) ? [] : coinedIn(test)) {
      // The same case for another module shows that the test goes through the modules.
      const isSibling = (other: TestResult): boolean =>
        modules.has(word) && sourceNames.has(wordInPlaceOf(word, test, other) ?? "");
      if (testsSpell(word) && !before.some(isSibling)) continue;
      for (const member of [named, ...tests.filter((other) => isSibling(other.test))]) {
        found.set(member.id, { test: member.id, reason: "private_structure" });
      }
    }
  }
  return [...found.values()];
}
