import { UsageError } from "../../system/errors.ts";
import { treeAt } from "../../system/git_tree.ts";
import type { ShippedChange } from "../shipped_change.ts";
import { detectNode } from "./node.ts";
import { detectPython } from "./python.ts";
import { withReporter } from "./reporters.ts";
import type { TestRun, Toolchain } from "./toolchain.ts";

/** What the user states in place of what is detected. `none` switches a set-up or a typecheck off. */
export interface Stated {
  test?: string;
  format?: TestRun["format"];
  setup?: string;
  setupMakes?: string[];
  typecheck?: string;
}

const UNKNOWN: Toolchain = { name: "stated", allow: [], protect: ["Makefile", "justfile"] };

const MANIFESTS = [
  ...[
    "go.{mod,sum}",
    "Cargo.{toml,lock}",
    "Gemfile{,.lock}",
    "composer.{json,lock}",
    "mix.{exs,lock}",
  ],
  ...["pom.xml", "*.gradle{,.kts}", "*.csproj"],
];

/** Each program that a shell line starts, as a prefix for the allow-list. */
export function programsIn(command: string): string[] {
  return command.split(/&&|\|\||[;|\n]/).flatMap((part) => {
    const [, variables = "", program] = /^[\s(]*((?:\w+=\S+\s+)*)([\w./-]+)/.exec(part) ?? [];
    return program ? [program, `${variables}${program}`] : [];
  });
}

function statedTest({ test: command, format }: Stated, detected: Toolchain): TestRun | undefined {
  if (command === undefined && format) {
    throw new UsageError("--format says how to read --test. Give both.");
  }
  if (command === undefined || (command === detected.testCommand && !format)) return detected.test;
  const reporting = withReporter(command);
  if (reporting && (format ?? reporting.format) === reporting.format) return reporting;
  return { command, format: format ?? (/\$\{?REPORT/.test(command) ? "junit" : "exit") };
}

function statedSetup(
  { setup: command, setupMakes }: Stated,
  detected: Toolchain,
): Pick<Toolchain, "setup" | "fallback"> {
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
  return { setup: { command, files: detected.setup?.files ?? MANIFESTS, folders } };
}

/** The repo's toolchain, with what the user stated laid over it. In a repo of two languages, the change's tests decide. */
export async function chooseToolchain(
  change: ShippedChange,
  { stated, tests }: { stated: Stated; tests: readonly string[] },
): Promise<Toolchain & { test: TestRun }> {
  const [before, after] = [
    await treeAt(change.gitDir, change.base),
    await treeAt(change.gitDir, change.commit),
  ];
  const found = tests.some((path) => path.endsWith(".py"))
    ? await detectPython(before, after)
    : await detectNode(before);
  const detected = found ?? UNKNOWN;
  const test = statedTest(stated, detected);
  if (!test) {
    throw new UsageError(
      "no test command was found: npm, pnpm, yarn and pytest are detected. Give --test COMMAND.",
    );
  }
  const { setup, fallback } = statedSetup(stated, detected);
  // The worker has no $REPORT.
  const testCommand = stated.test?.replace(/"?\$\{?REPORT\}?"?/g, "/dev/null") ??
    detected.testCommand;
  const typecheck = stated.typecheck === "none"
    ? undefined
    : stated.typecheck ?? detected.typecheck;
  const own = [stated.test && testCommand, stated.typecheck && typecheck].flatMap((line) =>
    programsIn(line ?? "")
  );
  const [program, ...words] = (stated.test?.split(/\s+/) ?? []).map((word) =>
    word.replace(/^\.\//, "")
  );
  // Any other file that the change edits may be the product, which the test command is given.
  const isRunner = (word: string): boolean =>
    /\.(sh|bash)$/.test(word) || !change.written.includes(word);
  const scripts = [program, ...words.filter(isRunner)].filter((word) => after.paths.includes(word));
  return {
    ...detected,
    setup,
    fallback,
    test,
    testCommand,
    typecheck,
    allow: [...new Set([...detected.allow, ...own])],
    protect: [...detected.protect, ...scripts.filter((script) => !tests.includes(script))],
  };
}
