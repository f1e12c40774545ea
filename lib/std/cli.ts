// Stands in for jsr:@std/cli, which not every build machine can reach. See `deno task use-jsr`.
import minimist from "minimist";

export interface ParseOptions {
  string?: readonly string[];
  boolean?: readonly string[];
  /** These may be given as `--no-NAME`. minimist lets any be. */
  negatable?: readonly string[];
  default?: Record<string, unknown>;
  alias?: Record<string, string>;
  unknown?: (arg: string) => unknown;
}

export function parseArgs(
  args: readonly string[],
  options: ParseOptions = {},
): { _: (string | number)[]; [flag: string]: unknown } {
  return minimist([...args], options);
}
