// What a model call did, by its tools alone. So it means the same under every pack, and under none.

import { isProse } from "../languages/file_kinds.ts";
import { type Call, callsIn, runsTests } from "../languages/test_command.ts";
import type { ToolEvent } from "../store/agent_event.ts";

/** A call with several tools gets the first of these that any of them has. */
const TOOL_ACTIVITIES = [
  "subagents",
  "editing code",
  "running tests",
  "writing notes",
  "other commands",
  "reading",
  "other tools",
] as const;

/** `overhead` is compaction, and calls that the stream does not show. */
export type Activity =
  | typeof TOOL_ACTIVITIES[number]
  | "talking with the PO"
  | "overhead"
  | "unknown";

/** Some agents read and write files only through the shell. */
const READS =
  /^(cat|head|tail|nl|ls|find|tree|grep|rg|wc|pwd|cd|sort|echo|sed -n|git (log|diff|show|status|grep|blame|ls-files))( |$)/;
const PRINTS = /^(cat|echo|printf)( |$)/;
const TEE = /^tee (?:-a )?(\S+)/;

function editActivity(path: string): Activity {
  return isProse(path) ? "writing notes" : "editing code";
}

function callActivity({ line, writes }: Call): Activity {
  const written = PRINTS.test(line)
    ? writes.find((path) => path !== "/dev/null")
    : TEE.exec(line)?.[1];
  if (written) return editActivity(written);
  return READS.test(line) ? "reading" : "other commands";
}

function shellActivities(script: string, testCommand: string | undefined): Activity[] {
  const calls = callsIn(script);
  const activities = calls.map(callActivity);
  return runsTests(calls, testCommand) ? [...activities, "running tests"] : activities;
}

function toolActivities({ kind, target }: ToolEvent, testCommand: string | undefined): Activity[] {
  if (kind === "subagent") return ["subagents"];
  if (kind === "edit") return [editActivity(target)];
  if (kind === "shell") return shellActivities(target, testCommand);
  return kind === "other" ? ["other tools"] : ["reading"];
}

/** A call that asks for no tool ends the turn, with a message to the PO. */
export function activityOf(tools: readonly ToolEvent[], testCommand: string | undefined): Activity {
  if (tools.length === 0) return "talking with the PO";
  const activities = tools.flatMap((tool) => toolActivities(tool, testCommand));
  return TOOL_ACTIVITIES.find((activity) => activities.includes(activity)) ?? "other commands";
}
