// Reads a package's test script, to call its runner directly. The script itself would bring its
// linter along, and cannot take a reporter.
import { andSteps, simpleCommands } from "../../system/shell_syntax.ts";
import { type Runner, withReporter } from "../runner.ts";
import type { TestRun } from "../toolchain.ts";
import type { Manifest } from "./manifest.ts";

const SCRIPT_CALL = /^(?:npm run|bun run|deno task|node --run|(?:pnpm|yarn)(?: run)?) ([\w:-]+)$/;
/** Scripts may call each other in a circle. */
const MAX_DEPTH = 5;

/** Steps that only judge the code. Any other step may make something that the tests need. */
const JUDGING_PROGRAM =
  /^(npx |bunx )?(deno (lint|fmt|check)|\w*lint|prettier|biome|dprint|standard|xo|jshint|tsd|flow|knip|attw)\b|--noEmit|--typecheck\.only/;
const JUDGING_SCRIPT = /lint|format|prettier|style|check|audit|^(test:)?types$/;

const BUILD_STEP =
  /^((npm|pnpm|yarn|bun run|deno task) .*\b(build|compile|prepare|postinstall)\b|turbo run |tsc\b)/;

export function isBuild(step: string): boolean {
  return BUILD_STEP.test(step);
}

/** The last step of a line is the runner's call, and always stays. */
export function withoutBuild(command: string): string {
  const steps = simpleCommands(command);
  const builds = steps.filter(({ text, then }, index) =>
    isBuild(text) && (then === "&&" || then === "||" && steps[index + 1]?.text === "exit")
  );
  return builds.reduceRight(
    (rest, { start, end }) => `${rest.slice(0, start)}true${rest.slice(end)}`,
    command,
  );
}

/** The commands of a script, with the scripts that it calls written out, except for builds. */
export function stepsOf({ scripts = {} }: Manifest, name = "test", depth = 0): string[] {
  const steps = [scripts[`pre${name}`], scripts[name]]
    .flatMap((script) => script === undefined ? [] : andSteps(script));
  return steps.flatMap((step) => {
    const called = SCRIPT_CALL.exec(step)?.[1];
    if (!called || !scripts[called]) return JUDGING_PROGRAM.test(step) ? [] : [step];
    if (/^(build|compile)/.test(called) || depth === MAX_DEPTH) return [step];
    const inner = stepsOf({ scripts }, called, depth + 1);
    // A script called `check` may well run the tests.
    return JUDGING_SCRIPT.test(called) ? inner.filter(mayRunTests) : inner;
  });
}

function mayRunTests(step: string): boolean {
  return /\b(vitest|jest|_?mocha|ava|tape|test)\b/.test(step);
}

/** A step without its launcher and its coverage tool, and with `bin` before its runner's name. */
function directCall(step: string, bin: string): string {
  return step
    .replace(/^(cross-env|npx|bunx|bun x) (--bun )?|^bun (--bun )?(run )?(?=vitest|jest)/, "")
    .replace(/\b(nyc|c8)( --?\S+)* /, "")
    .replace(/^((?:\w+=\S+ +)*)(?=(vitest|jest|_?mocha|ava|tape)\b)/, `$1${bin}`);
}

export interface ScriptRun extends TestRun {
  /** The steps that build or generate before the runner is called. */
  first: string[];
}

/** The first of `steps` that calls a known runner. `bin` is where that is, unless it is on PATH. */
export function runnerAmong(
  steps: readonly string[],
  { runners, bin = "" }: { runners: readonly Runner[]; bin?: string },
): ScriptRun | undefined {
  for (const [index, step] of steps.entries()) {
    const run = withReporter(directCall(step, bin), runners);
    if (run) return { ...run, first: steps.slice(0, index) };
  }
  return undefined;
}

export const PACKAGE_PROGRAMS = 'export PATH="$PWD/node_modules/.bin:$PATH"';

/** The steps as they work outside a script, where the package's programs are not on PATH. */
export function outsideScript(steps: readonly string[]): string[] {
  const findOwnPrograms = steps.every((step) => /^(npm|pnpm|yarn|bun run) /.test(step));
  return findOwnPrograms ? [...steps] : [PACKAGE_PROGRAMS, ...steps];
}
