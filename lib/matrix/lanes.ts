import { basename } from "@std/path";
import { describeTime } from "../driver/limit_wait.ts";
import type { Claim } from "../pipeline/claim.ts";
import { performRun } from "../pipeline/perform_run.ts";
import type { Campaign } from "../campaign/campaign.ts";
import { finalizeRun } from "../finalize/recover.ts";
import { withRunsLock } from "../runs/lease.ts";
import { RunIndex } from "../runs/run_index.ts";
import type { Score } from "../runs/score.ts";
import { StoredRun } from "../runs/stored_run.ts";
import { asFault, BlockedError, EXIT, FlowbenchError } from "../system/errors.ts";
import { exists } from "../system/files.ts";
import { sleep } from "../system/interrupt.ts";
import { announce } from "../system/progress.ts";
import { dollars, duration } from "../system/text.ts";
import { Backoff } from "./backoff.ts";
import { cachedStateReader, type FolderState } from "./folder_state.ts";
import { requireSameVersion } from "./hold_version.ts";
import type { Job } from "./jobs.ts";
import { appendToLog, logLines, resultLine } from "./matrix_log.ts";
import type { MatrixPlan } from "./plan_record.ts";
import { type LaneWork, Queue, type StopCause } from "./queue.ts";
import type { Schedule } from "./schedule.ts";
import { SpendMeter } from "./spend.ts";

export interface LaneOptions {
  campaign: Pick<Campaign, "out" | "bench" | "settings" | "sandbox">;
  plan: MatrixPlan;
  signal: AbortSignal;
}

/** The provider refuses the login or the account, so every other run would fail too. */
export class AccountError extends BlockedError {}

export class BudgetError extends BlockedError {}

const POLL_SECONDS = 0.5;
/**
 * When this many new runs in a row cannot be scored, the machine is at fault, and the lanes stop.
 */
const MOST_UNSCORED_IN_A_ROW = 3;
const ACCOUNT_FAULTS = ["login", "refused", "usage_limit"];

class Lanes implements Disposable {
  halted: FlowbenchError | null = null;
  /** Why single runs could not be scored. The other runs go on. */
  scoringFaults: FlowbenchError[] = [];
  #unscoredInARow = 0;
  /** Ends the waits of idle lanes. */
  #noMore = new AbortController();
  /** Ends the runs at work too. */
  #stopNow = new AbortController();
  #tries = new Map<Job, number>();
  #campaign: LaneOptions["campaign"];
  #readState: () => FolderState;
  #meter: SpendMeter;
  #queue: Queue;
  #backoff: Backoff;
  #budgetUsd: number | null;

  constructor(private schedule: Schedule, { campaign, plan, signal }: LaneOptions) {
    const index = new RunIndex(campaign.out);
    this.#campaign = campaign;
    this.#budgetUsd = plan.budget_usd;
    this.#readState = cachedStateReader(index);
    this.#meter = new SpendMeter(plan, campaign.settings.prices);
    this.#queue = new Queue(schedule, { index, meter: this.#meter, budgetUsd: plan.budget_usd });
    this.#backoff = new Backoff(campaign.out, campaign.settings);
    const interrupt = (): void => this.#halt(signal.reason, { now: true });
    if (signal.aborted) interrupt();
    signal.addEventListener("abort", interrupt);
  }

  [Symbol.dispose](): void {
    this.#backoff[Symbol.dispose]();
  }

  /** No new run starts. The running ones finish what they have paid for, unless `now`. */
  #halt(reason: FlowbenchError, { now = false }: { now?: boolean } = {}): void {
    if (this.halted === null || reason.exitCode === EXIT.interrupted) this.halted = reason;
    this.#noMore.abort();
    if (now) this.#stopNow.abort(reason);
  }

  /** Takes work from the queue until there is none, or the lanes halt. */
  async lane(): Promise<void> {
    while (true) {
      await this.#backoff.over(this.#noMore.signal);
      if (this.halted) return;
      try {
        const order = await this.#queue.next();
        if (order.do === "stop") return this.#stop(order.why);
        if (order.do === "wait") await sleep(POLL_SECONDS, this.#noMore.signal);
        else await this.#take(order);
      } catch (error) {
        this.#halt(asFault(error));
      }
    }
  }

  #spent(): number {
    return this.#meter.read(this.#readState()).usd;
  }

  #stop(why: StopCause): void {
    if (why === "stuck") {
      const message = "the schedule waits for runs that have no score. Make those first.";
      this.#halt(new BlockedError(message));
    }
    if (why === "budget") {
      const cap = this.#campaign.settings.runBudgetUsd;
      const run = cap ? `another run of up to ${dollars(cap)}` : "another run";
      const message = `the budget of ${dollars(this.#budgetUsd)} has no room for ${run}: ` +
        `${dollars(this.#spent())} is spent. Raise --budget and run it again to go on.`;
      this.#halt(new BudgetError(message));
    }
  }

  /** Throws only for a fault that would hit the other runs too. */
  async #take(work: LaneWork): Promise<void> {
    using _lease = work.lease;
    if (this.halted) return;
    try {
      await this.#finish(work);
      this.#unscoredInARow = 0;
    } catch (error) {
      const fault = asFault(error);
      const folder = work.do === "run" ? work.lease.folder : work.folder;
      const isStopping = this.#stopNow.signal.aborted;
      const concernsOneRun = exists(folder) && fault.exitCode < EXIT.blocked && !isStopping;
      if (!concernsOneRun) throw fault;
      if (work.do === "run") {
        this.#unscoredInARow++;
        if (this.#unscoredInARow >= MOST_UNSCORED_IN_A_ROW) throw fault;
      }
      announce(`${basename(folder)} is kept but could not be scored: ${fault.message}`);
      this.scoringFaults.push(fault);
      this.#queue.drop(work.job);
    }
  }

  async #finish(work: LaneWork): Promise<void> {
    const { job } = work;
    if (work.do === "run") {
      const score = await this.#run(job, work.lease);
      await this.#log(work.lease.folder, score);
      this.#react(job, score);
      return;
    }
    const score = await finalizeRun(new StoredRun(work.folder), {
      ...this.#campaign,
      signal: this.#stopNow.signal,
    });
    await this.#log(work.folder, score);
    if (score.status === "invalid") this.#queue.drop(job);
  }

  async #run({ spec }: Job, claim: Claim): Promise<Score> {
    await requireSameVersion(spec.worker);
    const attempt = claim.attempt > 1 ? `, attempt ${claim.attempt}` : "";
    announce(`${basename(claim.folder)} started${attempt}`);
    return await performRun(spec, claim, {
      signal: this.#stopNow.signal,
      dollarsLeft: () => this.#budgetUsd === null ? null : this.#budgetUsd - this.#spent(),
      ready: () => this.#backoff.over(this.#stopNow.signal),
      pause: (untilMs) => this.#pauseAtLimit(untilMs),
    });
  }

  #pauseAtLimit(untilMs: number): Promise<void> {
    if (this.#backoff.limited(untilMs)) {
      announce(
        `A usage limit was reached. All lanes pause until ${describeTime(untilMs)}, ` +
          "then the same sessions go on.",
      );
    }
    return this.#backoff.over(this.#stopNow.signal);
  }

  async #log(folder: string, score: Score): Promise<void> {
    const { out } = this.#campaign;
    announce(resultLine(folder, score));
    await withRunsLock(out, () => {
      const { meta } = new StoredRun(folder);
      appendToLog(out, logLines([{ folder, meta, score }]));
    });
  }

  /** Draws the consequences of a new run's result for the jobs that are left. */
  #react(job: Job, score: Score): void {
    if (score.status === "scored") this.#backoff.succeeded();
    if (score.status === "invalid") this.#queue.drop(job);
    if (score.end_reason === "setup" && score.turns === 1 && !this.schedule.keepsInvalidRuns) {
      const { arm, task } = job.spec;
      announce(
        `The other reps of ${arm} on ${task.name} are held back until its set-up is mended.`,
      );
      this.#queue.dropAll(({ spec }) => spec === job.spec);
    }
    if (score.end_reason === "budget") this.#stop("budget");
    if (score.status === "blocked") this.#retry(job, score);
  }

  #retry(job: Job, { end_reason, cause }: Score): void {
    if (ACCOUNT_FAULTS.includes(end_reason)) {
      this.#halt(new AccountError(`${cause}`), { now: true });
      return;
    }
    const tries = (this.#tries.get(job) ?? 0) + 1;
    this.#tries.set(job, tries);
    const pause = this.#backoff.failed();
    if (pause === null) {
      this.#halt(new BlockedError(`${cause}, and no retry is left. Run the matrix again later.`));
      return;
    }
    // A run that keeps failing while others succeed must not be paid for again and again.
    const givenUp = tries > this.#campaign.settings.retries;
    if (givenUp) this.#queue.drop(job);
    const outlook = givenUp ? "" : ", then the run is tried again";
    announce(`All lanes pause for ${duration(pause)}${outlook}.`);
  }
}

/** Works through a schedule in lanes. Returns why they ended early, if they did. */
export async function runLanes(
  schedule: Schedule,
  options: LaneOptions,
): Promise<FlowbenchError | null> {
  using lanes = new Lanes(schedule, options);
  const count = Math.min(options.plan.lanes, schedule.jobs.length);
  await Promise.all(Array.from({ length: count }, () => lanes.lane()));
  if (lanes.halted || lanes.scoringFaults.length === 0) return lanes.halted;
  const causes = lanes.scoringFaults.map(({ message }) => message).join("\n");
  return new FlowbenchError(
    `not every run could be scored. Mend the cause, or \`retag\` the run, and resume.\n${causes}`,
  );
}
