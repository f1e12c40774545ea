import { join } from "@std/path";
import { accountTurn, type LedgerRules, OPENING_STATE } from "../accounting/ledger.ts";
import { sumKnown } from "../accounting/money.ts";
import type { SideReader, TurnSpec, Wired } from "../agents/agent.ts";
import { type Cli, type ProviderError, providerError } from "../agents/cli.ts";
import type { FlowStage } from "../bench/config_schema.ts";
import type { Settings } from "../bench/settings.ts";
import type { Task } from "../bench/task.ts";
import { OWN_ENDINGS, type TimedEvent } from "../events/agent_event.ts";
import { turnPath } from "../runs/evidence.ts";
import type { TurnExit, TurnRecord, TurnRequest } from "../runs/ledger.ts";
import { type Caps, FORMAT } from "../runs/meta.ts";
import { inWorkCopy, sourceMatcher } from "../runs/source_files.ts";
import { jsonText, writeJson } from "../system/files.ts";
import { sleep } from "../system/interrupt.ts";
import { writeTogether } from "../system/write_together.ts";
import {
  capped,
  INTERRUPTED,
  invalid,
  OUT_OF_BUDGET,
  type RunEnding,
  UNPRICED,
} from "./endings.ts";
import { projectFiles, type Say } from "./prompts.ts";
import { takeTurn, type TurnOutcome } from "./take_turn.ts";
import { openTurnLog } from "./turn_log.ts";
import { type Stop, stopFor, TurnWatch } from "./turn_watch.ts";

const SIGNAL_LAG_SECONDS = 2;

/** Whoever started the run: a lone `run`, or a matrix with a budget. */
export interface Supervisor {
  signal: AbortSignal;
  /** `usd` is the worker's and the PO's spend so far. */
  report(progress: { stage: string; turn: number; usd: number }): void;
  /** What the campaign has left, as last reported; null with no budget. */
  dollarsLeft(): number | null;
  /** Resolves when the next turn may start. */
  ready(): Promise<void>;
  /** Tells the user of a usage limit that ends at this time, and resolves when it has. */
  pause(untilMs: number): Promise<void>;
}

export interface ConversationSetup {
  cli: Cli;
  wired: Wired;
  effort: string | null;
  task: Task;
  flow: readonly FlowStage[];
  caps: Caps;
  settings: Settings;
  rules: LedgerRules;
  supervisor: Supervisor;
  /** Lets a rehearsal's scripted worker know what is being asked. */
  onTurn?(request: TurnRequest, stage: FlowStage, milestone: number): void;
}

export interface TakenTurn {
  record: TurnRecord;
  events: TimedEvent[];
  /** Null if the run goes on, or if `error` decides. */
  ending: RunEnding | null;
  /** The provider's error that cut the turn short. */
  error: ProviderError | null;
}

/** The worker's side of a run: its session, its turn count and its spend. */
export class Conversation {
  #state = OPENING_STATE;
  #resume: string | null = null;
  #history: TurnSpec["history"] = [];
  #turn = 0;
  #stage = "";
  #edits = 0;
  #usd = { worker: 0, turn: 0, po: 0 };
  #readSide: SideReader | undefined;
  #isSource: (path: string) => boolean;

  constructor(readonly setup: ConversationSetup) {
    const { cli, task } = setup;
    this.#isSource = sourceMatcher(task.source);
    this.#readSide = cli.agent.createSideReader?.(cli.workspace);
  }

  /** The next turn starts a new session, with no context. */
  forget(): void {
    [this.#resume, this.#history] = [null, []];
  }

  addPoSpend(usd: number | null): void {
    this.#usd.po += usd ?? 0;
    this.#report();
  }

  /** The reason why no more may be spent, if there is one. */
  spendingBar(): RunEnding | null {
    const { supervisor } = this.setup;
    if (supervisor.signal.aborted) return INTERRUPTED;
    if ((this.#runDollarsLeft() ?? 1) <= 0) return capped("run_budget");
    return (supervisor.dollarsLeft() ?? 1) <= 0 ? OUT_OF_BUDGET : null;
  }

  async say(
    say: Say,
    at: { stage: FlowStage; folder: string; milestone: number; secondsLeft: number },
  ): Promise<TakenTurn> {
    const { cli, wired, caps, supervisor } = this.setup;
    const { stage, folder, milestone } = at;
    const turn = ++this.#turn;
    const limits = [this.#runDollarsLeft(), supervisor.dollarsLeft()].filter((usd): usd is number =>
      usd !== null
    );
    const invocation = cli.agent.turn({
      place: cli.workspace,
      wired,
      model: cli.model,
      effort: this.setup.effort,
      command: say.command,
      text: say.text,
      resume: this.#resume,
      maxSteps: caps.max_steps,
      budgetUsd: limits.length > 0 ? Math.min(...limits) : null,
      history: this.#history,
    });
    const request: TurnRequest = {
      format: FORMAT,
      turn,
      prompt: say.command === null ? say.text : `/${say.command} ${say.text}`.trimEnd(),
      source: say.source,
      stage: this.#stage = stage.name,
      command: say.command,
      design: stage.design,
      resume: this.#resume,
      started_at: new Date().toISOString(),
    };
    const account = (
      events: readonly TimedEvent[],
      exit: TurnExit | null,
    ): ReturnType<typeof accountTurn> =>
      accountTurn({ milestone, request, events: [...events], unreadable: 0, exit, po: null }, {
        state: this.#state,
        rules: this.setup.rules,
      });
    const meter = (events: readonly TimedEvent[] | null): Stop | null => {
      if (events) {
        this.#usd.turn = sumKnown(
          account(events, null).record.segments.map((segment) => segment.usd),
        );
        this.#report();
      }
      const bar = this.spendingBar();
      return bar && stopFor(bar);
    };
    writeJson(turnPath(folder, turn, "request.json"), request);
    this.setup.onTurn?.(request, stage, milestone);
    this.#report();
    const before = stage.design ? this.#sourceStamps() : null;
    let outcome;
    {
      await using log = openTurnLog(folder, turn);
      outcome = await takeTurn(invocation, {
        cli,
        log,
        watch: this.#watch(at.secondsLeft),
        readSide: this.#readSide,
        meter,
      });
    }
    const edited = before
      ? [...this.#sourceStamps()].filter(([path, stamp]) => before.get(path) !== stamp).map((
        [path],
      ) => path)
      : [];
    const exit: TurnExit = {
      format: FORMAT,
      code: outcome.code,
      wall_s: outcome.wall_s,
      stopped: outcome.stop?.reason ?? null,
      edited,
    };
    const { record, state } = account(outcome.events, exit);
    await writeTogether({
      [turnPath(folder, turn, "last.txt")]: record.text,
      [turnPath(folder, turn, "exit.json")]: jsonText(exit),
    });
    [this.#state, this.#resume] = [state, record.session];
    this.#history = [...this.#history, {
      command: say.command,
      text: say.text,
      answer: record.text,
    }];
    this.#usd = {
      ...this.#usd,
      worker: this.#usd.worker + sumKnown(record.segments.map((segment) => segment.usd)),
      turn: 0,
    };
    this.#report();
    // A scheduler signals the CLI before it signals us.
    if (outcome.code >= 128 && !outcome.stop) await sleep(SIGNAL_LAG_SECONDS, supervisor.signal);
    const unpriced = limits.length > 0 && record.usd === null ? UNPRICED : null;
    const { events, stop } = outcome;
    const voided = stop?.ending && !["scored", "blocked"].includes(stop.ending.status);
    // Time that ran out during an outage is the provider's doing, not the worker's.
    const error = voided ? null : providerError(events);
    // A run is not kept waiting if its budget could not be kept afterwards.
    if (error && !(error.resetsAt && unpriced)) return { record, events, ending: null, error };
    return {
      record,
      events,
      ending: error ? unpriced : this.#endingAfter(outcome, record) ?? unpriced,
      error: null,
    };
  }

  #endingAfter({ events, stop, code, stderr }: TurnOutcome, record: TurnRecord): RunEnding | null {
    if (stop?.ending) return stop.ending;
    const own = OWN_ENDINGS.find((ending) => ending === record.ending);
    if (own) return capped(own);
    if (record.ending === "done") return this.#neverReachedModel(events, record);
    if (["max_steps", "killed"].includes(record.ending)) return null;
    if (record.ending === "budget") {
      return this.spendingBar() ??
        (this.setup.supervisor.dollarsLeft() === null ? capped("run_budget") : OUT_OF_BUDGET);
    }
    // A scheduler or a shutdown signals the CLI too, which may end before we notice our own signal.
    if (this.setup.supervisor.signal.aborted) return INTERRUPTED;
    const said = events.findLast((event) => event.type === "end");
    const detail = (said?.type === "end" && said.text) || stderr;
    return invalid(
      "agent_error",
      `the CLI ended with exit ${code} and no answer${detail ? `: ${detail}` : ""}`,
    );
  }

  /** A skill's preamble that fails, or a hook that blocks the prompt, ends a turn as a success. */
  #neverReachedModel(
    events: readonly TimedEvent[],
    { command, prompt, text, tokens }: TurnRecord,
  ): RunEnding | null {
    if (tokens > 0 || events.some(({ type }) => type === "call")) return null;
    // Some commands of the CLI's own, such as /clear, need no model.
    if (command !== null && !Object.hasOwn(this.setup.wired.commands, command)) return null;
    const what = command === null ? `the prompt "${prompt.slice(0, 40)}"` : `/${command}`;
    return invalid(
      "setup",
      `${what} never reached the model${text ? `: ${text.slice(0, 500)}` : ""}`,
    );
  }

  #watch(secondsLeft: number): TurnWatch {
    const { wired, flow, task, settings, cli } = this.setup;
    return new TurnWatch({
      wired,
      secondsLeft,
      canaries: task.canaries,
      resumed: this.#resume !== null,
      stallSeconds: settings.stallSeconds,
      lingerSeconds: settings.lingerSeconds,
      commands: flow.flatMap((stage) => stage.command && !stage.optional ? [stage.command] : []),
      killAfter: (path) =>
        this.#isSource(inWorkCopy(path, cli.workspace.work)) &&
        ++this.#edits === task.trust.interrupt?.afterEdits,
    });
  }

  #sourceStamps(): Map<string, string> {
    const { work } = this.setup.cli.workspace;
    return new Map(
      projectFiles(work).filter(this.#isSource).map((path) => {
        const { size, mtime } = Deno.lstatSync(join(work, path));
        return [path, `${size} ${mtime?.getTime()}`];
      }),
    );
  }

  #runDollarsLeft(): number | null {
    const cap = this.setup.caps.run_budget_usd;
    return cap === null ? null : cap - this.#usd.worker - this.#usd.turn;
  }

  #report(): void {
    this.setup.supervisor.report({
      stage: this.#stage,
      turn: this.#turn,
      usd: sumKnown(Object.values(this.#usd)),
    });
  }
}
