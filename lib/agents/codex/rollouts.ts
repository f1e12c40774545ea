// deno-lint-ignore-file no-explicit-any
import { join } from "@std/path";
import { unlessDenied, walk } from "../../system/files.ts";
import { createTail, parseLine } from "../../system/lines.ts";
import { resetOfWindows } from "./ending.ts";

/** A line of a thread's log, as it joins the stream. */
export interface RolloutLine {
  type: "rollout";
  timestamp: string;
  thread: string;
  main: boolean;
  kind: string;
  payload: any;
}

/** The rest is the CLI's own prompts and settings, again and again. */
function isEvidence({ type, payload }: any): boolean {
  if (type === "response_item") {
    return payload.type !== "additional_tools" && payload.role !== "developer";
  }
  if (payload.type === "token_count") return resetOfWindows(payload) !== undefined;
  if (type === "event_msg") return payload.type !== "thread_settings_applied";
  return ["token_usage_record", "compacted", "refusal"].includes(type);
}

/**
 * Follows the logs of all threads from now on.
 * Only they have each call's tokens, and what subagents do.
 * The guard's refusals lie beside them, in `<log>.refusals`.
 */
export function followRollouts(codexHome: string): () => string[] {
  const sessions = join(codexHome, "sessions");
  const tail = createTail();
  const threads = new Map<string, { thread: string; main: boolean; from: number }>();
  const newLines = (path: string): RolloutLine[] => {
    const lines = tail(join(sessions, path)).map(parseLine).filter((line) => line?.payload);
    const log = path.replace(/\.refusals$/, "");
    if (!threads.has(log) && lines[0]?.type === "session_meta") {
      const { id, source, subagent_history_start_ordinal: from = 0 } = lines[0].payload;
      threads.set(log, { thread: id, main: !source?.subagent, from });
    }
    const { thread, main, from } = threads.get(log) ?? { thread: log, main: false, from: 0 };
    // A subagent's log starts with a replay of its parent's.
    const isOwn = (line: any): boolean =>
      !(line.ordinal < from) && (line.payload.thread_id ?? thread) === thread;
    return lines.filter((line) => isOwn(line) && isEvidence(line)).map(
      ({ timestamp, type: kind, payload }) => (
        {
          type: "rollout",
          timestamp,
          thread,
          main,
          kind,
          payload: kind === "compacted" ? {} : payload,
        }
      ),
    );
  };
  // What a container's root keeps private is read by a later call.
  const read = (): string[] =>
    unlessDenied(() => walk(sessions)).filter((path) => /\.jsonl(\.refusals)?$/.test(path))
      .flatMap((path) => unlessDenied(() => newLines(path)))
      .sort((a, b) => Date.parse(a.timestamp) - Date.parse(b.timestamp)).map((line) =>
        JSON.stringify(line)
      );
  read();
  return read;
}
