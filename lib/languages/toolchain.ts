export interface TestRun {
  command: string;
  /** How its results are read. */
  format: string;
}

export interface SetupSpec {
  command: string;
  /** Globs of the files that decide what is installed. */
  files: string[];
  /** What it makes. */
  folders: string[];
}

export interface Setups {
  setup?: SetupSpec;
  /** Tried in turn if `setup` fails. `instead` follows "so the task". */
  fallbacks?: { setup?: SetupSpec; instead: string }[];
}

/** How a repo is installed, tested and typechecked. Most fields become keys of the task file. */
export interface Toolchain extends Setups {
  /** Such as `pnpm`. */
  name: string;
  /** npm packages to put on PATH, with their versions. */
  tools?: Record<string, string>;
  env?: Record<string, string>;
  /** How scoring runs the tests. */
  test?: TestRun;
  /** How a developer runs them. */
  testCommand?: string;
  /** Other ways to run them, such as after a build. One that passes more of them is taken. */
  otherTests?: { test: TestRun; testCommand?: string }[];
  typecheck?: string;
  /** What may keep the install or the tests from working here, each with the way out. */
  doubts?: string[];
  /** The commands that a worker with a listed shell may run. */
  allow: string[];
  /** Globs of the runner's config. */
  protect: string[];
}

export function mapSetups(
  { setup, fallbacks }: Setups,
  change: (setup: SetupSpec | undefined) => SetupSpec | undefined,
): Setups {
  return {
    setup: change(setup),
    fallbacks: fallbacks?.map((fallback) => ({ ...fallback, setup: change(fallback.setup) })),
  };
}
