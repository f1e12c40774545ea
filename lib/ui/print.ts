import { announce } from "../system/progress.ts";
import { writeStdout } from "../system/stdout.ts";
import { plain } from "../system/text.ts";
import type { Args } from "./command.ts";

/** Progress and warnings go to stderr, which leaves stdout to the result. */
export const note = announce;

export function print(text: string): void {
  writeStdout(plain(text));
}

/** The command's result: as JSON under `--json`, else as text. */
export function printResult(args: Args, value: object, text: string): void {
  if (args.switches.json) writeStdout(JSON.stringify({ format: 1, ...value }, null, 2));
  else print(text);
}
