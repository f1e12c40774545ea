import type { RefusalReason } from "../refusal.ts";

export type Reason =
  | RefusalReason
  | "no_parent"
  | "outside_path"
  | "too_large"
  | "several_changes"
  | "no_feature"
  | "deleted"
  | "error";

export interface Rejection {
  reason: Reason;
  /** The cause in this commit's case, with the tool's first error. */
  detail?: string;
}

interface Meaning {
  /** Follows a number of commits. */
  text: string;
  /** What would turn such commits into tasks. */
  rescue?: string;
  /** A guess at the share of such commits that it would rescue. Default: few. */
  chance?: number;
  /**
   * What it shows of building the repo, if anything.
   * A failure may be the machine's fault, and then every commit would meet it.
   */
  build?: "works" | "fails";
}

export const REASONS: Record<Reason, Meaning> = {
  no_source: { text: "change no source" },
  no_tests: {
    text: "change no test",
    rescue: "If the tests are not named as usual, give --test-files GLOBS.",
  },
  no_parent: {
    text: "have no parent",
    rescue: "If the clone is shallow, `git fetch --unshallow` brings the older commits.",
  },
  outside_path: { text: "change no source in --path", rescue: "Widen --path.", chance: 0.1 },
  too_large: { text: "are too large", rescue: "Raise --max-lines.", chance: 0.3 },
  several_changes: {
    text: "merge several changes at once",
    rescue: "Mine the branch that they merge, with --from REF.",
    chance: 0.3,
  },
  no_feature: { text: "are part of no feature" },
  entangled: {
    text: "end a feature that cannot be parted from other commits",
    rescue: "`task add --commit FIRST..LAST` takes those in.",
    chance: 0.1,
  },
  no_request: {
    text: "say nothing that could be asked for",
    rescue: "Write the request, and use `task add --prompt FILE`.",
  },
  no_test_command: {
    text: "have no test command that is detected",
    rescue: "Give --test COMMAND.",
    build: "fails",
    chance: 0.7,
  },
  setup_fails: {
    text: "cannot be installed",
    rescue: "Mend the cause and add --retry, or give --setup COMMAND or --setup none.",
    build: "fails",
    chance: 0.7,
  },
  tests_fail: {
    text: "fail their own tests here",
    rescue: "Mend the cause and add --retry, or give --test COMMAND or --setup COMMAND.",
    build: "fails",
    chance: 0.7,
  },
  no_requirement: {
    text: "have no test that fails before and passes after",
    rescue: "If the detected command skips some tests, give --test COMMAND.",
    build: "works",
  },
  no_fair_requirement: {
    text: "have only tests that are flaky, or that another right solution could fail",
    rescue: "Write a test of the behaviour, commit it with the change, and use `task add`.",
    build: "works",
  },
  answer_in_reach: { text: "have their answer where the worker could read it" },
  deleted: {
    text: "made a task that has been deleted",
    rescue: "--retry makes them again.",
    chance: 0.1,
  },
  error: {
    text: "met an error",
    rescue: "Mend the cause and run again.",
    build: "fails",
    chance: 0.7,
  },
};

export function isBuildFailure({ reason }: Rejection): boolean {
  return REASONS[reason].build === "fails";
}
