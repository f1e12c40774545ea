import {
  flagsToTry,
  OTHER_MANIFESTS,
  type OtherToolchain,
  otherToolchainOf,
} from "../../languages/other_toolchains.ts";
import { allRunners, languageOfTests, LANGUAGES } from "../../languages/registry.ts";
import { withReporter } from "../../languages/runner.ts";
import {
  mapSetups,
  type Setups,
  type SetupSpec,
  type TestRun,
  type Toolchain,
} from "../../languages/toolchain.ts";
import { UsageError } from "../../system/errors.ts";
import { simpleCommands } from "../../system/shell_syntax.ts";
import { allOf } from "../../system/wording.ts";
import { submodulesAt } from "../../workspace/submodules.ts";
import type { ShippedChange } from "../change/shipped_change.ts";
import { Refusal } from "../refusal.ts";

/** A set-up's folder that is a submodule is checked out before the set-up's command runs. */
function withSubmodules(toolchain: Toolchain, paths: readonly string[]): Toolchain {
  if (paths.length === 0) return toolchain;
  const extended = (setup: SetupSpec | undefined): SetupSpec => ({
    command: setup?.command ?? "true",
    files: setup?.files.length ? setup.files : [".gitmodules"],
    folders: [...paths, ...setup?.folders ?? []],
  });
  return { ...toolchain, ...mapSetups(toolchain, extended) };
}

/**
 * What the user states in place of what is detected. `none` switches a set-up or a typecheck off.
 */
export interface Stated {
  test?: string;
  format?: TestRun["format"];
  setup?: string;
  setupMakes?: string[];
  typecheck?: string;
}

const UNKNOWN: Toolchain = { name: "stated", allow: [], protect: ["Makefile", "justfile"] };

/** What a stated set-up depends on, where none is detected. */
const MANIFESTS = [...LANGUAGES.flatMap(({ installFiles }) => installFiles), ...OTHER_MANIFESTS];

/** Each program that a shell line starts, as a prefix for the allow-list. */
export function programsIn(command: string): string[] {
  return simpleCommands(command).flatMap(({ variables, words: [program] }) =>
    program.includes("$") ? [] : [program, [...variables, program].join(" ")]
  );
}

function statedTest({ test: command, format }: Stated, detected: Toolchain): TestRun | undefined {
  if (command === undefined && format) {
    throw new UsageError("--format says how to read --test. Give both.");
  }
  if (command === undefined || (command === detected.testCommand && !format)) return detected.test;
  const reporting = withReporter(command, allRunners());
  if (reporting && (format ?? reporting.format) === reporting.format) return reporting;
  return { command, format: format ?? (/\$\{?REPORT/.test(command) ? "junit" : "exit") };
}

function statedSetup(
  { setup: command, setupMakes }: Stated,
  detected: Toolchain,
): Setups {
  if (command === undefined && setupMakes) {
    throw new UsageError("--setup-makes goes with --setup. Give both.");
  }
  if (command === undefined) return detected;
  if (command === "none") return {};
  const folders = setupMakes ?? detected.setup?.folders;
  if (!folders) {
    throw new UsageError(
      "say which folders --setup fills, such as --setup-makes vendor. They are cached.",
    );
  }
  const files = detected.setup?.files.length ? detected.setup.files : MANIFESTS;
  return { setup: { command, files, folders } };
}

function noTestCommand(other: OtherToolchain | undefined): Refusal {
  const tools = allOf(LANGUAGES.flatMap(({ detects }) => detects));
  const cause = other
    ? `the project is built with ${other.name}, which is not detected. Try:\n${flagsToTry(other)}`
    : `no test command was found: ${tools} are detected. Give --test COMMAND.`;
  return new Refusal("no_test_command", cause);
}

/** The words of a test command that may name a script which runs the tests. */
function possibleScripts(command: string, change: ShippedChange): string[] {
  const [program, ...words] = simpleCommands(command).flatMap(({ words }) => words)
    .map((word) => word.replace(/^\.\//, ""));
  // An argument that the change edits may be the product, unless it is a shell script.
  const mayRunTests = (word: string): boolean =>
    /\.(sh|bash)$/.test(word) || !change.written.includes(word);
  return [program, ...words.filter(mayRunTests)];
}

/**
 * The toolchain that is detected for the language of `tests`, with what the user stated over it.
 */
export async function chooseToolchain(
  change: ShippedChange,
  { stated, tests }: { stated: Stated; tests: readonly string[] },
): Promise<Toolchain & { test: TestRun }> {
  const { trees, date } = change;
  const language = languageOfTests(tests);
  // A shell script or a fixture among the tests does not show which project is meant.
  const ofLanguage = tests.filter((path) => language.extension.test(path));
  const tested = { ...trees, tests: ofLanguage.length > 0 ? ofLanguage : tests, date };
  // A package.json beside a pom.xml does not run the Java tests.
  const other = ofLanguage.length > 0 ? undefined : otherToolchainOf(tested);
  const found = other ? null : await language.detect(tested, allRunners());
  const detected = found ?? UNKNOWN;
  const test = statedTest(stated, detected);
  if (!test) throw noTestCommand(other);
  const { setup, fallbacks } = statedSetup(stated, detected);

  // The worker has no $REPORT.
  const workerTest = stated.test?.replace(/"?\$\{?REPORT\}?"?/g, "/dev/null");
  const hasTypecheck = stated.typecheck !== "none";
  const statedPrograms = [
    ...programsIn(workerTest ?? ""),
    ...hasTypecheck ? programsIn(stated.typecheck ?? "") : [],
  ];
  const scripts = possibleScripts(stated.test ?? "", change)
    .filter((path) => trees.result.paths.includes(path) && !tests.includes(path));
  const submodules = await submodulesAt(change.gitDir, change.base);
  return {
    ...withSubmodules({ ...detected, setup, fallbacks }, submodules.map(({ path }) => path)),
    test,
    otherTests: test === detected.test ? detected.otherTests : undefined,
    testCommand: workerTest ?? detected.testCommand,
    typecheck: hasTypecheck ? stated.typecheck ?? detected.typecheck : undefined,
    allow: [...new Set([...detected.allow, ...statedPrograms])],
    protect: [...detected.protect, ...scripts],
  };
}
