import type { Tree } from "../system/git/tree.ts";
import type { ConfigFiles } from "./config_files.ts";
import type { Linter } from "./linter.ts";
import type { Grammar } from "./outline/grammar.ts";
import type { PackageManager } from "./package_manager.ts";
import type { TestResult } from "./results/test_identity.ts";
import type { Runner } from "./runner.ts";
import type { SetupSpec, Toolchain } from "./toolchain.ts";

/** A project before a change, and after it. */
export interface Trees {
  base: Tree;
  result: Tree;
}

/** What a task is made from. */
export interface TestedChange extends Trees {
  /** The files whose tests the change adds or edits. They show which project is meant. */
  tests?: readonly string[];
  /** When it was made. */
  date?: Date;
}

/** The texts of some files of one folder, by their paths. */
export type Files = Map<string, string>;

/** A source file, taken apart. */
export interface SplitSource {
  product: string;
  tests: string;
}

/** All that flowbench knows of a programming language. See docs/extending.md. */
export interface Language extends FileKinds, ConfigFiles, Installing, Testing, OnTheMachine {
  /** Such as `Python`. */
  name: string;
  /** The tools that `detect` finds, for the message that says none was found. */
  detects: string[];
  /**
   * How the project is installed and tested; null if it is not in this language.
   * `runners` are those of every language, since a project's script may call any of them.
   */
  detect(change: TestedChange, runners: readonly Runner[]): Promise<Toolchain | null>;
  /** For the interface in a prompt. Left out, every word outside a comment counts as a name. */
  grammar?: Grammar;
  /** The linters and formatters that a project may have set up. */
  linters?: Linter[];
}

interface FileKinds {
  /** Matches the path of a source file or a test. */
  extension: RegExp;
  /** Matches other files that import modules, such as components and type stubs. */
  relatedExtension?: RegExp;
  /** File names, less the extension, that are imported by the name of their folder. */
  folderModules?: string[];
  /** Default: `//`. */
  lineComment?: string;
  /** Globs of the files that belong to the tests, beyond the names usual in all languages. */
  testFiles?: string[];
  /** Matches the path of a file that the compiler builds only into tests. */
  neverShipped?: RegExp;
  /** For a language that keeps tests in the file that they test. */
  splitInlineTests?(source: string): SplitSource;
  /** Where tests and source share one scope: the tests, with each name of the source left to it. */
  avoidClashes?(tests: Files, source: Files): Promise<Files>;
  /** Matches the text of a file that holds tests. */
  declaresTests: RegExp;
  /** Matches the text of a test, or of a helper that only tests can use. */
  usesTestLibrary?: RegExp;
}

interface Installing {
  /** A task that protects this file is in this language. */
  manifest: string;
  /** Globs of the files that say what is to be installed. */
  installFiles: string[];
  /** The set-up that also installs what a worker added; undefined if the task's own will do. */
  setupAfter(setup: SetupSpec | undefined, trees: Trees): Promise<SetupSpec | undefined>;
  /** A set-up's command, changed so that neither a stale lock file nor a date can stop it. */
  unpinned?(command: string): string;
  /** The installed folders that hold a later release of the project than its `base`. */
  laterReleases?(base: Tree, installed: Tree): Promise<string[]>;
}

interface OnTheMachine {
  /** Its compiler or runtime, which a sandbox must find behind a version manager's shim. */
  program?: ToolchainProgram;
  /** The user's variables that it needs in a sandbox. `*` at the end matches any rest. */
  variables?: string[];
  /** Each names a file of the certificates that its tools are to trust. */
  certificateVariables?: string[];
  packageManagers?: PackageManager[];
}

/** A way in which a runner reports its tests. */
export interface ReportFormat {
  /** Null for text that is no such report. */
  parse(text: string): TestResult[] | null | Promise<TestResult[] | null>;
  /** With nothing at `$REPORT`, it is read from the check's output. */
  isPrinted?: boolean;
  /** The check's output as a person would read it. Default: as it is. */
  plainOutput?(output: string): string;
}

interface Testing {
  runners: Runner[];
  /** By the name that a task's `format` gives. JUnit and TAP belong to no language. */
  reportFormats?: Record<string, ReportFormat>;
  /** How a worker runs tests. Each matches a command from its program's name on. */
  testCalls?: RegExp[];
  /** Each matches what only starts another program, such as `uv run`. */
  launchers?: RegExp[];
  /** Files that every check is given, each under the variable that holds its path. */
  checkFiles?: Record<string, { name: string; text: string }>;
  /** Variables that seed the runtime's own randomness. */
  seedVariables?: string[];
  /** The call, made to run only the tests in these files of the repo. Default: append them. */
  selectFiles?(call: string, paths: readonly string[]): string;
  /** The call, made to run only the tests with these titles; null if its runner is unknown. */
  selectTests?(call: string, titles: readonly string[]): string | null;
  /** The command less its steps that only build, for a copy in which it has run before. */
  withoutBuild?(command: string): string;
  testNaming?: TestNaming;
  /** Left out, scoring plants no test in this language. */
  planting?: Planting;
}

/** How a runner's report names tests. Each method gives nothing for a name of another form. */
export interface TestNaming {
  /** The files that a test's group may stand for, the likeliest first. */
  filesOf(group: string): string[];
  /** Splits the name of one case of a parametrised test. */
  splitCase(name: string): { test: string; parameters: string } | undefined;
  /** A name that is an identifier, in words. */
  inWords(name: string): string | undefined;
}

/** Scoring adds a test that must fail to a hidden file, to catch work that makes all tests pass. */
export interface Planting {
  /** Matches a file to which a test can be added in the way that it declares its own. */
  declaresTests: RegExp;
  /** Code for the file's end: a test that fails, unless one of its false claims is let through. */
  failingTest(test: PlantedTest): string;
  /** The file, changed so that it empties itself on disk before its tests run. */
  selfErasing?(source: string, place: FilePlace): string;
}

/** Where a check has a file: at `path`, below the folder that `variable` names. */
export interface FilePlace {
  variable: "WORK" | "HIDDEN";
  path: string;
}

export interface PlantedTest {
  /** An identifier in any language. */
  name: string;
  /** What the test says when it fails. */
  message: string;
  /** The text of the hidden file that it is added to. */
  source: string;
}

export interface ToolchainProgram {
  name: string;
  /** The arguments that make it print the folder that holds its bin/. */
  printsRoot: string[];
  /** The arguments that make it print its version. */
  printsVersion: string[];
  /** That folder holds nothing else, and the program needs all of it. */
  ownsRoot?: boolean;
}
