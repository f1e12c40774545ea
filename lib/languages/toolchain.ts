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

/** How a repo is installed, tested and typechecked. Most fields become keys of the task file. */
export interface Toolchain {
  /** Such as `pnpm`. */
  name: string;
  /** npm packages to put on PATH, with their versions. */
  tools?: Record<string, string>;
  env?: Record<string, string>;
  setup?: SetupSpec;
  /** Used if `setup` fails: the packages that this machine has may do. */
  fallback?: { setup?: SetupSpec };
  /** How scoring runs the tests. */
  test?: TestRun;
  /** How a developer runs them. */
  testCommand?: string;
  typecheck?: string;
  /** The commands that a worker with a listed shell may run. */
  allow: string[];
  /** Globs of the runner's config. */
  protect: string[];
}
