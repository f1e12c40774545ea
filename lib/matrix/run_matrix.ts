import { basename } from "@std/path";
import { describeTime } from "../driver/limit_wait.ts";
import type { Claim } from "../pipeline/claim.ts";
import { performRun } from "../pipeline/perform_run.ts";
import type { Campaign } from "../campaign/campaign.ts";
import { finalizeRun } from "../finalize/recover.ts";
import { withRunsLock } from "../runs/lease.ts";
import { readMeta } from "../runs/run_folder.ts";
import { RunIndex } from "../runs/run_index.ts";
import type { Score } from "../runs/score.ts";
import { asFault, BlockedError, EXIT, FlowbenchError } from "../system/errors.ts";
import { exists } from "../system/files.ts";
import { sleep } from "../system/interrupt.ts";
import { announce } from "../system/progress.ts";
import { dollars, duration } from "../system/text.ts";
import { Backoff } from "./backoff.ts";
import { requireSameVersion } from "./hold_version.ts";
import type { Job } from "./jobs.ts";
import { appendToLog, logLines, resultLine } from "./matrix_log.ts";
import type { MatrixPlan } from "./plan_record.ts";
import { type Gate, Queue, type Step } from "./queue.ts";
import { frugalSnapshots, type Snapshot, SpendMeter } from "./spend.ts";

export interface LaneOptions {
  plan: MatrixPlan;
  signal: AbortSignal;
  gate: Gate;
}

/** The provider refuses the login or the account, so every other run would fail too. */
export class AccountError extends BlockedError {}

const POLL_SECONDS = 0.5;
/** So many runs in a row that were paid for and could not be scored point at the machine, not at the runs. */
const MOST_STUCK = 3;

class Lanes implements Disposable {
  halted: FlowbenchError | null = null;
  /** Faults of single runs, which leave the others to go on. */
  stuck: FlowbenchError[] = [];
  #stuckInARow = 0;
  /** Ends the waits of idle lanes. */
  #noMore = new AbortController();
  /** Ends the runs at work too. */
  #stopNow = new AbortController();
  #tries = new Map<Job, number>();
  #snapshot: () => Snapshot;
  #meter: SpendMeter;
  #queue: Queue;
  #backoff: Backoff;
  #budgetUsd: number | null;

  constructor(
    private campaign: Campaign,
    jobs: readonly Job[],
    { plan, signal, gate }: LaneOptions,
  ) {
    this.#budgetUsd = plan.budget_usd;
    const index = new RunIndex(campaign.out);
    this.#snapshot = frugalSnapshots(index);
    this.#meter = new SpendMeter(plan, campaign.settings.prices);
    this.#queue = new Queue(jobs, { index, meter: this.#meter, gate, budgetUsd: plan.budget_usd });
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

  async lane(): Promise<void> {
    while (await this.#backoff.over(this.#noMore.signal), this.halted === null) {
      try {
        const step = await this.#queue.next();
        if (step.do === "stop") return this.#stop(step.why);
        if (step.do === "wait") await sleep(POLL_SECONDS, this.#noMore.signal);
        else await this.#take(step);
      } catch (error) {
        this.#halt(asFault(error));
      }
    }
  }

  #spent(): number {
    return this.#meter.read(this.#snapshot()).usd;
  }

  #stop(why: "finished" | "budget" | "gated"): void {
    if (why === "gated") {
      this.#halt(
        new BlockedError("a registered look waits for runs that have no score. Make those first."),
      );
    }
    if (why !== "budget") return;
    const cap = this.campaign.settings.runBudgetUsd;
    const message = `the budget of ${dollars(this.#budgetUsd)} has no room for another run` +
      `${cap ? ` of up to ${dollars(cap)}` : ""}: ${dollars(this.#spent())} is spent.`;
    this.#halt(new BlockedError(`${message} Raise --budget and run it again to go on.`));
  }

  async #take(step: Extract<Step, { job: Job }>): Promise<void> {
    using _lease = step.lease;
    if (this.halted) return;
    try {
      await this.#finish(step);
      this.#stuckInARow = 0;
    } catch (error) {
      const fault = asFault(error);
      const folder = step.do === "run" ? step.lease.folder : step.folder;
      const isItsOwn = exists(folder) && fault.exitCode < EXIT.blocked &&
        !this.#stopNow.signal.aborted;
      if (!isItsOwn || (step.do === "run" && ++this.#stuckInARow >= MOST_STUCK)) throw fault;
      announce(`${basename(folder)} is kept but could not be scored: ${fault.message}`);
      this.stuck.push(fault);
      this.#queue.settle((other) => other === step.job);
    }
  }

  async #finish(step: Extract<Step, { job: Job }>): Promise<void> {
    const { job } = step;
    if (step.do === "run") {
      return this.#react(job, await this.#log(step.lease.folder, this.#run(job, step.lease)));
    }
    const score = await this.#log(
      step.folder,
      finalizeRun(step.folder, { ...this.campaign, signal: this.#stopNow.signal }),
    );
    if (score.status === "invalid") this.#queue.settle((other) => other === job);
  }

  async #run({ spec }: Job, claim: Claim): Promise<Score> {
    await requireSameVersion(spec);
    announce(
      `${basename(claim.folder)} started${claim.attempt > 1 ? `, attempt ${claim.attempt}` : ""}`,
    );
    return await performRun(spec, claim, {
      signal: this.#stopNow.signal,
      dollarsLeft: () => this.#budgetUsd === null ? null : this.#budgetUsd - this.#spent(),
      ready: () => this.#backoff.over(this.#stopNow.signal),
      pause: (untilMs) => this.#pause(untilMs),
    });
  }

  #pause(untilMs: number): Promise<void> {
    if (this.#backoff.limited(untilMs)) {
      announce(
        `A usage limit was reached. All lanes pause until ${
          describeTime(untilMs)
        }, then the same sessions go on.`,
      );
    }
    return this.#backoff.over(this.#stopNow.signal);
  }

  async #log(folder: string, scoring: Promise<Score>): Promise<Score> {
    const { out } = this.campaign;
    const score = await scoring;
    announce(resultLine(folder, score));
    await withRunsLock(
      out,
      () => appendToLog(out, logLines([{ folder, meta: readMeta(folder), score }])),
    );
    return score;
  }

  #react(job: Job, score: Score): void {
    if (score.status === "scored") this.#backoff.succeeded();
    if (score.status === "invalid") this.#queue.settle((other) => other === job);
    if (score.end_reason === "setup" && score.turns === 1) {
      announce(
        `The other reps of ${job.spec.arm} on ${job.spec.task.name} are held back until its set-up is mended.`,
      );
      this.#queue.settle(({ spec }) => spec === job.spec);
    }
    if (score.end_reason === "budget") this.#stop("budget");
    if (score.status === "blocked") this.#retry(job, score);
  }

  #retry(job: Job, { end_reason, cause }: Score): void {
    if (["login", "refused", "usage_limit"].includes(end_reason)) {
      return this.#halt(new AccountError(`${cause}`), { now: true });
    }
    const tries = (this.#tries.get(job) ?? 0) + 1;
    this.#tries.set(job, tries);
    const pause = this.#backoff.failed();
    if (pause === null) {
      return this.#halt(
        new BlockedError(`${cause}, and no retry is left. Run the matrix again later.`),
      );
    }
    // A run that fails while others succeed is at fault itself, and must not be paid for again and again.
    const givenUp = tries > this.campaign.settings.retries;
    if (givenUp) this.#queue.settle((other) => other === job);
    announce(
      `All lanes pause for ${duration(pause)}${givenUp ? "" : ", then the run is tried again"}.`,
    );
  }
}

/** Runs the jobs in lanes, and returns why it ended early, if it did. It can be killed at any moment. */
export async function runMatrix(
  campaign: Campaign,
  jobs: readonly Job[],
  options: LaneOptions,
): Promise<FlowbenchError | null> {
  using lanes = new Lanes(campaign, jobs, options);
  await Promise.all(
    Array.from({ length: Math.min(options.plan.lanes, jobs.length) }, () => lanes.lane()),
  );
  if (lanes.halted || lanes.stuck.length === 0) return lanes.halted;
  const causes = lanes.stuck.map(({ message }) => message).join("\n");
  return new FlowbenchError(
    `not every run could be scored. Mend the cause, or \`retag\` the run, and resume.\n${causes}`,
  );
}
