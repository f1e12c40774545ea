import { dirname } from "@std/path";
import type { ReportFormat } from "../language.ts";
import { LANGUAGES } from "../registry.ts";
import { parseJunit, withoutRetried } from "./junit.ts";
import { tapDocuments } from "./tap_documents.ts";
import { failIfPassed, type Outcome, type TestResult } from "./test_identity.ts";

function outcomeOfPoint(point: { ok: boolean; skip: unknown; todo: unknown }): Outcome {
  if (point.skip || point.todo) return "skipped";
  return point.ok ? "passed" : "failed";
}

/** Null for text that holds no test. */
export async function parseTap(text: string): Promise<TestResult[] | null> {
  const { Parser } = await import("tap-parser");
  const tests: TestResult[] = [];
  const breaks = new Set<string>();
  const events = tapDocuments(text).flatMap((document) => Parser.parse(document, { flat: true }));
  for (const [type, event] of events) {
    if (type === "complete" && event.bailout) breaks.add("the runner does not bail out");
    if (type === "complete" && event.count < event.plan.end) breaks.add("every planned test runs");
    if (type !== "assert") continue;
    // Tests without a name would all be one.
    const name = event.name || `test ${tests.length + 1}`;
    const outcome = outcomeOfPoint(event);
    // A parent follows its subtests, and is listed only if the failure is its own.
    const firstSubtest = tests.findLastIndex((test) => !test.name.startsWith(`${name} > `)) + 1;
    if (outcome === "failed") tests.push(...tests.splice(firstSubtest).map(failIfPassed));
    tests.push({ group: "", name, outcome });
  }
  if (tests.length === 0) return null;
  return [
    ...tests,
    ...[...breaks].map((name): TestResult => ({ group: "", name, outcome: "failed" })),
  ];
}

/** Runners name files by full paths, which differ from copy to copy. Hidden files are in given/. */
function withLocalPaths(test: TestResult, work: string): TestResult {
  const given = `${dirname(work)}/given/`;
  const local = (text: string): string => text.replaceAll(`${work}/`, "").replaceAll(given, "");
  return {
    ...test,
    ...test.file && { file: local(test.file) },
    ...test.className && { className: local(test.className) },
    group: local(test.group),
    name: local(test.name),
  };
}

export interface RunnerOutput {
  /** What it wrote to `$REPORT`. */
  report: string | null;
  stdout: string;
  code?: number;
  /** The copy that it ran in. */
  work: string;
}

export const REPORT_FORMATS: Readonly<Record<string, ReportFormat>> = Object.assign(
  { junit: { parse: parseJunit }, tap: { parse: parseTap, isPrinted: true } },
  ...LANGUAGES.map(({ reportFormats }) => reportFormats),
  { exit: { parse: () => null } },
);

/** A check's tests; null if it reported none. */
export async function readResults(
  format: string,
  { report, stdout, code, work }: RunnerOutput,
): Promise<TestResult[] | null> {
  const { parse, isPrinted } = REPORT_FORMATS[format];
  const listed = await parse(report ?? (isPrinted ? stdout : ""));
  if (!listed) return null;
  const tests = format === "junit" && code === 0 ? withoutRetried(listed) : listed;
  return tests.map((test) => withLocalPaths(test, work));
}
