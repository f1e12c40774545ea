import { parseLine } from "../../system/lines.ts";
import { failIfPassed, type Outcome, type TestResult } from "../results/test_identity.ts";

/** A line of `go test -json`. */
interface GoEvent {
  Action?: string;
  Package?: string;
  Test?: string;
  Output?: string;
}

/** A test that starts and never ends took the program down. */
const OUTCOMES: Record<string, Outcome> = {
  run: "failed",
  pass: "passed",
  fail: "failed",
  skip: "skipped",
};

function testsOfPackage(group: string, events: readonly GoEvent[]): TestResult[] {
  const outcomes = new Map<string, Outcome>();
  let whole: Outcome = "failed";
  for (const { Action: action = "", Test: name } of events) {
    const outcome = OUTCOMES[action];
    if (outcome && name) outcomes.set(name, outcome);
    else if (outcome) whole = outcome;
  }
  const tests = [...outcomes].map(([name, outcome]) => ({ group, name, outcome }));
  if (whole !== "failed" || tests.some(({ outcome }) => outcome === "failed")) return tests;
  return [...tests.map(failIfPassed), { group, name: "the package as a whole", outcome: "failed" }];
}

/** A test and each of its subtests are all listed. Null if no package reported. */
export function parseGoEvents(text: string): TestResult[] | null {
  const byPackage = new Map<string, GoEvent[]>();
  for (const line of text.split("\n")) {
    const event: GoEvent | undefined = parseLine(line);
    if (!event?.Package) continue;
    if (!byPackage.has(event.Package)) byPackage.set(event.Package, []);
    byPackage.get(event.Package)!.push(event);
  }
  if (byPackage.size === 0) return null;
  return [...byPackage.keys()].sort().flatMap((name) => testsOfPackage(name, byPackage.get(name)!));
}

/** What `go test` would have printed without `-json`, less the lines of the tests that passed. */
export function plainGoOutput(output: string): string {
  return output.split("\n")
    .map((line) => {
      const event: GoEvent | undefined = parseLine(line);
      return event?.Action ? event.Output ?? "" : `${line}\n`;
    })
    .filter((line) => !/^\s*(=== [A-Z]+ |--- PASS: )/.test(line))
    .join("");
}
