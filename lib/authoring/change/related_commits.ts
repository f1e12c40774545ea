// Which commits are parts of one feature.

import { count } from "../../system/collections.ts";
import type { FileChange } from "../../system/git/diff.ts";
import { shareFoundIn } from "../../system/words.ts";
import { type Edit, linesOf, sourceEdits, stemOf } from "./shipped_change.ts";

/** A commit of the main line, with what it changes. */
export interface Step {
  id: string;
  author: string;
  subject: string;
  source: readonly Edit[];
  /** Those of `source` that are new files. */
  created: readonly string[];
  tests: readonly string[];
}

/** With more commits to source between two, they are separate pieces of work. */
const MOST_BETWEEN = 6;
const MOST_COMMITS = 8;
/** Every change adds a line to a file such as an index, so a shared file must hold real work. */
const SHARED_WORK = 0.5;
const SHARED_WORDS = 0.3;

/** By its type as a Conventional Commit, or by the subject that `git revert` writes. */
function isUpkeep({ subject }: Step): boolean {
  return /^(build|chore|ci|docs|refactor|revert|style|tests?)[(!:]|^Revert "/.test(subject);
}

export function stepOf(
  commit: Pick<Step, "id" | "author" | "subject">,
  { edits, isTest }: { edits: readonly FileChange[]; isTest: (path: string) => boolean },
): Step {
  return {
    ...commit,
    source: sourceEdits(edits, isTest),
    created: edits.filter(({ oldMode }) => oldMode === null).map(({ path }) => path),
    tests: edits.map(({ path }) => path).filter(isTest),
  };
}

function shareOfWorkIn({ source }: Step, other: Step): number {
  const shared = source.filter(({ path }) => other.source.some((edit) => edit.path === path));
  return linesOf(shared) / Math.max(1, linesOf(source));
}

/** A commit that has only the tests which the other lacks. */
function bringsTestsOf({ source, tests }: Step, other: Step): boolean {
  const tested = tests.map(stemOf).join(" ");
  return source.length === 0 && other.tests.length === 0 &&
    other.source.some(({ path }) => shareFoundIn(stemOf(path), tested) === 1);
}

export function sharesWork(a: Step, b: Step): boolean {
  return Math.max(shareOfWorkIn(a, b), shareOfWorkIn(b, a)) >= SHARED_WORK ||
    bringsTestsOf(a, b) || bringsTestsOf(b, a);
}

/** Less its type, or the words that a merge begins with. */
function topicOf({ subject }: Step): string {
  return subject.replace(/^\w+(?=[(!:])|^Merge .* from \S*?\//, "");
}

/** One file may well be changed twice for two reasons, so it takes a second sign. */
function continues(later: Step, earlier: Step): boolean {
  if (bringsTestsOf(later, earlier)) return true;
  if (!sharesWork(later, earlier) || [later, earlier].some(isUpkeep)) return false;
  const isSameWork = later.author === earlier.author &&
    Math.min(shareOfWorkIn(later, earlier), shareOfWorkIn(earlier, later)) >= SHARED_WORK;
  return isSameWork || later.source.some(({ path }) => earlier.created.includes(path)) ||
    shareFoundIn(topicOf(later), topicOf(earlier)) >= SHARED_WORDS;
}

function linesIn(steps: readonly Step[]): number {
  return linesOf(steps.flatMap(({ source }) => source));
}

export function isFeature(steps: readonly Step[]): boolean {
  return count(steps, ({ source }) => source.length > 0) > 1 &&
    steps.some(({ tests }) => tests.length > 0);
}

/** Sorts commits into chains of related ones, as they come, newest first. */
export class Chains<Member extends Step> {
  /** `idle` counts the commits to source since it last grew. */
  #open: { members: Member[]; idle: number }[] = [];
  #places = new WeakMap<Member, number>();
  #count = 0;

  /** `maxLines` is for the source of a whole chain. */
  constructor(private maxLines: number) {}

  /** Returns the chains that no older commit can join. Each is oldest first. */
  add(step: Member): Member[][] {
    this.#places.set(step, this.#count++);
    const canBeJoined = step.source.length + step.tests.length > 0;
    const own = { members: [step], idle: canBeJoined ? 0 : Infinity };
    // A commit that several later ones continue joins them all, in the place of the newest.
    this.#open = this.#open.flatMap((chain) => {
      const members = [...own.members, ...chain.members];
      const joins = chain.idle <= MOST_BETWEEN && members.length <= MOST_COMMITS &&
        linesIn(members) <= this.maxLines && chain.members.some((later) => continues(later, step));
      if (!joins) return [{ ...chain, idle: chain.idle + Number(step.source.length > 0) }];
      const isFirst = own.members.length === 1;
      own.members = members.sort((a, b) => this.#places.get(b)! - this.#places.get(a)!);
      return isFirst ? [own] : [];
    });
    if (own.members.length === 1) this.#open.push(own);
    // They leave in the order in which they began, so that the newest tasks come first.
    const firstOpen = this.#open.findIndex(({ idle }) => idle <= MOST_BETWEEN);
    return this.#open.splice(0, firstOpen < 0 ? Infinity : firstOpen).map(({ members }) => members);
  }

  /** At the end of the history. */
  rest(): Member[][] {
    return this.#open.splice(0).map(({ members }) => members);
  }
}
