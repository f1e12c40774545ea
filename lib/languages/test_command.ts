// What a worker's shell line calls, and whether that runs tests.

import { simpleCommands } from "../system/shell_syntax.ts";
import { allRunners, LANGUAGES } from "./registry.ts";
import { testVerbOf } from "./runner.ts";

function anyOf(patterns: readonly RegExp[]): string {
  return `(?:${patterns.map(({ source }) => source).join("|")})`;
}

const LAUNCHERS = anyOf([
  /\w+=\S*|time|exec|nohup|env( -u \S+| -i)*|bundle exec( --)?/,
  /timeout( (-[ks]|--kill-after|--signal) \S+| -\S+)* \S+/,
  ...LANGUAGES.flatMap(({ launchers = [] }) => launchers),
]);
const BEFORE_PROGRAM = RegExp(String.raw`^(?:${LAUNCHERS} )*(?:\S*/)?`);

const TEST_CALLS = anyOf([
  testVerbOf("dotnet", "make", "just", "task", "rake", "composer", "mix", "mvnw?", "gradlew?"),
  /rspec|phpunit/,
  ...LANGUAGES.flatMap(({ testCalls = [] }) => testCalls),
]);
const TEST_CALL = RegExp(`^${TEST_CALLS}(?: |$)`);

export interface Call {
  /** From the program's name on. A word with a space in it is only "…". */
  line: string;
  /** The files that it sends output to. */
  writes: string[];
}

export function callsIn(script: string): Call[] {
  return simpleCommands(script).flatMap(({ words, writes }) => {
    const [program, flag, inner] = words;
    // Some CLIs report a command inside the shell that ran it.
    if (inner && /(^|\/)(ba|z)?sh$/.test(program) && /^-l?c$/.test(flag)) return callsIn(inner);
    const line = words.map((word) => /\s/.test(word) ? "…" : word).join(" ");
    return [{ line: line.replace(BEFORE_PROGRAM, ""), writes }];
  });
}

/** Whether a shell line runs tests: by the task's own command, or by a well-known runner. */
export function runsTests(calls: readonly Call[], taskCommand: string | undefined): boolean {
  const own = callsIn(taskCommand ?? "").at(-1)?.line;
  const isOwn = (line: string): boolean => !!own && `${line} `.startsWith(`${own} `);
  return calls.some(({ line }) =>
    !/ --(version|help)\b/.test(line) && (isOwn(line) || TEST_CALL.test(line))
  );
}

/** Whether a check calls a runner that is known to end by itself. */
export function callsRunner(command: string): boolean {
  return callsIn(command).some(({ line }) => allRunners().some(({ start }) => start.test(line)));
}
