import { parseLine } from "../../system/lines.ts";
import { failIfPassed, type Outcome, type TestResult } from "../results/test_identity.ts";

interface JestFile {
  name: string;
  status: string;
  assertionResults?: { fullName: string; status: string }[];
}

function testsOfJestFile({ name: group, status, assertionResults = [] }: JestFile): TestResult[] {
  const outcomeOf = (status: string): Outcome =>
    status === "passed" || status === "failed" ? status : "skipped";
  const tests = assertionResults.map((test) => ({
    group,
    name: test.fullName,
    outcome: outcomeOf(test.status),
  }));
  if (status !== "failed" || tests.some(({ outcome }) => outcome === "failed")) return tests;
  const name = tests.length === 0 ? "the file loads" : "the file as a whole";
  return [...tests.map(failIfPassed), { group, name, outcome: "failed" }];
}

/**
 * What `jest --json` writes, since Jest has neither JUnit nor TAP built in. Null for anything else.
 */
export function parseJest(text: string): TestResult[] | null {
  const files: JestFile[] | undefined = parseLine(text)?.testResults;
  return Array.isArray(files) ? files.flatMap(testsOfJestFile) : null;
}
