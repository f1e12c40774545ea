import { basename, dirname, join } from "@std/path";
import { exists, isFolder, walk } from "../../system/files.ts";
import type { ReportFormat } from "../language.ts";
import { PACKAGE_REPORT } from "../packages.ts";
import { LANGUAGES } from "../registry.ts";
import { parseJunit, withoutRetried } from "./junit.ts";
import { failIfPassed, type Outcome, type TestResult } from "./test_identity.ts";

const POINT = /^(?:not )?ok\b *(\d+)?/;
const PLAN = /^1\.\.(\d+)/;

interface TapDocument {
  lines: string[];
  /** How many test points it has had, and the number of the last. */
  points: number;
  lastNumber: number;
  planned: number | null;
  ended: boolean;
}

function emptyDocument(): TapDocument {
  return { lines: [], points: 0, lastNumber: 0, planned: null, ended: false };
}

function startsAnother(line: string, current: TapDocument): boolean {
  if (current.ended && /^\S/.test(line)) return true;
  if (PLAN.test(line)) return current.planned !== null;
  if (line.startsWith("TAP version")) return current.lines.length > 0;
  return POINT.exec(line)?.[1] === "1" && current.lastNumber > 0;
}

function addLine(line: string, document: TapDocument): void {
  document.lines.push(line);
  const point = POINT.exec(line);
  if (point) {
    document.points += 1;
    document.lastNumber = Number(point[1] ?? 0);
  }
  const plan = PLAN.exec(line);
  if (plan) document.planned = Number(plan[1]);
  const planCameLast = plan !== null && document.points > 0;
  if (planCameLast || document.points === document.planned) document.ended = true;
}

/**
 * Splits TAP output into documents. A runner that starts one process a file prints one document
 * for each, and a parser would stop at the end of the first.
 */
function tapDocuments(text: string): string[] {
  const documents = [emptyDocument()];
  for (const line of text.split(/\r?\n/)) {
    const current = documents.at(-1)!;
    // `prove` sums each file up with a bare "ok".
    if (current.ended && line === "ok") continue;
    if (startsAnother(line, current)) documents.push(emptyDocument());
    addLine(line, documents.at(-1)!);
  }
  return documents.map(({ lines }) => `${lines.join("\n")}\n`);
}

/** Names a test's file from the top of the repo, so that two packages have no namesakes. */
function inPackage(test: TestResult, folder: string, work: string): TestResult {
  const { file, group } = test;
  if (folder === "." || (file ?? group).startsWith(`${folder}/`)) return test;
  if (file) return { ...test, file: join(folder, file) };
  const groupIsFile = /\.\w+$/.test(group) && exists(join(work, folder, group));
  return groupIsFile ? { ...test, group: join(folder, group) } : { ...test, file: folder };
}

/** The tests of a check that made `$REPORT` a folder, with several reports; else null. */
export async function readPackageResults(
  format: string,
  { folder, work }: { folder: string; work: string },
): Promise<TestResult[] | null> {
  if (!isFolder(folder) || Deno.lstatSync(folder).isSymlink) return null;
  const reports = walk(folder)
    .filter((path) =>
      (basename(path) === PACKAGE_REPORT || path.endsWith(".xml")) &&
      Deno.lstatSync(join(folder, path)).isFile
    );
  const packages = [];
  for (const path of reports.sort()) {
    const report = Deno.readTextFileSync(join(folder, path));
    const tests = await readResults(format, { report, stdout: "", work });
    if (tests) packages.push(tests.map((test) => inPackage(test, dirname(path), work)));
  }
  return packages.length > 0 ? packages.flat() : null;
}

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
