import { failIfPassed, type Outcome, testId, type TestResult } from "./test_identity.ts";

interface Element {
  tag: string;
  attributes: Record<string, string | undefined>;
  children: Element[];
}

const ENTITIES: Record<string, string> = { lt: "<", gt: ">", quot: '"', apos: "'", amp: "&" };

/** Done here, since the parser refuses a document with very many entities. */
function decode(text: string): string {
  return text.replace(
    /&(?:(\w+)|#(x[0-9a-f]{1,5}|\d{1,6}));/gi,
    (entity, name, code) =>
      name ? ENTITIES[name] ?? entity : String.fromCodePoint(Number(`0${code}`) || 32),
  );
}

function elementsOf(nodes: Record<string, unknown>[]): Element[] {
  return nodes.flatMap(({ ":@": given = {}, ...node }) => {
    const [tag, content] = Object.entries(node)[0];
    if (!Array.isArray(content)) return [];
    const attributes = Object.entries(given as Record<string, string>)
      .map(([key, value]) => [key, decode(value)]);
    return [{ tag, attributes: Object.fromEntries(attributes), children: elementsOf(content) }];
  });
}

const isSuite = ({ tag }: Element): boolean => tag === "testsuite" || tag === "testsuites";
const isFailure = ({ tag }: Element): boolean => tag === "failure" || tag === "error";

/** Some runners give the outcome only in an attribute. A word that we do not know is not a pass. */
function outcomeOfStatus(status: string): Outcome {
  if (/^(|run|ok|pass(ed)?|success(ful)?|completed|flaky)$/i.test(status)) return "passed";
  return /^(fail|error)/i.test(status) ? "failed" : "skipped";
}

function outcomeOf({ attributes: { status = "", result = "" }, children }: Element): Outcome {
  const skip = children.find(({ tag }) => tag === "skipped");
  // Node lets a todo fail.
  if (skip?.attributes.type === "todo") return "skipped";
  if (children.some(isFailure)) return "failed";
  if (skip) return "skipped";
  return [status, result].map(outcomeOfStatus).find((outcome) => outcome !== "passed") ?? "passed";
}

/** Node's own reporter gives every test this class. */
const NO_CLASS = "test";

function testOf(element: Element, suites: readonly string[]): TestResult {
  const { classname: className = "", name = "", file } = element.attributes;
  const test = { ...file && { file }, name, outcome: outcomeOf(element) };
  const groupsBySuite = (className === "" || className === NO_CLASS) && suites.length > 0;
  return groupsBySuite
    ? { ...test, group: suites.join(" > "), className }
    : { ...test, group: className };
}

/** A failed attempt that passed on a retry counts too, as it does in some runners' totals. */
function showsFailure(element: Element): boolean {
  if (/failure$|error$|^rerun$/i.test(element.tag)) return true;
  return (element.tag === "testcase" && outcomeOf(element) === "failed") ||
    element.children.some(showsFailure);
}

/** The suite holds a failure of its own, or counts one that none of its tests shows. */
function failsAsAWhole(suite: Element): boolean {
  const { failures, errors } = suite.attributes;
  const countsOne = Number(failures) > 0 || Number(errors) > 0;
  return suite.children.some(isFailure) || (countsOne && !showsFailure(suite));
}

function testsOf(suite: Element, outer: readonly string[]): TestResult[] {
  const { name, file } = suite.attributes;
  const suites = suite.tag === "testsuite" && name ? [...outer, name] : outer;
  const tests = suite.children.flatMap((child) => {
    if (child.tag === "testcase") return [testOf(child, suites)];
    return isSuite(child) ? testsOf(child, suites) : [];
  });
  if (!failsAsAWhole(suite)) return tests;
  const whole = { ...file && { file }, group: suites.join(" > "), name: "the suite as a whole" };
  return [...tests.map(failIfPassed), { ...whole, outcome: "failed" }];
}

/**
 * A failed hook, `describe` block or file is listed as one more test. Finds the tests inside it.
 */
function scopeOf({ file, group, name }: TestResult): (test: TestResult) => boolean {
  // Mocha, whose group is the titles of the blocks with a space between them.
  if (/^"(before|after) (all|each)" hook\b/.test(name)) {
    return (test) =>
      group === "" || (test.file === file && `${test.group} `.startsWith(`${group} `));
  }
  // Bun, whose group is the titles of the blocks, the innermost first.
  if (name === "(unnamed)") {
    return (test) =>
      test.file === file && (group === file || ` > ${test.group}`.endsWith(` > ${group}`));
  }
  if (name && name === (file ?? group)) return (test) => (test.file ?? test.group) === name;
  // Vitest, whose group is the file, and whose names start with the titles of the blocks.
  return (test) =>
    test.group === group && test.file === file && ` > ${test.name}`.includes(` > ${name} > `);
}

function spreadFailures(tests: readonly TestResult[]): TestResult[] {
  const scopes = tests.filter(({ outcome }) => outcome === "failed").map(scopeOf);
  return tests.map((test) => scopes.some((has) => has(test)) ? failIfPassed(test) : test);
}

/** Null for a file that was cut short or is not JUnit XML. */
export async function parseJunit(text: string): Promise<TestResult[] | null> {
  const { XMLParser, XMLValidator } = await import("fast-xml-parser");
  if (XMLValidator.validate(text.trim()) !== true) return null;
  const options = {
    ignoreAttributes: false,
    attributeNamePrefix: "",
    preserveOrder: true,
    processEntities: false,
  };
  const children = elementsOf(new XMLParser(options).parse(text));
  if (!children.some((root) => isSuite(root) || root.tag === "testcase")) return null;
  return spreadFailures(testsOf({ tag: "testsuites", attributes: {}, children }, []));
}

/** Some runners list each attempt at a test. This drops the failures that passed on a retry. */
export function withoutRetried(tests: readonly TestResult[]): TestResult[] {
  const last = new Map(tests.map((test) => [testId(test), test.outcome]));
  return tests.filter((test) => test.outcome !== "failed" || last.get(testId(test)) !== "passed");
}
