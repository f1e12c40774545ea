import type { TestRun } from "./toolchain.ts";

/** A test runner that can report each test. */
export interface Runner {
  /** Matches a command up to where the runner's own arguments start. */
  start: RegExp;
  /** A command that must run first, in the same shell. */
  before?: string;
  /** The flags that make it report, to `$REPORT` or to its output. */
  flags: string;
  format: TestRun["format"];
}

/**
 * Flags that would replace our reporter, stop early, never stop, or fail a run over its coverage.
 */
const CLASHING_FLAGS =
  / (--(test-)?reporter(-destination|-options?)?[ =]\S+|-R \S+|--(bail|watch|watchAll|coverage|run|ci|no-fail-fast)(=\S+)?|-[bx])(?= |$)/g;

/** What may stand before a runner: variables, then a launcher. */
const PREFIX = /^(\w+=\S+ +)*((npx|pnpm exec|yarn) )?/;

/**
 * The command with the flags that make it report each test; null unless it is one call of a runner.
 */
export function withReporter(command: string, runners: readonly Runner[]): TestRun | null {
  if (/[;&|<>]|\$\{?REPORT/.test(command)) return null;
  const line = command.trim();
  const [prefix] = PREFIX.exec(line)!;
  const call = line.slice(prefix.length);
  const runner = runners.find(({ start }) => start.test(call));
  if (!runner) return null;
  const [start] = runner.start.exec(call)!;
  const reporting = `${start} ${runner.flags}`.trim();
  const ownArguments = call.slice(start.length).replace(CLASHING_FLAGS, "");
  const steps = [runner.before, `${prefix}${reporting}${ownArguments}`].filter(Boolean);
  return { command: steps.join(" && "), format: runner.format };
}
