import type { CheckSpec } from "../bench/task_schema.ts";
import { parseLine } from "../system/lines.ts";
import { tapDocuments } from "./tap_documents.ts";
import { testId, type TestResult } from "./test_identity.ts";

export { passChecker, testId, type TestResult } from "./test_identity.ts";

interface XmlNode {
  [tag: string]: XmlNode[] | Record<string, string>;
}

function casesIn(nodes: readonly XmlNode[]): TestResult[] {
  return nodes.flatMap((node) => {
    if (!node.testcase) return casesIn([node.testsuites ?? [], node.testsuite ?? []].flat() as XmlNode[]);
    const { classname = "", name = "" } = (node[":@"] ?? {}) as Record<string, string>;
    const has = (tag: string): boolean => (node.testcase as XmlNode[]).some((child) => tag in child);
    return [{
      group: classname,
      name,
      outcome: has("failure") || has("error") ? "failed" : has("skipped") ? "skipped" : "passed",
    }];
  });
}

/** Null for a file that was cut short or is not XML. */
export async function parseJunit(text: string): Promise<TestResult[] | null> {
  const { XMLParser, XMLValidator } = await import("fast-xml-parser");
  if (XMLValidator.validate(text.trim()) !== true) return null;
  // Entities are decoded here, since the parser refuses a document with very many of them.
  const options = { ignoreAttributes: false, attributeNamePrefix: "", preserveOrder: true, processEntities: false };
  const named: Record<string, string> = { lt: "<", gt: ">", quot: '"', apos: "'", amp: "&" };
  const decode = (value: string): string =>
    value.replace(
      /&(?:(\w+)|#(x?[0-9a-f]{1,5}));/gi,
      (entity, name, code) => name ? named[name] ?? entity : String.fromCodePoint(Number(`0${code}`) || 32),
    );
  return casesIn(new XMLParser(options).parse(text)).map((test) => ({
    ...test,
    group: decode(test.group),
    name: decode(test.name),
  }));
}

/** Null for text that holds no test. */
export async function parseTap(text: string): Promise<TestResult[] | null> {
  const { Parser } = await import("tap-parser");
  const points = tapDocuments(text).flatMap((document) => Parser.parse(document, { flat: true })).filter(([type]) =>
    type === "assert"
  );
  const results = points.map(([, point], index): TestResult => ({
    group: "",
    // Tests without a name would all be one.
    name: point.name || `test ${index + 1}`,
    outcome: point.skip || point.todo ? "skipped" : point.ok ? "passed" : "failed",
  }));
  return results.length > 0 ? results : null;
}

interface JestFile {
  name: string;
  status: string;
  assertionResults?: { fullName: string; status: string }[];
}

/** What `jest --json` writes, since Jest has neither JUnit nor TAP built in. Null for anything else. */
export function parseJest(text: string): TestResult[] | null {
  const files: JestFile[] | undefined = parseLine(text)?.testResults;
  if (!Array.isArray(files)) return null;
  const outcomeOf = (status: string): TestResult["outcome"] =>
    status === "passed" || status === "failed" ? status : "skipped";
  return files.flatMap(({ name: group, status, assertionResults: tests = [] }) =>
    (tests.length === 0 && status === "failed" ? [{ fullName: "the file loads", status }] : tests)
      .map((test) => ({ group, name: test.fullName, outcome: outcomeOf(test.status) }))
  );
}

/** A check's tests; null if it reported none. Runners name files by whole paths, which differ from copy to copy. */
export async function readResults(
  format: CheckSpec["format"],
  { report, stdout, work }: { report: string | null; stdout: string; work: string },
): Promise<TestResult[] | null> {
  const parse = { junit: parseJunit, tap: parseTap, jest: parseJest, exit: () => null }[format];
  const tests = await parse(report ?? (format === "tap" ? stdout : ""));
  const local = (text: string): string => text.replaceAll(`${work}/`, "");
  return tests?.map((test) => ({ ...test, group: local(test.group), name: local(test.name) })) ?? null;
}

/** Each test's id with its place among its namesakes, as in `works #2`. */
export function numberedIds(results: readonly TestResult[]): string[] {
  const seen = new Map<string, number>();
  return results.map(testId).map((id) => `${id} #${seen.set(id, (seen.get(id) ?? 0) + 1).get(id)}`);
}
