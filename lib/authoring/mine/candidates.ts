import { inlineChanges } from "../../languages/inline_tests.ts";
import { count } from "../../system/collections.ts";
import { changesBetween, type FileChange } from "../../system/git/diff.ts";
import { AS_USER } from "../../system/git/fetch.ts";
import { readFileAt, type Tree } from "../../system/git/tree.ts";
import { globMatcher } from "../../system/globs.ts";
import { Chains, isFeature, type Step, stepOf } from "../change/related_commits.ts";
import { linesOf, testMatcher } from "../change/shipped_change.ts";
import { branchesWithin, firstParents, type History, type LogEntry } from "./history.ts";
import type { Rejection } from "./reasons.ts";

export interface Criteria {
  /** The most source lines that a change may add and remove. */
  maxLines?: number;
  /** Globs or folders, in one of which a change must edit source. */
  paths?: string[];
  testFiles?: string[];
  /** The most commits to look at. */
  last: number;
  /** Related commits are joined, and no others are wanted. */
  features?: boolean;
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

export const DEFAULT_MAX_LINES = { commit: 500, feature: 1000 };

interface ReadCommit extends LogEntry, Step {
  edits: FileChange[];
}

/** What may become one task. */
export interface Candidate {
  /** Oldest first. */
  commits: LogEntry[];
  /** Why it is not worth building, going by its diff alone. */
  unfit: Rejection | null;
}

/** Reads a history from its newest commit down. */
export class Candidates {
  /** Whether there are older commits than it was to look at. */
  wasCutShort = false;
  /** Among the commits that have been read. */
  #features = 0;
  readonly #chains: Chains<ReadCommit>;

  constructor(private history: History, private criteria: Criteria) {
    const { features, maxLines } = criteria;
    this.#chains = new Chains(features && maxLines || DEFAULT_MAX_LINES.feature);
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<Candidate> {
    const { last, features, testFiles } = this.criteria;
    const isTest = testMatcher(testFiles);
    let commitsRead = 0;
    for await (const entry of firstParents(this.history)) {
      this.wasCutShort = commitsRead >= last;
      if (this.wasCutShort) break;
      commitsRead++;
      const commit = await this.#read(entry, isTest);
      const ended = this.#counted(this.#chains.add(commit));
      if (features) yield* this.#asFeatures(ended);
      else yield { commits: [commit], unfit: await this.#screen([commit]) };
    }
    if (features) yield* this.#asFeatures(this.#counted(this.#chains.rest()));
  }

  /** How many features the commits that were read hold. Call it once the walk is over. */
  countFeatures(): number {
    this.#counted(this.#chains.rest());
    return this.#features;
  }

  #counted(chains: ReadCommit[][]): ReadCommit[][] {
    this.#features += count(chains, isFeature);
    return chains;
  }

  async #read(entry: LogEntry, isTest: (path: string) => boolean): Promise<ReadCommit> {
    const [base] = entry.parents;
    const edits = base ? await changesBetween(this.history.folder, [base, entry.id], AS_USER) : [];
    return { ...entry, ...stepOf(entry, { edits, isTest }), edits };
  }

  async *#asFeatures(chains: readonly ReadCommit[][]): AsyncGenerator<Candidate> {
    for (const commits of chains) {
      if (isFeature(commits)) yield { commits, unfit: await this.#screen(commits) };
      else {
        for (const commit of commits) yield { commits: [commit], unfit: { reason: "no_feature" } };
      }
    }
  }

  async #screen(commits: readonly ReadCommit[]): Promise<Rejection | null> {
    const { paths, features, maxLines = DEFAULT_MAX_LINES[features ? "feature" : "commit"] } =
      this.criteria;
    const [first] = commits;
    if (first.parents.length === 0) return { reason: "no_parent" };
    const source = commits.flatMap(({ source }) => source);
    if (source.length === 0) return { reason: "no_source" };
    if (paths) {
      const isWanted = globMatcher(paths.flatMap((path) => [path, `${path}/**`]));
      if (!source.some(({ path }) => isWanted(path))) return { reason: "outside_path" };
    }
    const hasTests = commits.some(({ tests }) => tests.length > 0) ||
      await hasInlineChanges(this.history, first, first.edits);
    if (!hasTests) return { reason: "no_tests" };
    const lines = linesOf(source);
    if (lines > maxLines) return { reason: "too_large", detail: `${lines} lines of source` };
    for (const commit of commits) {
      const branches = await branchesWithin(this.history, commit);
      if (branches > MOST_BRANCHES) return { reason: "several_changes" };
    }
    return null;
  }
}
