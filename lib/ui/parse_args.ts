import { parseArgs } from "@std/cli";
import { UsageError } from "../system/errors.ts";
import { unknownName } from "../system/suggest.ts";
import { columns } from "../system/text.ts";
import type { Args, Command } from "./command.ts";

function synopsis(name: string, command: Command): string {
  return ["flowbench", name, command.usage, "[OPTIONS]"].filter(Boolean).join(" ");
}

export function helpFor(name: string, command: Command): string {
  const rows = Object.entries(command.flags).map(([flag, { value, help, variable }]) => [
    `  --${flag}${value ? ` ${value}` : ""}`,
    variable ? `${help} [${variable}]` : help,
  ]);
  const options = columns([...rows, ["  --help", "show this"]]);
  return `Usage: ${synopsis(name, command)}\n\n${command.details}\n\nOptions:\n${options}`;
}

/**
 * Checks a command line against its command. A flag that is not given is read from its variable.
 */
export function parseCommandLine(
  argv: readonly string[],
  { name, command }: { name: string; command: Command },
): Args {
  const flags = Object.entries(command.flags);
  const valued = flags.filter(([, flag]) => flag.value).map(([key]) => key);
  const switches = flags.filter(([, flag]) => !flag.value).map(([key]) => key);
  // The parser takes --no-x for x set to false.
  const negatable = switches.filter((key) => key.startsWith("no-")).map((key) => key.slice(3));
  const parsed = parseArgs(argv, {
    string: ["_", ...valued],
    boolean: [...switches, ...negatable],
    negatable,
    default: Object.fromEntries(negatable.map((key) => [key, true])),
    unknown(arg): boolean {
      if (!/^-./.test(arg)) return true;
      throw new UsageError(
        unknownName("option", arg.split("=")[0], flags.map(([key]) => `--${key}`)),
      );
    },
  });
  for (const key of negatable) parsed[`no-${key}`] ||= parsed[key] === false;
  const args: Args = { positionals: parsed._.map(String), values: {}, switches: {} };
  for (const [key, flag] of flags) {
    // Of a repeated flag, the last one counts.
    const typed = [parsed[key]].flat().at(-1);
    const fromVariable = (flag.variable && Deno.env.get(flag.variable)) || undefined;
    if (!flag.value) {
      if (typed === true || /^(1|true|yes)$/i.test(fromVariable ?? "")) args.switches[key] = true;
    } else if (typed === "" || typed === false) {
      throw new UsageError(`--${key} needs a value: --${key} ${flag.value}`);
    } else {
      args.values[key] = typed as string | undefined ?? fromVariable;
    }
  }
  const [least, most] = command.positionals;
  if (args.positionals.length >= least && args.positionals.length <= most) return args;
  const fault = args.positionals.length < least
    ? "an argument is missing"
    : `"${args.positionals[most]}" is one argument too many`;
  throw new UsageError(`${fault}. Usage: ${synopsis(name, command)}`);
}
