import type { TestCase } from "./reading/test_case.ts";

export interface Matches {
  /** Each earlier test to its later form, whatever its new title or file. */
  successors: Map<TestCase, TestCase>;
  /** One holds much of the other, as when a test is split or tests are merged. */
  areRelated(a: TestCase, b: TestCase): boolean;
}

const RENAME_SIMILARITY = 0.4;
const TITLE_WEIGHT = 0.35;
const RELATED_SHARE = 0.4;

/** Two tests are the same if one of these keys is equal. The most certain come first. */
const IDENTITY_KEYS: ((test: TestCase) => string)[] = [
  (test) => `${test.file}\n${test.fullTitle}`,
  (test) => test.fullTitle,
  (test) => `${test.title}\n${test.tokens.join()}`,
  (test) => `${test.file}\n${test.title}`,
  (test) => test.tokens.join() || test.fullTitle,
];

/** Weighs shared words by rarity, because every test of a file shares the same set-up. */
function overlapBy(tests: readonly TestCase[], wordsOf: (test: TestCase) => string[]) {
  const words = new Map(tests.map((test) => [test, new Set(wordsOf(test))]));
  const uses = new Map<string, number>();
  for (const set of words.values()) {
    for (const word of set) uses.set(word, (uses.get(word) ?? 0) + 1);
  }
  const weigh = (list: string[]): number =>
    list.reduce(
      (sum, word) => sum + Math.log((tests.length + 2) / Math.max(2, uses.get(word)!)),
      0,
    );
  return (a: TestCase, b: TestCase): { ofBoth: number; ofSmaller: number } => {
    const [first, second] = [a, b].map((test) => weigh([...words.get(test)!]));
    const shared = weigh([...words.get(a)!].filter((word) => words.get(b)!.has(word)));
    return {
      ofBoth: shared / (first + second - shared) || 0,
      ofSmaller: shared / Math.min(first, second) || 0,
    };
  };
}

/** What a test does, without what it expects. Unrelated tests may both expect a 400. */
function actionOf({ assertions, tokens }: TestCase): string[] {
  const expectations = assertions
    .flatMap(({ matcher, subject, expected }) => [matcher, subject.at(-1), ...expected]);
  return tokens.filter((token) => !expectations.includes(token));
}

export function matchTests(before: readonly TestCase[], after: readonly TestCase[]): Matches {
  const successors = new Map<TestCase, TestCase>();
  const free = new Set(after);
  const unmatched = (): TestCase[] => before.filter((test) => !successors.has(test));
  const pair = (old: TestCase, next: TestCase | undefined): void => {
    if (next && !successors.has(old) && free.delete(next)) successors.set(old, next);
  };

  for (const keyOf of IDENTITY_KEYS) {
    const byKey = new Map<string, TestCase[]>();
    for (const test of free) byKey.set(keyOf(test), [...byKey.get(keyOf(test)) ?? [], test]);
    for (const old of unmatched()) pair(old, byKey.get(keyOf(old))?.shift());
  }

  const bodies = overlapBy([...before, ...after], (test) => test.tokens);
  const titles = overlapBy(
    [...before, ...after],
    (test) => test.title.toLowerCase().split(/[^\p{L}\p{N}]+/u),
  );
  const similarity = (a: TestCase, b: TestCase): number =>
    (1 - TITLE_WEIGHT) * bodies(a, b).ofBoth + TITLE_WEIGHT * titles(a, b).ofBoth;
  const renames = unmatched()
    .flatMap((old) => [...free].map((next) => ({ old, next, score: similarity(old, next) })))
    .filter(({ score }) => score >= RENAME_SIMILARITY)
    .sort((a, b) => b.score - a.score);
  for (const { old, next } of renames) pair(old, next);

  const actions = overlapBy([...before, ...after], actionOf);
  return { successors, areRelated: (a, b) => actions(a, b).ofSmaller >= RELATED_SHARE };
}
