import type { CheckSpec, SetupSpec } from "../../bench/task_schema.ts";

export type TestRun = Pick<CheckSpec, "command" | "format">;

/** How a repo is installed, tested and typechecked. */
export interface Toolchain {
  /** Such as `pnpm`. */
  name: string;
  tools?: Record<string, string>;
  env?: Record<string, string>;
  setup?: SetupSpec;
  /** For where `setup` fails: the packages that this machine has may do. */
  fallback?: { setup?: SetupSpec };
  test?: TestRun;
  testCommand?: string;
  typecheck?: string;
  allow: string[];
  /** The runner's config. */
  protect: string[];
}
