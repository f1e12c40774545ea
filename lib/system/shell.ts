import process from "node:process";
import { stripVTControlCharacters } from "node:util";
import type { Environment } from "./environment.ts";
import { BlockedError } from "./errors.ts";
import { isFolder } from "./files.ts";
import { which } from "./places.ts";

export interface ToolOptions {
  cwd?: string;
  /** Added to our own environment. */
  env?: Environment;
  input?: string;
}

export interface ToolResult {
  code: number;
  stdout: string;
  stderr: string;
}

export function requireTool(name: string): string {
  const path = which(name);
  if (path === null) {
    throw new BlockedError(`${name} is not on PATH. \`flowbench doctor\` says more.`);
  }
  return path;
}

/** A value in a command's template. A list becomes one argument for each item. */
type Argument = string | readonly string[];

type Template = (pieces: TemplateStringsArray, ...values: Argument[]) => Promise<ToolResult>;

function programOf(pieces: TemplateStringsArray, values: Argument[]): string {
  return pieces[0].split(" ")[0] || values.flat()[0];
}

/** zx's `$`, loaded on first use. A failed command is a result, not an error. */
function lenientShell({ cwd, env, input }: ToolOptions): Template {
  return async (pieces, ...values) => {
    const program = programOf(pieces, values);
    requireTool(program);
    // zx hangs on a missing folder.
    if (cwd && !isFolder(cwd)) throw new Error(`${program}: the folder ${cwd} is gone`);
    // zx trips a deprecation warning in the Node layer.
    Object.assign(process, { noDeprecation: true });
    const { $ } = await import("zx");
    const output = await $({
      cwd: cwd ?? Deno.cwd(),
      env: { ...Deno.env.toObject(), ...env },
      ...(input ? { input } : { stdio: ["ignore", "pipe", "pipe"] }),
      prefix: "exec ",
      quiet: true,
      nothrow: true,
    })(pieces, ...values);
    return { code: output.exitCode ?? 1, stdout: output.stdout, stderr: output.stderr };
  };
}

export interface ShellOptions extends ToolOptions {
  /** The error to throw when a command fails. By default it names the program. */
  failure?(stderr: string): Error;
}

/**
 * A `$` for a step made of trusted commands, such as npm or tar. It takes one command a template,
 * and throws if that fails. Never use it for an agent or worker code: it passes our environment on.
 */
export function trustedShell(options: ShellOptions = {}): Template {
  return async (pieces, ...values) => {
    const result = await lenientShell(options)(pieces, ...values);
    if (result.code === 0) return result;
    throw options.failure?.(result.stderr) ??
      new Error(`${programOf(pieces, values)} failed:\n${lastLines(result.stderr)}`);
  };
}

/** Runs one trusted command, for a caller that reads the exit code. */
export function runTool(argv: readonly string[], options: ToolOptions = {}): Promise<ToolResult> {
  return lenientShell(options)`${argv}`;
}

/** The end of a tool's output, which is where it says what went wrong. */
export function lastLines(text: string, count = 8): string {
  return text.trim().split("\n").slice(-count).join("\n").slice(-2000);
}

/** The level with which installers, compilers and test runners mark an error. */
const ERROR_MARK = /\b(error|fatal|fail|failed)\b|\bERR[_!]|\w(Error|Exception)\b|^\s*[●×✖]/i;

/** A tool's output from its first error on, since usage or a summary may follow. Else its end. */
export function firstError(output: string, count = 12): string {
  const lines = stripVTControlCharacters(output).split("\n")
    .filter((line) => !/^(npm error)?\s*$/.test(line));
  const first = lines.findIndex((line) => ERROR_MARK.test(line) && !/^\W*(npm )?warn/i.test(line));
  if (first < 0) return lastLines(lines.join("\n"), count);
  return lines.slice(first, first + count).join("\n").slice(0, 2000);
}
