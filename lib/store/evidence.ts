import type { AgentEvent, TimedEvent } from "./agent_event.ts";
import type { MeteredCall } from "../sandbox/proxy/metered_call.ts";
import { fileLineBatches } from "../system/lines.ts";
import {
  meteredCallSchema,
  type PoRecord,
  poRecordSchema,
  type TurnExit,
  turnExitSchema,
  type TurnRequest,
  turnRequestSchema,
} from "./ledger.ts";
import { readStored, readStoredLines } from "./stored_json.ts";
import type { TurnFiles } from "./stored_milestone.ts";

export interface TurnEvidence {
  milestone: number;
  request: TurnRequest;
  /** The stream's events, then those of the side evidence. */
  events: TimedEvent[];
  unreadable: number;
  /** What the meter saw, if it was on. */
  calls?: MeteredCall[];
  exit: TurnExit | null;
  po: PoRecord | null;
}

/** Drops what the ledger has no use for, which is nearly all of a stream's size. */
export function slim(event: AgentEvent): AgentEvent {
  if (event.type === "tool") return { ...event, input: null, target: event.target.slice(0, 2000) };
  if (event.type === "hook") return { ...event, output: "" };
  return event.type === "tool_result" ? { ...event, text: "" } : event;
}

export interface ReadOptions {
  createParser(): (line: string) => AgentEvent[];
  /** Keep tool inputs and results. */
  whole?: boolean;
}

/** Looks up when each line arrived, by rising line number. Only the times asked for are parsed. */
function openTimes(path: string): Disposable & { at(line: number): number } {
  const batches = fileLineBatches(path);
  let batch: string[] | undefined = [];
  let firstLine = 0;
  let latest = 0;
  return {
    at(line): number {
      while (batch && line >= firstLine + batch.length) {
        firstLine += batch.length;
        batch = batches.next().value;
      }
      latest = Math.max(latest, Number(batch?.[line - firstLine]) || 0);
      return latest;
    },
    [Symbol.dispose]: () => void batches.return(undefined),
  };
}

function readEvents(
  files: TurnFiles,
  options: ReadOptions,
): Pick<TurnEvidence, "events" | "unreadable"> {
  const parse = options.createParser();
  using times = openTimes(files.times);
  const events: TimedEvent[] = [];
  let streamLine = -1;
  let unreadable = 0;
  const readBatch = (lines: readonly string[], side: boolean): void => {
    for (const line of lines) {
      if (!side) streamLine++;
      if (line === "") continue;
      try {
        for (const event of parse(line)) {
          const kept = options.whole ? event : slim(event);
          events.push({ ...kept, at: times.at(streamLine), side });
        }
      } catch {
        unreadable++;
      }
    }
  };
  for (const lines of fileLineBatches(files.stream)) readBatch(lines, false);
  for (const lines of fileLineBatches(files.side)) readBatch(lines, true);
  return { events, unreadable };
}

/** The last record of each call. */
function readCalls(path: string): MeteredCall[] {
  const records = readStoredLines(path, meteredCallSchema);
  return [...new Map(records.map((call) => [call.id, call])).values()];
}

export function readTurnEvidence(
  files: TurnFiles,
  options: ReadOptions,
): Omit<TurnEvidence, "milestone"> {
  const request = readStored(files.request, turnRequestSchema) as TurnRequest;
  return {
    request,
    ...readEvents(files, options),
    calls: request.metered ? readCalls(files.calls) : undefined,
    exit: readStored(files.exit, turnExitSchema),
    po: readStored(files.po, poRecordSchema),
  };
}
