import type { Install } from "../agent.ts";
import { askCli } from "../locate.ts";

/** The CLI only warns of an unknown effort, and would run the whole campaign at its default. */
export async function effortsInPlaceOf(
  effort: string,
  { executable }: Install,
): Promise<string[] | null> {
  const { output } = await askCli([executable, "--effort", effort, "--version"]);
  return /Unknown --effort value.*Valid values: ([\w, ]+)/.exec(output)?.[1].split(", ") ?? null;
}
