import process from "node:process";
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

/** Runs a tool that we trust, such as npm or tar. Never the agent or worker code: this passes our environment on. */
export async function runTool(
  argv: readonly string[],
  options: ToolOptions = {},
): Promise<ToolResult> {
  requireTool(argv[0]);
  // zx hangs on a missing folder.
  if (options.cwd && !isFolder(options.cwd)) {
    throw new Error(`${argv[0]}: the folder ${options.cwd} is gone`);
  }
  // zx trips a deprecation warning in the Node layer.
  Object.assign(process, { noDeprecation: true });
  const { $ } = await import("zx");
  const output = await $({
    cwd: options.cwd ?? Deno.cwd(),
    env: { ...Deno.env.toObject(), ...options.env },
    ...(options.input ? { input: options.input } : { stdio: ["ignore", "pipe", "pipe"] }),
    prefix: "exec ",
    quiet: true,
    nothrow: true,
  })`${argv}`;
  return { code: output.exitCode ?? 1, stdout: output.stdout, stderr: output.stderr };
}

/** The end of a tool's output, which is where it says what went wrong. */
export function lastLines(text: string, count = 8): string {
  return text.trim().split("\n").slice(-count).join("\n").slice(-2000);
}
