import { join } from "@std/path";
import type { AgentEvent, TimedEvent } from "../events/agent_event.ts";
import { namesIn } from "../system/files.ts";
import { fileLineBatches } from "../system/lines.ts";
import {
  type PoRecord,
  poRecordSchema,
  type TurnExit,
  turnExitSchema,
  type TurnRequest,
  turnRequestSchema,
} from "./ledger.ts";
import type { Meta } from "./meta.ts";
import { milestoneFolders, readStored } from "./run_folder.ts";

type TurnFile =
  | "request.json"
  | "stream.jsonl"
  | "times"
  | "side.jsonl"
  | "stderr"
  | "last.txt"
  | "exit.json";

function numbered(turn: number): string {
  return String(turn).padStart(2, "0");
}

export function turnPath(folder: string, turn: number, file: TurnFile): string {
  return join(folder, `turn-${numbered(turn)}.${file}`);
}

export function poPath(folder: string, turn: number): string {
  return join(folder, `po-${numbered(turn)}.json`);
}

export interface TurnEvidence {
  milestone: number;
  request: TurnRequest;
  /** The stream's events, then those of the side evidence. */
  events: TimedEvent[];
  unreadable: number;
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

/** Looks up receive times by rising line number. Few lines hold an event, so few times are parsed. */
function openTimes(path: string): Disposable & { at(line: number): number } {
  const batches = fileLineBatches(path);
  let batch: string[] | undefined = [];
  let [first, latest] = [0, 0];
  return {
    at(line): number {
      while (batch && line >= first + batch.length) {
        [first, batch] = [first + batch.length, batches.next().value];
      }
      return latest = Math.max(latest, Number(batch?.[line - first]) || 0);
    },
    [Symbol.dispose]: () => void batches.return(undefined),
  };
}

function readEvents(
  folder: string,
  turn: number,
  options: ReadOptions,
): Pick<TurnEvidence, "events" | "unreadable"> {
  const parse = options.createParser();
  using times = openTimes(turnPath(folder, turn, "times"));
  const events: TimedEvent[] = [];
  let [number, unreadable] = [-1, 0];
  const readBatch = (lines: readonly string[], side: boolean): void => {
    for (const line of lines) {
      if (!side) number++;
      try {
        if (line === "") continue;
        for (const event of parse(line)) {
          events.push({ ...options.whole ? event : slim(event), at: times.at(number), side });
        }
      } catch {
        unreadable++;
      }
    }
  };
  for (const lines of fileLineBatches(turnPath(folder, turn, "stream.jsonl"))) {
    readBatch(lines, false);
  }
  for (const lines of fileLineBatches(turnPath(folder, turn, "side.jsonl"))) readBatch(lines, true);
  return { events, unreadable };
}

/** The run's turns in order, each read when it is asked for. */
export function* readEvidence(
  run: string,
  meta: Meta,
  options: ReadOptions,
): Generator<TurnEvidence> {
  for (const [index, folder] of milestoneFolders(run, meta).entries()) {
    const turns = namesIn(folder).flatMap((name) =>
      /^turn-(\d+)\.request\.json$/.exec(name)?.[1] ?? []
    ).map(Number);
    for (const turn of turns.sort((a, b) => a - b)) {
      yield {
        milestone: index + 1,
        request: readStored(
          turnPath(folder, turn, "request.json"),
          turnRequestSchema,
        ) as TurnRequest,
        ...readEvents(folder, turn, options),
        exit: readStored(turnPath(folder, turn, "exit.json"), turnExitSchema),
        po: readStored(poPath(folder, turn), poRecordSchema),
      };
    }
  }
}
