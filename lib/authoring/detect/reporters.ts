import type { TestRun } from "./toolchain.ts";

interface Runner {
  /** Matches a command up to where the runner's own arguments start. */
  start: RegExp;
  flags: string;
  format: TestRun["format"];
}

/** By its name, or as `node --some-flag node_modules/NAME/its-script.js`, which gives Node flags of its own. */
function callOf(name: string, verb = ""): RegExp {
  const throughNode = `node( -\\S+)* \\S*node_modules/(\\.bin/${name}|${name}/\\S+)`;
  return new RegExp(`^((\\S*/)?${name}|${throughNode})${verb}(?= |$)`);
}

const RUNNERS: Runner[] = [
  {
    start: callOf("vitest", "( run)?"),
    flags: '--run --reporter=junit --outputFile="$REPORT"',
    format: "junit",
  },
  { start: callOf("jest"), flags: '--ci --json --outputFile="$REPORT"', format: "jest" },
  {
    start: callOf("_?mocha"),
    flags: '--reporter xunit --reporter-options output="$REPORT"',
    format: "junit",
  },
  { start: callOf("ava"), flags: "--tap", format: "tap" },
  { start: callOf("tape"), flags: "", format: "tap" },
  {
    start: /^node(?=.* --test( |$))/,
    flags: '--test-reporter="$NODE_REPORTER" --test-reporter-destination="$REPORT"',
    format: "junit",
  },
  {
    start: /^((\S*\/)?python[\d.]* -m |\S*\/)?pytest(?= |$)/,
    // A file that cannot be imported before the change must not keep the other files' tests from reporting.
    flags: '--continue-on-collection-errors --maxfail=0 --junitxml="$REPORT"',
    format: "junit",
  },
];

/** Flags that would replace our reporter, stop at the first failure, never stop, or fail a run over its coverage. */
const CLASHING =
  / (--(test-)?reporter(-destination|-options?)?[ =]\S+|-R \S+|--(bail|watch|watchAll|coverage|run|ci)(=\S+)?|-[bx])(?= |$)/g;

/** The command with the flags that make it report each test; null if it is not one call of a runner that we know. */
export function withReporter(command: string): TestRun | null {
  if (/[;&|<>]|\$\{?REPORT/.test(command)) return null;
  const [, variables, call] = /^((?:\w+=\S+ +)*)(.*)$/s.exec(command.trim()) as string[];
  const launcher = /^(npx|pnpm exec|yarn) /.exec(call)?.[0] ?? "";
  const own = call.slice(launcher.length);
  const runner = RUNNERS.find(({ start }) => start.test(own));
  if (!runner) return null;
  const [start] = runner.start.exec(own) as string[];
  const rest = own.slice(start.length).replace(CLASHING, "");
  return {
    command: `${variables}${launcher}${[start, runner.flags].join(" ").trim()}${rest}`,
    format: runner.format,
  };
}
