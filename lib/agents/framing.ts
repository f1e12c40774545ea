import type {
  CallEvent,
  EndEvent,
  Ending,
  InitEvent,
  Thread,
  ToolEvent,
} from "../store/agent_event.ts";
import { parseLine } from "../system/lines.ts";
import { tokens } from "../system/tokens.ts";
import type { Failure } from "./failure.ts";

/** The part of a hook's output that is meant for the model. */
export function injectedText(output: string): string {
  const parsed = parseLine(output);
  if (parsed === undefined) return output.trim();
  return String(parsed?.hookSpecificOutput?.additionalContext ?? "").trim();
}

/** Lines of our own around the stream of a CLI that names neither its model nor its ending. */
export const OPENING = "flowbench.start";
export const CLOSING = "flowbench.exit";

export interface Closing {
  code: number;
  /** We signalled it, so its exit code says nothing of its work. */
  stopped: boolean;
}

export function endEvent(ending: Ending, text: string, more: Partial<EndEvent> = {}): EndEvent {
  return { type: "end", ending, text, denials: [], ...more };
}

export function failedEnd(failure: Failure, denials: EndEvent["denials"] = []): EndEvent {
  return { type: "end", ...failure, denials: [...denials] };
}

/** A call whose counts have not come. If they never do, the turn's cost is a lower bound. */
export function openCall(id: string, call: { thread: Thread; model: string }): CallEvent {
  return { type: "call", id, ...call, tokens: tokens(), final: false };
}

/** For a CLI that lists nothing as it starts, or no more than `listed`. */
export function initEvent(session: string, listed: Partial<InitEvent> = {}): InitEvent {
  return { type: "init", session, skills: null, commands: null, plugins: null, ...listed };
}

/** A CLI's tools by name, each with its kind and the key of its input that holds its target. */
export type ToolKinds = Record<string, [kind: ToolEvent["kind"], key: string]>;

export function classifyTool(
  kinds: ToolKinds,
  { name, input }: { name: string; input: unknown },
): Pick<ToolEvent, "kind" | "target"> {
  const [kind, key] = Object.hasOwn(kinds, name) ? kinds[name] : ["other" as const, ""];
  return { kind, target: String(Object(input)[key] ?? "") };
}
