/** What tells a test from every other, in any run of it. */
export interface TestIdentity {
  /** Relative to the copy. Many runners name none, or make it part of the group. */
  file?: string;
  /**
   * The class or the `describe` blocks around it. Empty in TAP, where they are part of the name.
   */
  group: string;
  name: string;
  /** JUnit's `classname`, where that is not the group. A task may name the test by it. */
  className?: string;
}

export type Outcome = "passed" | "failed" | "skipped";

export interface TestResult extends TestIdentity {
  outcome: Outcome;
}

/** For a test whose parent, hook or file failed. */
export function failIfPassed(test: TestResult): TestResult {
  return test.outcome === "passed" ? { ...test, outcome: "failed" } : test;
}

/** In an id, stands for a part that differs from run to run. */
const ANY = "{*}";

function joined(places: (string | undefined)[], name: string): string {
  return [...places.filter(Boolean), name].join("::");
}

/** `file::group::name`, less the parts that the runner does not give. Namesakes share it. */
export function testId({ file, group, name }: TestIdentity): string {
  return joined([file === group ? "" : file, group], name);
}

function classId({ className, group, name }: TestIdentity): string {
  return joined([className ?? group], name);
}

function indexBy<T>(items: readonly T[], keyOf: (item: T) => string): Map<string, T[]> {
  const index = new Map<string, T[]>();
  for (const item of items) {
    const key = keyOf(item);
    if (!index.has(key)) index.set(key, []);
    index.get(key)!.push(item);
  }
  return index;
}

function patternOf(id: string): RegExp {
  const parts = id.split(ANY).map((part) => part.replace(/[^\w\s]/g, "\\$&"));
  return new RegExp(`^${parts.join(".*")}$`, "s");
}

/**
 * Finds the tests that a task means by a name: an id, `class::name` or a bare name.
 * ` #2` at the end picks the second of several.
 */
export function testFinder<T extends TestIdentity>(tests: readonly T[]): (wanted: string) => T[] {
  const [byId, byClass, byName] = [testId, classId, ({ name }: T) => name].map((keyOf) =>
    indexBy(tests, keyOf)
  );
  const matches = (wanted: string): T[][] => {
    // A bare name means every test of that name, even if it is the whole id of one of them.
    const indexes = wanted.includes("::") ? [byId, byClass, byName] : [byName];
    const found = indexes.map((index) => index.get(wanted) ?? []);
    if (wanted.includes(ANY)) {
      const pattern = patternOf(wanted);
      found.push(tests.filter((test) => pattern.test(testId(test))));
    }
    return found.filter(({ length }) => length > 0);
  };
  return (wanted) => {
    const [exact] = matches(wanted);
    const [, shared, place] = /^(.*) #(\d+)$/s.exec(wanted) ?? [];
    if (exact || shared === undefined) return exact ?? [];
    // Only namesakes get a number, so the match that has several is the one that was meant.
    const all = matches(shared);
    const namesakes = all.find(({ length }) => length > 1) ?? all[0] ?? [];
    return namesakes.slice(Number(place) - 1, Number(place));
  };
}

/** How the test with this name fared. Of several that bear the name, the worst counts. */
export function outcomeFinder(
  results: readonly TestResult[],
): (wanted: string) => Outcome | "absent" {
  const find = testFinder(results);
  const worstFirst = ["failed", "skipped", "passed"] as const;
  return (wanted) => {
    const outcomes = find(wanted).map(({ outcome }) => outcome);
    return worstFirst.find((outcome) => outcomes.includes(outcome)) ?? "absent";
  };
}

/** Whether the test with this name passed. One that did not report did not. */
export function passChecker(results: readonly TestResult[]): (wanted: string) => boolean {
  const outcomeOf = outcomeFinder(results);
  return (wanted) => outcomeOf(wanted) === "passed";
}

/**
 * What two ids of one test have in common, with `ANY` for the words that differ.
 * Numbers next to those words go too, since they may be part of a date or time.
 */
function commonForm(id: string, other: string): string {
  const parameters = /(?<=(^|::)\w+\[).*(?=\]$)/s;
  if (parameters.test(id)) return id.replace(parameters, ANY);
  const [words, others] = [id, other].map((text) => text.split(/(\s+|::)/));
  const shift = others.length - words.length;
  let first = words.findIndex((word, index) => word !== others[index]);
  if (first < 0) first = words.length - 1;
  let last = Math.max(first, words.findLastIndex((word, index) => word !== others[index + shift]));
  while (words[first - 1] === " " && /\d/.test(words[first - 2])) first -= 2;
  while (words[last + 1] === " " && /\d/.test(words[last + 2])) last += 2;
  return [...words.slice(0, first), ANY, ...words.slice(last + 1)].join("");
}

/** The tests of `run` whose id is not in `other`, by file. */
function missingFrom(
  run: readonly TestIdentity[],
  other: readonly TestIdentity[],
): Map<string, TestIdentity[]> {
  const known = new Set(other.map(testId));
  return indexBy(
    run.filter((test) => !known.has(testId(test))),
    ({ file, group }) => file ?? group,
  );
}

/** The tests whose id has a random part, each with an id that fits both runs. */
function randomIds(
  run: readonly TestIdentity[],
  again: readonly TestIdentity[],
): Map<TestIdentity, string> {
  const ids = new Map<TestIdentity, string>();
  const later = missingFrom(again, run);
  for (const [file, tests] of missingFrom(run, again)) {
    const partners = later.get(file) ?? [];
    if (partners.length !== tests.length) continue;
    for (const [index, test] of tests.entries()) {
      ids.set(test, commonForm(testId(test), testId(partners[index])));
    }
  }
  return ids;
}

/**
 * For each test of a run, the id that finds it, and it alone, in any other run.
 * `again` is a second run of the same code. It shows which ids have a random part.
 */
export function identify(
  run: readonly TestIdentity[],
  again: readonly TestIdentity[] = run,
): string[] {
  const random = randomIds(run, again);
  const find = testFinder(run);
  return run.map((test) => {
    const id = random.get(test) ?? testId(test);
    const namesakes = find(id);
    return namesakes.length > 1 ? `${id} #${namesakes.indexOf(test) + 1}` : id;
  });
}
