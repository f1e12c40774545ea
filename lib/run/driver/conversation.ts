import { join } from "@std/path";
import { accountTurn, type LedgerRules, OPENING_STATE } from "../../accounting/ledger.ts";
import { sumKnown } from "../../accounting/money.ts";
import type { SideReader, TurnSpec, Wired } from "../../agents/agent.ts";
import type { Cli } from "../../agents/cli.ts";
import type { FlowStage } from "../../bench/config_schema.ts";
import type { Settings } from "../../bench/settings.ts";
import type { Task } from "../../bench/task.ts";
import type { TurnExit, TurnRecord, TurnRequest } from "../../store/ledger.ts";
import { type Caps, FORMAT } from "../../store/meta.ts";
import { inWorkCopy, sourceMatcher } from "../../store/source_files.ts";
import type { StoredMilestone, TurnFiles } from "../../store/stored_milestone.ts";
import { jsonText, writeJson } from "../../system/files.ts";
import { sleep } from "../../system/interrupt.ts";
import { writeTogether } from "../../system/write_together.ts";
import { projectFiles } from "../../workspace/project_files.ts";
import { capped, INTERRUPTED, OUT_OF_BUDGET, PROBED, type RunEnding } from "./endings.ts";
import type { Prompt } from "./prompts.ts";
import type { Supervisor } from "./supervisor.ts";
import { type Seen, takeTurn, type TurnOutcome } from "./take_turn.ts";
import { type TurnEnding, turnEnding } from "./turn_ending.ts";
import { openTurnLog } from "./turn_log.ts";
import { type Stop, stopFor, TurnWatch } from "./turn_watch.ts";

/** What a run has spent, held against its own budget and the campaign's. */
export class RunSpend {
  #finishedTurns = 0;
  #currentTurn = 0;
  #po = 0;

  constructor(
    private runBudgetUsd: number | null,
    private supervisor: Pick<Supervisor, "signal" | "isOverBudget">,
  ) {}

  get total(): number {
    return sumKnown([this.#finishedTurns, this.#currentTurn, this.#po]);
  }

  setCurrentTurn(usd: number): void {
    this.#currentTurn = usd;
  }

  finishTurn(usd: number): void {
    this.#finishedTurns += usd;
    this.#currentTurn = 0;
  }

  addPo(usd: number): void {
    this.#po += usd;
  }

  /** What is left of the run's budget, which is the worker's alone. Null if it has none. */
  dollarsLeft(): number | null {
    if (this.runBudgetUsd === null) return null;
    return this.runBudgetUsd - this.#finishedTurns - this.#currentTurn;
  }

  /** Why no more may be spent; null if more may. */
  reasonToStop(): RunEnding | null {
    if (this.supervisor.signal.aborted) return INTERRUPTED;
    if ((this.dollarsLeft() ?? Infinity) <= 0) return capped("run_budget");
    return this.supervisor.isOverBudget() ? OUT_OF_BUDGET : null;
  }
}

type IsSource = (path: string) => boolean;

function sizesAndTimes(work: string, isSource: IsSource): Map<string, string> {
  const entries = projectFiles(work).filter(isSource).map((path): [string, string] => {
    const { size, mtime } = Deno.lstatSync(join(work, path));
    return [path, `${size} ${mtime?.getTime()}`];
  });
  return new Map(entries);
}

/** Gives a function that lists the source files written since this call, by a tool or the shell. */
function watchSourceEdits(work: string, isSource: IsSource): () => string[] {
  const before = sizesAndTimes(work, isSource);
  return () => {
    const after = sizesAndTimes(work, isSource);
    return [...after.keys()].filter((path) => after.get(path) !== before.get(path));
  };
}

const SIGNAL_LAG_SECONDS = 2;
/** A shell's exit code for a process that a signal ended is this or more. */
const FIRST_SIGNAL_CODE = 128;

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

/** Where in the run a turn is taken. */
export interface TurnPosition {
  stage: FlowStage;
  milestone: number;
  stored: StoredMilestone;
  secondsLeft: number;
}

export interface TakenTurn extends TurnEnding, Seen {
  record: TurnRecord;
  /** The part of its time that counts toward no limit. */
  excusedSeconds: number;
}

interface StartedTurn extends TurnPosition {
  prompt: Prompt;
  request: TurnRequest;
  files: TurnFiles;
  budgetUsd: number | null;
}

function knownCost({ segments }: TurnRecord): number {
  return sumKnown(segments.map(({ usd }) => usd));
}

/** The worker's side of a run: its session, its turn count and its spend. */
export class Conversation {
  readonly spend: RunSpend;
  #ledgerState = OPENING_STATE;
  #session: string | null = null;
  #history: TurnSpec["history"] = [];
  #turn = 0;
  #stage = "";
  #sourceEdits = 0;
  #readSide: SideReader | undefined;
  #isSource: (path: string) => boolean;

  constructor(readonly setup: ConversationSetup) {
    const { cli, task, caps, supervisor } = setup;
    this.spend = new RunSpend(caps.run_budget_usd, supervisor);
    this.#isSource = sourceMatcher(task.source);
    this.#readSide = cli.agent.createSideReader?.(cli.workspace);
  }

  /** The next turn starts a new session, with no context. */
  forget(): void {
    this.#session = null;
    this.#history = [];
  }

  addPoSpend(usd: number | null): void {
    this.spend.addPo(usd ?? 0);
    this.#report();
  }

  /** Takes one turn, and stores its evidence. */
  async say(prompt: Prompt, position: TurnPosition): Promise<TakenTurn> {
    const { cli, wired, supervisor } = this.setup;
    const { signal } = supervisor;
    const turn = this.#start(prompt, position);
    const listEdits = position.stage.design
      ? watchSourceEdits(cli.workspace.work, this.#isSource)
      : null;
    const watch = this.#watch(turn.secondsLeft);
    const outcome = await this.#callCli(turn, watch);
    const { excusedSeconds } = watch;
    const record = await this.#finish(turn, outcome, listEdits?.() ?? []);
    // A scheduler signals the CLI before it signals us.
    if (outcome.code >= FIRST_SIGNAL_CODE && !outcome.stop) await sleep(SIGNAL_LAG_SECONDS, signal);
    const ending = turnEnding(
      { outcome, record, budgeted: turn.budgetUsd !== null },
      { commands: wired.commands, signal },
    );
    if (supervisor.probe && !ending.error) ending.ending ??= PROBED;
    return { record, excusedSeconds, events: outcome.events, calls: outcome.calls, ...ending };
  }

  #start(prompt: Prompt, position: TurnPosition): StartedTurn {
    const { command, text, source } = prompt;
    const { stage, milestone, stored } = position;
    this.#turn++;
    this.#stage = stage.name;
    const request: TurnRequest = {
      format: FORMAT,
      turn: this.#turn,
      prompt: command === null ? text : `/${command} ${text}`.trimEnd(),
      source,
      stage: stage.name,
      command,
      design: stage.design,
      resume: this.#session,
      started_at: new Date().toISOString(),
      metered: this.setup.cli.meter !== null,
    };
    const files = stored.turnFiles(this.#turn);
    const budgetUsd = this.spend.dollarsLeft();
    writeJson(files.request, request);
    this.setup.onTurn?.(request, stage, milestone);
    this.#report();
    return { ...position, prompt, request, files, budgetUsd };
  }

  async #callCli(turn: StartedTurn, watch: TurnWatch): Promise<TurnOutcome> {
    const { cli, wired, effort, caps } = this.setup;
    const invocation = cli.agent.turn({
      place: cli.workspace,
      wired,
      model: cli.model,
      effort,
      command: turn.prompt.command,
      text: turn.prompt.text,
      resume: this.#session,
      maxSteps: caps.max_steps,
      budgetUsd: turn.budgetUsd,
      history: this.#history,
    });
    await using log = openTurnLog(turn.files, { metered: cli.meter !== null });
    return await takeTurn(invocation, {
      cli,
      log,
      watch,
      readSide: this.#readSide,
      checkSpend: (seen) => this.#checkSpend(turn, seen),
    });
  }

  #checkSpend(turn: StartedTurn, seen: Seen | null): Stop | null {
    if (seen) {
      this.spend.setCurrentTurn(knownCost(this.#account(turn, seen, null).record));
      this.#report();
    }
    const ending = this.spend.reasonToStop();
    return ending && stopFor(ending);
  }

  async #finish(turn: StartedTurn, outcome: TurnOutcome, edited: string[]): Promise<TurnRecord> {
    const exit: TurnExit = {
      format: FORMAT,
      code: outcome.code,
      wall_s: outcome.wall_s,
      stopped: outcome.stop?.reason ?? null,
      edited,
    };
    const { record, state } = this.#account(turn, outcome, exit);
    await writeTogether({
      [turn.files.lastMessage]: record.text,
      [turn.files.exit]: jsonText(exit),
    });
    const { command, text } = turn.prompt;
    this.#ledgerState = state;
    this.#session = record.session;
    this.#history = [...this.#history, { command, text, answer: record.text }];
    this.spend.finishTurn(knownCost(record));
    this.#report();
    return record;
  }

  #account(
    { milestone, request }: StartedTurn,
    { events, calls }: Seen,
    exit: TurnExit | null,
  ): ReturnType<typeof accountTurn> {
    const evidence = { milestone, request, events, calls, unreadable: 0, exit, po: null };
    return accountTurn(evidence, { state: this.#ledgerState, rules: this.setup.rules });
  }

  #watch(secondsLeft: number): TurnWatch {
    const { wired, flow, task, settings } = this.setup;
    return new TurnWatch({
      wired,
      secondsLeft,
      canaries: task.canaries,
      resumed: this.#session !== null,
      stallSeconds: settings.stallSeconds,
      lingerSeconds: settings.lingerSeconds,
      commands: flow.flatMap(({ command, optional }) => command && !optional ? [command] : []),
      killAfter: (path) => this.#countEdit(path),
      probe: this.setup.supervisor.probe,
      throttled: this.setup.supervisor.throttled,
    });
  }

  /** True for the edit after which the task wants the worker killed. */
  #countEdit(path: string): boolean {
    const { cli, task } = this.setup;
    if (!this.#isSource(inWorkCopy(path, cli.workspace.work))) return false;
    this.#sourceEdits++;
    return this.#sourceEdits === task.trust.interrupt?.afterEdits;
  }

  #report(): void {
    this.setup.supervisor.report({ stage: this.#stage, turn: this.#turn, usd: this.spend.total });
  }
}
