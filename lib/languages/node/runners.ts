import { parseLine } from "../../system/lines.ts";
import { mapCalls } from "../packages.ts";
import { inWork } from "../project_folder.ts";
import { failIfPassed, type Outcome, type TestResult } from "../results/test_identity.ts";
import { anyOptions, type Runner, testVerbOf, TOOL_OPTIONS } from "../runner.ts";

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

/**
 * Matches a call by name, or as `node --flag node_modules/NAME/script.js`, which sets Node's flags.
 */
function callOf(name: string, verb = ""): RegExp {
  const throughNode = `node( -\\S+)* \\S*node_modules/(\\.bin/${name}|${name}/\\S+)`;
  return new RegExp(`^((\\S*/)?${name}|${throughNode})${verb}(?= |$)`);
}

export const RUNNERS: Runner[] = [
  {
    start: callOf("vitest", "( run)?"),
    flags: '--run --reporter=junit --outputFile="$REPORT"',
    format: "junit",
  },
  {
    start: callOf("jest"),
    flags: '--reporters=default --reporters="$NODE_PLAIN_ARGV" --coverage=false ' +
      '--ci --json --outputFile="$REPORT"',
    format: "jest",
  },
  {
    start: callOf("_?mocha"),
    flags: '--require "$NODE_PLAIN_ARGV" --reporter xunit --reporter-options output="$REPORT"',
    format: "junit",
  },
  {
    start: /^bun test(?= |$)/,
    flags: '--reporter=junit --reporter-outfile="$REPORT"',
    format: "junit",
  },
  // A type error in one file would keep every test from running. The typecheck finds it.
  { start: /^deno test(?= |$)/, flags: '--no-check --junit-path="$REPORT"', format: "junit" },
  { start: callOf("ava"), flags: "--tap", format: "tap" },
  { start: callOf("tape"), flags: "", format: "tap" },
  {
    start: /^node(?=.* --test( |$))/,
    flags: '--test-reporter="$NODE_REPORTER" --test-reporter-destination="$REPORT"',
    format: "junit",
  },
];

/** In a workspace, each package is given its own files, and one that has none is left out. */
export function selectFiles(command: string, paths: readonly string[]): string {
  return mapCalls(command, (call, folder) => {
    const own = paths.filter((path) => !folder || path.startsWith(`${folder}/`));
    return own.length > 0 ? [call, ...own.map(inWork)].join(" ") : null;
  }) ?? command;
}

export function selectTests(command: string, titles: readonly string[]): string | null {
  return mapCalls(command, (call) => withTitles(call, titles));
}

function withTitles(call: string, titles: readonly string[]): string | null {
  const pattern = `'${titles.map((title) => title.replace(/\W/g, ".")).join("|")}'`;
  if (/\b(vitest|jest|bun test)\b/.test(call)) return `${call} -t ${pattern}`;
  if (/(\b|_)mocha\b/.test(call)) return `${call} --grep ${pattern}`;
  const node = /\bnode(?= (.* )?--test\b)/;
  return node.test(call) ? call.replace(node, `node --test-name-pattern=${pattern}`) : null;
}

const NODE_OPTIONS = anyOptions(
  "-r|-C|--(?:import|require|(?:experimental-)?loader|conditions|env-file|disable-warning|" +
    "test-(?:reporter(?:-destination)?|(?:name|skip)-pattern|concurrency|timeout|shard))",
);
const TEST_FILE = String.raw`(?:\S*[-._](?:test|spec)|(?:\S*/)?test)\.[cm]?[jt]sx?`;
const NODE_TESTS = String.raw`--test|--run[ =]test(?::\S*)?|${TEST_FILE}`;

export const TEST_CALLS: RegExp[] = [
  testVerbOf("npm", "pnpm", "yarn", "bun", "deno"),
  RegExp(`p?npm ${TOOL_OPTIONS}(?:t|tst|it|install-test)`),
  /((pnpm|yarn) )?(vitest|jest|mocha)/,
  RegExp(`(?:node|tsx) (?!(?:-c|--check) )${NODE_OPTIONS}(?:${NODE_TESTS})`),
];
