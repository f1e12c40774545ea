import { soleCommand } from "../system/shell_syntax.ts";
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
  / (--(test-)?reporter(-destination|-options?|-outfile)?[ =]\S+|-R \S+|--(bail|watch|watchAll|coverage|run|ci|(no-)?fail-fast|junit-path|doc|(no-)?check|frozen)(=\S+)?|-[bx])(?= |$)/g;

const LAUNCHER = /^((npx|pnpm exec|yarn) )?/;

/**
 * The command with the flags that make it report each test; null unless it is one call of a runner.
 */
export function withReporter(command: string, runners: readonly Runner[]): TestRun | null {
  const sole = soleCommand(command);
  if (!sole || /\$\{?REPORT/.test(command)) return null;
  const [launcher] = LAUNCHER.exec(sole.text)!;
  const prefix = [...sole.variables, launcher].join(" ");
  const call = sole.text.slice(launcher.length);
  const runner = runners.find(({ start }) => start.test(call));
  if (!runner) return null;
  const [start] = runner.start.exec(call)!;
  const reporting = `${start} ${runner.flags}`.trim();
  const ownArguments = call.slice(start.length).replace(CLASHING_FLAGS, "");
  const steps = [runner.before, `${prefix}${reporting}${ownArguments}`].filter(Boolean);
  return { command: steps.join(" && "), format: runner.format };
}

/** Matches options. Only those in `valued` take the next word, so `npm -s install` has a verb. */
export function anyOptions(valued: string): string {
  return String.raw`(?:(?:${valued}) \S+ |(?!(?:${valued}) )-\S+ )*`;
}

export const TOOL_OPTIONS = anyOptions(
  "--(?:prefix|dir|cwd|filter|workspace|loglevel|config)|-[CFf]",
);

/** Matches a build tool's call of its `test` verb or script, such as `make -C api test`. */
export function testVerbOf(...tools: string[]): RegExp {
  const script = `(?:(?:run|run-script|task) ${TOOL_OPTIONS})?`;
  return RegExp(
    String.raw`(?:${tools.join("|")}) ${TOOL_OPTIONS}(?:-w \S+ )?${script}test(?::\S*)?`,
  );
}
