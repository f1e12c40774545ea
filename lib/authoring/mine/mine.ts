import { join } from "@std/path";
import { readTask } from "../../bench/task.ts";
import { inlineChanges } from "../../languages/inline_tests.ts";
import { isNamedLikeTest } from "../../languages/test_files.ts";
import { recordCheck } from "../../store/checked.ts";
import { allEnded } from "../../system/concurrency.ts";
import { FlowbenchError } from "../../system/errors.ts";
import { changesBetween, type FileChange } from "../../system/git/diff.ts";
import { AS_USER } from "../../system/git/fetch.ts";
import { readFileAt, type Tree } from "../../system/git/tree.ts";
import { globMatcher } from "../../system/globs.ts";
import { hashValue } from "../../system/hash.ts";
import { type AddContext, addTask, type BuildOptions } from "../add/add_task.ts";
import { discardHalfTasks } from "../add/publish_task.ts";
import { linesOf, sourceEdits } from "../change/shipped_change.ts";
import { Refusal } from "../refusal.ts";
import { SharedWork } from "../trial/shared_work.ts";
import { branchesWithin, firstParents, type History, type LogEntry } from "./history.ts";
import { isBuildFailure, REASONS, type Rejection } from "./reasons.ts";
import { MiningRecord } from "./record.ts";

interface Criteria {
  /** The most source lines that a change may add and remove. */
  maxLines: number;
  /** Globs or folders, in one of which a change must edit source. */
  paths?: string[];
  testFiles?: string[];
}

/** A feature's branch may take in one other. A release branch takes in many. */
const MOST_BRANCHES = 1;

/** It reads only the changed files, since a partial clone would fetch each one that is listed. */
async function hasInlineChanges(
  { folder }: History,
  { id, parents }: LogEntry,
  edits: readonly FileChange[],
): Promise<boolean> {
  const sideAt = (commit: string, side: "oldMode" | "mode"): Tree => {
    const paths = edits.filter((edit) => edit[side] !== null).map(({ path }) => path);
    const read = async (path: string): Promise<string> =>
      paths.includes(path) ? await readFileAt({ gitDir: folder, commit }, path, AS_USER) : "";
    return { paths, read };
  };
  const trees = { base: sideAt(parents[0], "oldMode"), result: sideAt(id, "mode") };
  return (await inlineChanges(trees, trees.base.paths)).length > 0;
}

/** Why a commit is not worth building, going by its diff alone. Null if it is. */
export async function screen(
  history: History,
  commit: LogEntry,
  { maxLines, paths, testFiles }: Criteria,
): Promise<Rejection | null> {
  const [base] = commit.parents;
  if (!base) return { reason: "no_parent" };
  const edits = await changesBetween(history.folder, [base, commit.id], AS_USER);
  const isTest = testFiles ? globMatcher(testFiles) : isNamedLikeTest;
  const source = sourceEdits(edits, isTest);
  if (source.length === 0) return { reason: "no_source" };
  if (paths) {
    const isWanted = globMatcher(paths.flatMap((path) => [path, `${path}/**`]));
    if (!source.some(({ path }) => isWanted(path))) return { reason: "outside_path" };
  }
  if (!edits.some(({ path }) => isTest(path)) && !await hasInlineChanges(history, commit, edits)) {
    return { reason: "no_tests" };
  }
  const lines = linesOf(source);
  if (lines > maxLines) return { reason: "too_large", detail: `${lines} lines of source` };
  if (await branchesWithin(history, commit) > MOST_BRANCHES) return { reason: "several_changes" };
  return null;
}

export interface MiningRequest extends Omit<Criteria, "testFiles"> {
  history: History;
  build: BuildOptions;
  /** How many tasks are wanted, counting those that the bench has from the commits looked at. */
  tasks: number;
  /** The most commits to look at. */
  last: number;
  lanes: number;
  /** Builds again the commits that made no task before. */
  retry: boolean;
}

export interface MinedTask {
  name: string;
  commit: string;
  subject: string;
  /** False if the bench had it already. */
  new: boolean;
  warnings: string[];
}

export interface RejectedCommit extends Rejection {
  commit: string;
  subject: string;
}

export type Outcome = MinedTask | RejectedCommit;

export interface Mined {
  /** Both newest first. */
  tasks: MinedTask[];
  rejected: RejectedCommit[];
  stopped: "tasks" | "last" | "history" | "cannot_build";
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

function taskName({ name }: History, { id }: LogEntry): string {
  const words = name.normalize().match(/[\p{L}\p{N}]+/gu) ?? ["task"];
  return `${words.join("-").slice(0, 40)}-${id.slice(0, 8)}`;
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
  readonly record: MiningRecord;
  tasksFound = 0;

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
    this.record = new MiningRecord(context.bench, hashValue(request.build));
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
    };
  }

  async #walk(): Promise<Mined["stopped"]> {
    for await (const commit of firstParents(this.#request.history)) {
      if (this.outcomes.length >= this.#request.last) return "last";
      while (this.#mustWait()) await Promise.race(this.#lanes);
      this.#context.signal?.throwIfAborted();
      const stopped = this.#reasonToStop();
      if (stopped) return stopped;
      await this.#lookAt(commit);
    }
    return "history";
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

  async #lookAt(commit: LogEntry): Promise<void> {
    const { history, build, retry } = this.#request;
    const place = this.outcomes.push(undefined) - 1;
    const about = { commit: commit.id, subject: commit.subject };
    const criteria = { ...this.#request, testFiles: build.testFiles };
    const unfit = await screen(history, commit, criteria);
    const name = this.record.taskOf(commit.id);
    if (name && unfit?.reason !== "outside_path") {
      return this.#settle(place, { name, ...about, new: false, warnings: [] });
    }
    if (unfit) {
      this.outcomes[place] = { ...about, ...unfit };
      return;
    }
    const earlier = retry ? undefined : this.record.rejectionOf(commit.id);
    if (earlier) return this.#settle(place, { ...about, ...earlier });

    // A lane that throws stays in the set, so that the walk meets its error.
    const lane = this.#build(commit).then((outcome) => {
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

  async #build(commit: LogEntry): Promise<Outcome> {
    const { history, build } = this.#request;
    const name = taskName(history, commit);
    const about = { commit: commit.id, subject: commit.subject };
    const request = {
      ...build,
      name,
      repo: history.source,
      mirror: history.folder,
      commit: commit.id,
    };
    const progress = (step: string): void => void this.steps.set(name, step);
    progress("Reading the change...");
    try {
      const { files, warnings } = await addTask(request, {
        ...this.#context,
        shared: this.#shared,
        progress,
        defersSuite: true,
        beforePublishing: (task) => this.record.expectTask(commit.id, task),
      });
      this.#hasBuilt = true;
      const { root } = this.#context.bench;
      recordCheck(readTask(join(root, files.task), root), "oracle", true);
      this.record.keepTask(commit.id);
      return { name, ...about, new: true, warnings };
    } catch (error) {
      this.#context.signal?.throwIfAborted();
      if (!(error instanceof FlowbenchError)) throw error;
      const rejection = rejectionFor(error);
      this.#remember(commit, rejection);
      return { ...about, ...rejection };
    } finally {
      this.steps.delete(name);
    }
  }

  /** A failure that may be this machine's is not held against the commit. */
  #remember(commit: LogEntry, rejection: Rejection): void {
    if (REASONS[rejection.reason].build === "works") this.#hasBuilt = true;
    if (this.#hasBuilt && rejection.reason !== "error") {
      this.record.keepRejection(commit.id, rejection);
    }
  }
}
