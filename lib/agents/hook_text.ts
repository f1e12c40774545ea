import { parseLine } from "../system/lines.ts";

/** The part of a hook's output that is meant for the model. */
export function injectedText(output: string): string {
  const parsed = parseLine(output);
  if (parsed === undefined) return output.trim();
  return String(parsed?.hookSpecificOutput?.additionalContext ?? "").trim();
}
