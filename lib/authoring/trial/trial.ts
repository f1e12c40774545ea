import type { TestRun, Toolchain } from "../../languages/toolchain.ts";
import type { BenchSandbox } from "../../sandbox/sandbox.ts";
import type { ShippedChange } from "../change/shipped_change.ts";
import type { SharedWork } from "./shared_work.ts";
import type { Sorted } from "./test_outcomes.ts";

/** A change that is to be tried as a task. */
export interface Trial {
  name: string;
  /** A scratch bench that holds the prompt, the reference and the overlay. */
  root: string;
  /** The git folder of a repo that holds just the base. */
  baseRepo: string;
  /** The keys of the task file that are known without running anything. */
  known: Record<string, unknown>;
  /** The same for its oracle. */
  oracle: { overlay: string; remove?: string[] };
  change: ShippedChange;
  /** Whether the oracle decides what a file holds, as it does for a test. */
  isGiven: (path: string) => boolean;
  toolchain: Toolchain & { test: TestRun };
  /** The user did not say how results are read. */
  mayBeTap: boolean;
  sandbox: BenchSandbox;
  signal?: AbortSignal;
  shared: SharedWork;
  /** Is told each slow step. */
  progress: (step: string) => void;
}

/** What running the checks on both sides of the change showed. */
export interface Tried extends Sorted {
  setup: Toolchain["setup"];
  test: TestRun & { timeoutSeconds: number };
  oracle: Trial["oracle"];
  /** The files beside its tests that the oracle takes from the change. */
  support: string[];
  suite: (Tried["test"] & { minTests: number }) | undefined;
  typecheck: { command: string } | undefined;
  warnings: string[];
}
