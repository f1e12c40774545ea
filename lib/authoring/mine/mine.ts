import { join } from "@std/path";
import { readTask } from "../../bench/task.ts";
import { recordCheck } from "../../store/checked.ts";
import { distinct } from "../../system/collections.ts";
import { allEnded } from "../../system/concurrency.ts";
import { FlowbenchError } from "../../system/errors.ts";
import { hashValue } from "../../system/hash.ts";
import { type AddContext, addTask, type BuildOptions } from "../add/add_task.ts";
import { discardHalfTasks } from "../add/publish_task.ts";
import { Refusal } from "../refusal.ts";
import { SharedWork } from "../trial/shared_work.ts";
import { type Candidate, Candidates, type Criteria } from "./candidates.ts";
import type { History } from "./history.ts";
import { isBuildFailure, REASONS, type Rejection } from "./reasons.ts";
import { MiningRecord } from "./record.ts";

export interface MiningRequest extends Omit<Criteria, "testFiles"> {
  history: History;
  build: BuildOptions;
  /** How many tasks are wanted, counting those that the bench has from the commits looked at. */
  tasks: number;
  lanes: number;
  /** Builds again the commits that made no task before. */
  retry: boolean;
}

/** A commit, or the commits of a feature. */
interface Origin {
  /** The last of `commits`. */
  commit: string;
  /** Oldest first. */
  commits: string[];
  /** That of the first. */
  subject: string;
}

export interface MinedTask extends Origin {
  name: string;
  /** False if the bench had it already. */
  new: boolean;
  warnings: string[];
}

export interface RejectedCommit extends Rejection, Origin {}

export type Outcome = MinedTask | RejectedCommit;

export interface Mined {
  /** Both newest first. */
  tasks: MinedTask[];
  rejected: RejectedCommit[];
  stopped: "tasks" | "last" | "history" | "cannot_build";
  /** How many the commits that were looked at hold. */
  features: number;
}

export interface MiningContext extends Pick<AddContext, "bench" | "sandbox" | "signal"> {
  /** Is told what came of each commit that is built. */
  onBuilt(outcome: Outcome): void;
}

/** After this many commits in a row that cannot be built, older ones are unlikely to do better. */
const PATIENCE = { untilOneBuilds: 3, afterwards: 10 };

/** Each lane holds its two sides' suites and typechecks, and an install. */
const SHARED_A_LANE = 6;

export function isTask(outcome: Outcome): outcome is MinedTask {
  return "name" in outcome;
}

function taskName({ name }: History, { commits, commit }: Origin): string {
  const words = name.normalize().match(/[\p{L}\p{N}]+/gu) ?? ["task"];
  const ends = distinct([commits[0], commit]).map((id) => id.slice(0, 8));
  return [words.join("-").slice(0, 40), ...ends].join("-");
}

function rejectionFor(error: FlowbenchError): Rejection {
  const reason = error instanceof Refusal ? error.reason : "error";
  const [cause] = error.message.split("\n");
  return { reason, detail: isBuildFailure({ reason }) ? error.message : cause };
}

/** One walk down a history. */
export class Miner {
  /** In the order of the history. A commit that is being built has none yet. */
  readonly outcomes: (Outcome | undefined)[] = [];
  /** The step that each lane is at, by its task's name. */
  readonly steps = new Map<string, string>();
  tasksFound = 0;

  readonly #record: MiningRecord;
  readonly #candidates: Candidates;
  readonly #request: MiningRequest;
  readonly #context: MiningContext;
  readonly #shared: SharedWork;
  readonly #lanes = new Set<Promise<void>>();
  #failuresInARow = 0;
  /** Whether this machine has been seen to build the repo. */
  #hasBuilt = false;

  constructor(request: MiningRequest, context: MiningContext) {
    this.#request = request;
    this.#context = context;
    this.#record = new MiningRecord(context.bench, hashValue(request.build));
    const { history, build: { testFiles } } = request;
    this.#candidates = new Candidates(history, { ...request, testFiles });
    this.#shared = new SharedWork(SHARED_A_LANE * (request.lanes + 1));
  }

  async mine(): Promise<Mined> {
    await discardHalfTasks(this.#context.bench.root);
    let stopped: Mined["stopped"];
    try {
      stopped = await this.#walk();
    } finally {
      await allEnded([...this.#lanes]);
    }
    const outcomes = this.outcomes as Outcome[];
    return {
      tasks: outcomes.filter(isTask),
      rejected: outcomes.filter((outcome): outcome is RejectedCommit => !isTask(outcome)),
      stopped: this.#reasonToStop() ?? stopped,
      features: this.#candidates.countFeatures(),
    };
  }

  async #walk(): Promise<Mined["stopped"]> {
    for await (const candidate of this.#candidates) {
      while (this.#mustWait()) await Promise.race(this.#lanes);
      this.#context.signal?.throwIfAborted();
      const stopped = this.#reasonToStop();
      if (stopped) return stopped;
      this.#lookAt(candidate);
    }
    return this.#candidates.wasCutShort ? "last" : "history";
  }

  /** A lane stays idle if the others may yet find enough, so the tasks are always the newest. */
  #mustWait(): boolean {
    const { lanes, tasks } = this.#request;
    const busy = this.#lanes.size;
    if (busy === 0) return false;
    return busy >= lanes || this.tasksFound + busy >= tasks ||
      this.#failuresInARow + busy >= this.#patience();
  }

  #patience(): number {
    const isProven = this.#hasBuilt || this.tasksFound > 0;
    return isProven ? PATIENCE.afterwards : Math.max(PATIENCE.untilOneBuilds, this.#request.lanes);
  }

  #reasonToStop(): Mined["stopped"] | null {
    if (this.tasksFound >= this.#request.tasks) return "tasks";
    return this.#failuresInARow >= this.#patience() ? "cannot_build" : null;
  }

  #lookAt({ commits: entries, unfit }: Candidate): void {
    const place = this.outcomes.push(undefined) - 1;
    const commits = entries.map(({ id }) => id);
    const about = { commit: commits.at(-1)!, commits, subject: entries[0].subject };
    const name = this.#record.taskOf(commits);
    if (name && unfit?.reason !== "outside_path" && unfit?.reason !== "no_feature") {
      return this.#settle(place, { name, ...about, new: false, warnings: [] });
    }
    if (unfit) {
      this.outcomes[place] = { ...about, ...unfit };
      return;
    }
    const earlier = this.#request.retry ? undefined : this.#record.rejectionOf(commits);
    if (earlier) return this.#settle(place, { ...about, ...earlier });

    // A lane that throws stays in the set, so that the walk meets its error.
    const lane = this.#build(about).then((outcome) => {
      this.#settle(place, outcome);
      this.#lanes.delete(lane);
      this.#context.onBuilt(outcome);
    });
    lane.catch(() => {});
    this.#lanes.add(lane);
  }

  #settle(place: number, outcome: Outcome): void {
    this.outcomes[place] = outcome;
    if (isTask(outcome)) this.tasksFound++;
    const build = isTask(outcome) ? "works" : REASONS[outcome.reason].build;
    if (build === "works") this.#failuresInARow = 0;
    if (build === "fails") this.#failuresInARow++;
  }

  async #build(about: Origin): Promise<Outcome> {
    const { history, build } = this.#request;
    const { commits } = about;
    const name = taskName(history, about);
    const request = {
      ...build,
      name,
      repo: history.source,
      mirror: history.folder,
      commit: distinct([commits[0], about.commit]).join(".."),
      only: commits,
    };
    const progress = (step: string): void => void this.steps.set(name, step);
    progress("Reading the change...");
    try {
      const { files, warnings } = await addTask(request, {
        ...this.#context,
        shared: this.#shared,
        progress,
        defersSuite: true,
        needsRequest: true,
        beforePublishing: (task) => this.#record.expectTask(commits, task),
      });
      this.#hasBuilt = true;
      const { root } = this.#context.bench;
      recordCheck(readTask(join(root, files.task), root), "oracle", true);
      await this.#record.keepTask(commits);
      return { name, ...about, new: true, warnings };
    } catch (error) {
      this.#context.signal?.throwIfAborted();
      if (!(error instanceof FlowbenchError)) throw error;
      const rejection = rejectionFor(error);
      await this.#remember(commits, rejection);
      return { ...about, ...rejection };
    } finally {
      this.steps.delete(name);
    }
  }

  /** A failure that may be this machine's is not held against the commit. */
  async #remember(commits: readonly string[], rejection: Rejection): Promise<void> {
    if (REASONS[rejection.reason].build === "works") this.#hasBuilt = true;
    if (this.#hasBuilt && rejection.reason !== "error") {
      await this.#record.keepRejection(commits, rejection);
    }
  }
}
