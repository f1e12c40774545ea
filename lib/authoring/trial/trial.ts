import { buildTask, type Task } from "../../bench/task.ts";
import { type TaskFile, taskFileSchema } from "../../bench/task_schema.ts";
import { inlineChanges } from "../../languages/inline_tests.ts";
import { isNamedLikeTest, type IsTest } from "../../languages/test_files.ts";
import type { TestRun, Toolchain } from "../../languages/toolchain.ts";
import type { BenchSandbox } from "../../sandbox/sandbox.ts";
import { lendRepo } from "../../workspace/task_repo.ts";
import type { ShippedChange } from "../change/shipped_change.ts";
import type { SharedWork } from "./shared_work.ts";
import type { Sorted } from "./test_outcomes.ts";

/** A change that is to be tried as a task. */
export interface Trial {
  name: string;
  /** A scratch bench that holds the prompt, the reference and the overlay. */
  root: string;
  /** The keys of the task file that are known without running anything. */
  known: Record<string, unknown>;
  /** The same for its oracle. */
  oracle: { overlay: string; remove?: string[] };
  change: ShippedChange;
  /** What the worker is told. */
  prompt: string;
  /** Whether the oracle decides what a file holds, as it does for a test. */
  isGiven: (path: string) => boolean;
  toolchain: Toolchain & { test: TestRun };
  /** The user did not say how results are read. */
  mayBeTap: boolean;
  /** The whole suite may wait until the task is first used. */
  defersSuite: boolean;
  sandbox: BenchSandbox;
  signal?: AbortSignal;
  shared: SharedWork;
  /** Is told each slow step. */
  progress: (step: string) => void;
}

/** What running the checks on both sides of the change showed. */
export interface Tried extends Sorted {
  setup: Toolchain["setup"];
  testCommand: Toolchain["testCommand"];
  test: TestRun & { timeoutSeconds: number };
  oracle: Trial["oracle"];
  /** The files beside its tests that the oracle takes from the change. */
  support: string[];
  suite: (Tried["test"] & { minTests?: number }) | undefined;
  findGuards?: TaskFile["findGuards"];
  typecheck: { command: string } | undefined;
  warnings: string[];
}

export const TRIAL_SECONDS = 1800;

export function withTest(trial: Trial, test: TestRun): Trial {
  return { ...trial, toolchain: { ...trial.toolchain, test } };
}

export function draftTask(trial: Trial): Task {
  const { name, root, change, known, oracle, toolchain: { setup, test, typecheck } } = trial;
  const check = { timeoutSeconds: TRIAL_SECONDS, ...test };
  const file = {
    ...known,
    setup,
    suite: check,
    typecheck: typecheck && { command: typecheck },
    oracle: { ...oracle, ...check },
  };
  const parsed = taskFileSchema.parse({ ...file, requirements: [{ id: "R1" }] });
  return lendRepo(buildTask(name, parsed, root), change.trees.base);
}

/** The layout has sorted the files that the change writes. The others go by their names. */
export async function testsOfTrial({ change, isGiven }: Trial): Promise<IsTest> {
  const inline = await inlineChanges(change.trees, change.written);
  return (path) =>
    isGiven(path) || inline.some((file) => file.path === path) ||
    !change.written.includes(path) && isNamedLikeTest(path);
}
