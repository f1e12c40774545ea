import { resolve } from "@std/path";
import { outPath } from "../store/out_folder.ts";
import { UsageError } from "../system/errors.ts";
import { MOST_AMOUNT, MOST_JOBS } from "../system/limits.ts";

export interface Flag {
  help: string;
  /** Its value's name in the help, such as `DIR`. A flag without one is a switch. */
  value?: string;
  /** The environment variable that stands in for it. */
  variable?: string;
}

/** A parsed command line. A flag that was not given, by its variable either, is absent. */
export interface Args {
  positionals: string[];
  values: Record<string, string | undefined>;
  switches: Record<string, boolean | undefined>;
}

/** What each file in scripts/ exports as `command`. */
export interface Command {
  /** The words after the command's name, such as `CONFIG [REP]`. */
  usage: string;
  /** Shown by `--help`, below the usage. */
  details: string;
  positionals: [least: number, most: number];
  flags: Record<string, Flag>;
  /** Resolves to the exit code. */
  run(args: Args): Promise<number>;
}

/** By name. A command is loaded on use, which keeps `--help` and `--version` quick. */
export type CommandTable = Record<string, {
  summary: string;
  load(): Promise<{ command: Command }>;
}>;

export const FLAGS = {
  bench: {
    value: "DIR",
    help: "the bench; default: this folder if it is one, else the built-in one",
  },
  out: { value: "DIR", help: "where runs/, work/ and results go; default: this folder" },
  rehearse: {
    help: "the real agent CLI with a scripted model, for $0; output goes to <out>/rehearsal/",
  },
  json: { help: "print the result as JSON" },
  task: {
    value: "NAME",
    variable: "TASK",
    help: "default: the bench's defaultTask, or its only task",
  },
  tag: {
    value: "TAG",
    variable: "RUN_TAG",
    help: "tagged runs are left out of `analyze` unless it is given the tag",
  },
} satisfies Record<string, Flag>;

export const SAVING_FLAG = {
  saving: { value: "PERCENT", help: "the smallest saving worth having; default: 20%" },
} satisfies Record<string, Flag>;

/** Where this command's runs are. A rehearsal's are kept apart. */
export function outFolder(args: Args): string {
  const out = resolve(args.values.out ?? ".");
  return args.switches.rehearse ? outPath(out, "rehearsal") : out;
}

interface NumberRule {
  whole?: boolean;
  most?: number;
}

/** A flag's value as a number above zero. */
export function numberFlag(
  args: Args,
  flag: string,
  { whole = false, most = whole ? Number.MAX_SAFE_INTEGER : MOST_AMOUNT }: NumberRule = {},
): number | undefined {
  const text = args.values[flag];
  if (text === undefined) return undefined;
  const value = /^\$?(\d+\.?\d*|\.\d+)$/.test(text.trim()) ? Number(text.replace("$", "")) : NaN;
  if (value > most) {
    throw new UsageError(`--${flag} is too large. Give at most ${most.toLocaleString("en")}.`);
  }
  if (value > 0 && (!whole || Number.isInteger(value))) return value;
  throw new UsageError(`--${flag} is "${text}". Give a ${whole ? "whole " : ""}number above 0.`);
}

/** `15%`, `15` and `0.15` are the same share. */
export function shareFlag(args: Args, flag: string, leastPercent = 1): number | undefined {
  const text = args.values[flag];
  if (text === undefined) return undefined;
  const [, digits, sign] = /^(\d+\.?\d*|\.\d+)\s*(%?)$/.exec(text.trim()) ?? [];
  const isPercent = sign === "%" || Number(digits) >= 1;
  const share = Number(isPercent ? `${digits}e-2` : digits);
  if (share >= leastPercent / 100 && share < 1) return share;
  throw new UsageError(`--${flag} is "${text}". Give ${leastPercent}% to 99%, such as 15%.`);
}

export function jobsFlag(args: Args): number | undefined {
  return numberFlag(args, "jobs", { whole: true, most: MOST_JOBS });
}

/** A flag that would be ignored is a mistake. One that a variable stands in for is not. */
export function refuseFlags(
  { values, switches }: Args,
  flags: Record<string, Flag>,
  owner: string,
): void {
  const stray = Object.keys(flags)
    .find((flag) => !flags[flag].variable && (values[flag] || switches[flag]));
  if (stray) throw new UsageError(`--${stray} is only for ${owner}. Leave it out.`);
}
