import type { Drafting } from "../../lib/authoring/draft/draft_tasks.ts";
import { dollars } from "../../lib/system/text.ts";
import type { Args, Flag } from "../../lib/ui/command.ts";
import { EXECUTABLE_FLAGS, RUN_FLAGS } from "../../lib/ui/run_flags.ts";

/** For a command that has the user's agent do some work of its own, outside any comparison. */
export const AGENT_FLAGS: Record<string, Flag> = {
  budget: { value: "USD", help: "the most that this command's use of a model may cost" },
  agent: { ...RUN_FLAGS.agent, help: "the agent to use; default: that of `bare`" },
  model: { value: "MODEL", help: "its model" },
  "no-meter": RUN_FLAGS["no-meter"],
  rehearse: RUN_FLAGS.rehearse,
  out: RUN_FLAGS.out,
  ...EXECUTABLE_FLAGS,
};

export function spendLine(usd: number | null, args: Args): string {
  return args.switches.rehearse
    ? "This was a rehearsal: nothing was spent, and the bench is as it was."
    : `Spent: ${dollars(usd)}.`;
}

export function draftingLine({ tasks, usd }: Drafting, args: Args): string {
  const drafted = tasks.filter((task) => task.drafted).length;
  return `Drafted ${drafted} of ${tasks.length}. ${spendLine(usd, args)}`;
}
