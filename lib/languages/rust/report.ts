// Stable Rust has no report but the text that `cargo test` prints.
import { failIfPassed, type TestResult } from "../results/test_identity.ts";

const PROGRAM_START = /^(?= +(?:Running .*\)|Doc-tests \S+)$)/m;
/** Unit tests go by their crate, which starts the program's name. Others go by their file. */
const PROGRAM = /^ +Running (?:unittests .* \(.*\/(\w+)-\w+\)|(.+) \(.*\))$/m;
const TEST = /^test (\S+)(?: - should panic)? \.\.\. (ok$|FAILED$|ignored\b)?/gm;
const SUMMARY = /^test result: (ok|FAILED)\. /m;

/** The names in the list of failures that comes just before the summary. */
function listedFailures(text: string): string[] {
  const list = /^failures:\n((?: {4}\S+\n)+)\ntest result: /m.exec(text)?.[1];
  return list?.trim().split(/\s+/) ?? [];
}

function testsOfProgram(text: string): TestResult[] {
  const [, crate, file] = PROGRAM.exec(text) ?? [];
  const group = crate ?? file;
  // A program without Rust's harness lists no tests. Its exit code speaks for it.
  if (!group || !/^running \d+ tests?$/m.test(text)) return [];
  const summary = SUMMARY.exec(text)?.[1];
  const failures = listedFailures(text);
  // What failed tests printed follows, and may look like anything.
  const [progress] = text.split(/^failures:$/m);
  const tests = [...progress.matchAll(TEST)].map(([, name, word]): TestResult => {
    if (word === "ignored") return { group, name, outcome: "skipped" };
    // A child process may print between a test's name and its outcome.
    const passed = word ? word === "ok" : summary !== undefined;
    return { group, name, outcome: passed && !failures.includes(name) ? "passed" : "failed" };
  });
  const explainsItself = summary === "ok" || (summary && failures.length > 0);
  if (explainsItself) return tests;
  return [...tests.map(failIfPassed), { group, name: "the program as a whole", outcome: "failed" }];
}

/** Examples in comments are left out: they are named by their line. Null if no program ran. */
export function parseCargoOutput(text: string): TestResult[] | null {
  return PROGRAM.test(text) ? text.split(PROGRAM_START).flatMap(testsOfProgram) : null;
}
