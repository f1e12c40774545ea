import { basename } from "@std/path";
import { DEFAULT_SETTINGS } from "../bench/settings.ts";
import { describeTime } from "../run/driver/limit_wait.ts";
import type { Claim } from "../run/claim.ts";
import { performRun } from "../run/perform_run.ts";
import type { Campaign } from "../run/plan/campaign.ts";
import { finalizeRun } from "../finalize/recover.ts";
import { withRunsLock } from "../store/lease.ts";
import type { Meta } from "../store/meta.ts";
import { isGivenUp, mayHaveMetOutage } from "../store/retries.ts";
import { RunIndex } from "../store/run_index.ts";
import type { Score } from "../store/score.ts";
import { StoredRun } from "../store/stored_run.ts";
import { asFault, BlockedError, EXIT, FlowbenchError } from "../system/errors.ts";
import { exists } from "../system/files.ts";
import { sleep } from "../system/interrupt.ts";
import { announce } from "../system/progress.ts";
import { dollars, duration } from "../system/text.ts";
import { Backoff } from "./backoff.ts";
import { Capacity, type Lane, scoringPlaces } from "./capacity.ts";
import { cachedStateReader, type FolderState } from "./folder_state.ts";
import { requireSameVersion } from "./hold_version.ts";
import { isComplete, type Job } from "./jobs.ts";
import { appendToLog, logLines, resultLine } from "../store/matrix_log.ts";
import { type LaneWork, Queue, type StopCause } from "./queue.ts";
import type { Schedule } from "./schedule.ts";
import { SpendMeter, type SpendScope } from "./spend.ts";

export interface LaneOptions {
  campaign: Pick<Campaign, "out" | "bench" | "settings" | "sandbox" | "choosesLanes">;
  scope: SpendScope;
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
/** Each of them lasts `stallSeconds`, and may cost a whole run. */
const MOST_STALLS = 2;
const ACCOUNT_FAULTS = ["login", "refused", "usage_limit"];

class Lanes implements Disposable {
  halted: FlowbenchError | null = null;
  /** Why single runs could not be scored. The other runs go on. */
  scoringFaults: FlowbenchError[] = [];
  #unscoredInARow = 0;
  /** Ends the wait for a pause to be over. */
  #noMore = new AbortController();
  /** Ends the runs at work too. */
  #stopNow = new AbortController();
  #tries = new Map<Job, number>();
  #campaign: LaneOptions["campaign"];
  #readState: () => FolderState;
  #meter: SpendMeter;
  #queue: Queue;
  #backoff: Backoff;
  #capacity: Capacity;
  #scope: SpendScope;

  constructor(private schedule: Schedule, { campaign, scope, signal }: LaneOptions) {
    const index = new RunIndex(campaign.out);
    this.#campaign = campaign;
    this.#scope = scope;
    this.#readState = cachedStateReader(index);
    this.#meter = new SpendMeter(scope, campaign.settings.prices);
    this.#queue = new Queue(schedule, index, this.#meter);
    this.#backoff = new Backoff(campaign.out, campaign.settings);
    const { jobs } = campaign.settings;
    const choosesLanes = campaign.choosesLanes && schedule.decision !== undefined;
    this.#capacity = new Capacity({
      least: choosesLanes ? DEFAULT_SETTINGS.jobs : jobs,
      most: jobs,
      scoring: scoringPlaces({ ...campaign, choosesLanes }),
    });
    const interrupt = (): void => this.#halt(signal.reason, { now: true });
    if (signal.aborted) interrupt();
    signal.addEventListener("abort", interrupt);
  }

  [Symbol.dispose](): void {
    this.#backoff[Symbol.dispose]();
    this.#capacity[Symbol.dispose]();
  }

  /** No new run starts. The running ones finish what they have paid for, unless `now`. */
  #halt(reason: FlowbenchError, { now = false }: { now?: boolean } = {}): void {
    if (this.halted === null || reason.exitCode === EXIT.interrupted) this.halted = reason;
    this.#noMore.abort();
    if (now) this.#stopNow.abort(reason);
  }

  /** Fills the lanes from the queue until it has no more work, or they halt. */
  async work(): Promise<void> {
    const atWork = new Set<Promise<void>>();
    while (true) {
      await this.#backoff.over(this.#noMore.signal);
      if (this.halted) break;
      const isFull = !this.#capacity.hasRoom();
      const order = isFull ? null : await this.#queue.next().catch((error) => this.#fail(error));
      if (order?.do === "run" || order?.do === "score") {
        const lane = this.#take(order).catch((error) => this.#fail(error))
          .finally(() => atWork.delete(lane));
        atWork.add(lane);
      } else if (order?.do === "stop" && atWork.size === 0) return this.#stop(order.why);
      else await this.#untilChange(atWork);
    }
    await Promise.all(atWork);
  }

  #fail(error: unknown): undefined {
    this.#halt(asFault(error));
  }

  /** Resolves when a lane is free, or when another process may have changed the folder. */
  async #untilChange(atWork: ReadonlySet<Promise<void>>): Promise<void> {
    const woken = new AbortController();
    await Promise.race([sleep(POLL_SECONDS, woken.signal), ...atWork]);
    woken.abort();
  }

  #stop(why: StopCause): void {
    if (why === "finished") return;
    if (why === "stuck") {
      // If it waits for runs that could not be scored, their faults say more.
      if (this.scoringFaults.length > 0) return;
      const message = "the schedule waits for runs that have no score. Make those first.";
      return this.#halt(new BlockedError(message));
    }
    const budget = `the budget of ${dollars(this.#scope.budgetUsd)}`;
    if ("unknown" in why) {
      const message = `${budget} cannot be kept: the cost of ${why.unknown} is unknown, ` +
        "and no run shows a price. Say what such a run costs with --usd-per-run, and run it again to go on.";
      return this.#halt(new BlockedError(message));
    }
    const cap = this.#campaign.settings.runBudgetUsd;
    const run = cap ? `another run of up to ${dollars(cap)}` : "another run";
    const { spentUsd } = this.#meter.budget(this.#readState());
    const needed = why.neededUsd > 0
      ? `, and the next work may take ${dollars(why.neededUsd)}`
      : "";
    const message = `${budget} has no room for ${run}: ${dollars(spentUsd)} is spent${needed}. ` +
      "Raise --budget and run it again to go on.";
    this.#halt(new BudgetError(message));
  }

  /** Throws only for a fault that would hit the other runs too. */
  async #take(work: LaneWork): Promise<void> {
    using _lease = work.lease;
    if (this.halted) return;
    using lane = this.#capacity.open();
    try {
      await this.#finish(work, lane);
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

  async #finish(work: LaneWork, lane: Lane): Promise<void> {
    const { job } = work;
    if (work.do === "run") {
      const score = await this.#run(job, work.lease, lane);
      if (isComplete(score)) this.#capacity.succeeded(lane);
      await this.#log(work.lease.folder, score);
      this.#react(job, score, new StoredRun(work.lease.folder).meta);
      return;
    }
    await lane.awaitScoring(this.#stopNow.signal);
    const run = new StoredRun(work.folder);
    const score = await finalizeRun(run, {
      ...this.#campaign,
      signal: this.#stopNow.signal,
    });
    await this.#log(work.folder, score);
    this.#dropIfInvalid(job, score, run.meta);
  }

  async #run({ spec, options }: Job, claim: Claim, lane: Lane): Promise<Score> {
    await requireSameVersion(spec.worker);
    const name = basename(claim.folder);
    const { attempt } = claim.attempt;
    announce(`${name} started${attempt > 1 ? `, attempt ${attempt}` : ""}`);
    return await performRun(spec, claim, {
      ...options?.(),
      signal: this.#stopNow.signal,
      isOverBudget: () =>
        this.#scope.budgetUsd !== null && this.#meter.budget(this.#readState()).isOverrun(name),
      ready: () => this.#backoff.over(this.#stopNow.signal),
      pause: (untilMs) => this.#pauseAtLimit(untilMs),
      throttled: lane.throttled,
      awaitScoring: () => lane.awaitScoring(this.#stopNow.signal),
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

  /** Only a decision makes an invalid run again at once. */
  #dropIfInvalid(job: Job, score: Score, meta: Meta): void {
    if (score.status !== "invalid") return;
    if (!this.schedule.decision || isGivenUp({ meta, score })) this.#queue.drop(job);
  }

  /** Draws the consequences of a new run's result for the jobs that are left. */
  #react(job: Job, score: Score, meta: Meta): void {
    if (isComplete(score)) this.#backoff.succeeded();
    this.#dropIfInvalid(job, score, meta);
    if (score.end_reason === "setup" && score.turns === 1 && !this.schedule.decision) {
      const { arm, task } = job.spec;
      announce(
        `The other reps of ${arm} on ${task.name} are held back until its set-up is mended.`,
      );
      this.#queue.dropAll(({ spec }) => spec === job.spec);
    }
    if (score.status !== "blocked") return;
    if (mayHaveMetOutage({ meta, score })) this.#capacity.blocked();
    if (ACCOUNT_FAULTS.includes(score.end_reason)) {
      this.#halt(new AccountError(`${score.cause}`), { now: true });
    } else if (isGivenUp({ meta, score })) {
      announce(`${job.spec.arm} stays blocked on ${job.spec.task.name} while other runs succeed.`);
      this.#queue.drop(job);
    } else this.#retry(job, score);
  }

  #retry(job: Job, { end_reason, cause }: Score): void {
    const tries = (this.#tries.get(job) ?? 0) + 1;
    this.#tries.set(job, tries);
    const pause = this.#backoff.failed();
    if (pause === null) {
      this.#halt(new BlockedError(`${cause}, and no retry is left. Run it again later.`));
      return;
    }
    const isDropped = tries > this.#campaign.settings.retries ||
      (end_reason === "stalled" && tries >= MOST_STALLS);
    if (isDropped) this.#queue.drop(job);
    const outlook = isDropped ? "" : ", and the run will be tried again";
    announce(`All lanes pause for ${duration(pause)}${outlook}.`);
  }
}

/** Works through a schedule in lanes. Returns why they ended early, if they did. */
export async function runLanes(
  schedule: Schedule,
  options: LaneOptions,
): Promise<FlowbenchError | null> {
  using lanes = new Lanes(schedule, options);
  await lanes.work();
  if (lanes.halted || lanes.scoringFaults.length === 0) return lanes.halted;
  const causes = lanes.scoringFaults.map(({ message }) => message).join("\n");
  return new FlowbenchError(
    `not every run could be scored. Mend the cause, or \`retag\` the run, and resume.\n${causes}`,
  );
}
