import type { Wired } from "../../agents/agent.ts";
import { type ProviderError, providerError } from "../../agents/cli.ts";
import { type AgentEvent, OWN_ENDINGS } from "../../store/agent_event.ts";
import type { TurnRecord } from "../../store/ledger.ts";
import { capped, INTERRUPTED, invalid, type RunEnding, UNPRICED } from "./endings.ts";
import type { TurnOutcome } from "./take_turn.ts";

/** What a turn means for the run. With neither, the run goes on. */
export interface TurnEnding {
  ending: RunEnding | null;
  /** The provider's error that cut the turn short. */
  error: ProviderError | null;
}

interface EndedTurn {
  outcome: TurnOutcome;
  record: TurnRecord;
  /** The turn ran under a budget of the run's own. */
  budgeted: boolean;
}

interface RunState {
  commands: Wired["commands"];
  signal: AbortSignal;
}

export function reachedModel(record: TurnRecord, events: readonly AgentEvent[]): boolean {
  return record.tokens > 0 || events.some(({ type }) => type === "call");
}

function withDetail(cause: string, detail: string): string {
  return detail ? `${cause}: ${detail}` : cause;
}

/** The CLI reports a success even if a skill's preamble failed, or a hook blocked the prompt. */
function afterSuccess({ outcome, record }: EndedTurn, run: RunState): RunEnding | null {
  const { command, prompt, text } = record;
  if (reachedModel(record, outcome.events)) return null;
  // Some commands of the CLI's own, such as /clear, need no model.
  if (command !== null && !Object.hasOwn(run.commands, command)) return null;
  const what = command === null ? `the prompt "${prompt.slice(0, 40)}"` : `/${command}`;
  return invalid("setup", withDetail(`${what} never reached the model`, text.slice(0, 500)));
}

function afterNoAnswer({ events, code, stderr }: TurnOutcome): RunEnding {
  const said = events.filter((event) => event.type === "end").at(-1)?.text;
  const cause = `the CLI ended with exit ${code} and no answer`;
  return invalid("agent_error", withDetail(cause, said || stderr));
}

function runEnding(turn: EndedTurn, run: RunState): RunEnding | null {
  const { outcome, record } = turn;
  if (outcome.stop?.ending) return outcome.stop.ending;
  const own = OWN_ENDINGS.find((ending) => ending === record.ending);
  if (own) return capped(own);
  if (record.ending === "done") return afterSuccess(turn, run);
  if (record.ending === "max_steps" || record.ending === "killed") return null;
  if (record.ending === "budget") return capped("run_budget");
  // A scheduler or a shutdown signals the CLI too, which may end before we see our own signal.
  return run.signal.aborted ? INTERRUPTED : afterNoAnswer(outcome);
}

export function turnEnding(turn: EndedTurn, run: RunState): TurnEnding {
  const { stop, events } = turn.outcome;
  const unpriced = turn.budgeted && turn.record.usd === null ? UNPRICED : null;
  const status = stop?.ending?.status;
  const isVoid = status === "invalid" || status === "interrupted";
  // A provider's error outranks a cap: time that ran out in an outage is not the worker's doing.
  const error = isVoid ? null : providerError(events);
  if (error === null) return { ending: runEnding(turn, run) ?? unpriced, error: null };
  // Waiting out a usage limit is pointless if the budget cannot be kept afterwards.
  if (error.resetsAt && unpriced) return { ending: unpriced, error: null };
  return { ending: null, error };
}
