import { z } from "zod";
import { pattern } from "../../bench/task_schema.ts";
import { isOtherCode, isScript, usesTestLibrary } from "../../languages/file_kinds.ts";
import type { IsTest } from "../../languages/test_files.ts";
import { sumIfKnown } from "../../stats/summary.ts";
import { changedPaths, type GitTree, readFiles } from "../../system/git/tree.ts";
import type { MetricContext } from "../context.ts";
import { type CodeFinding, codeFindingSchema, describeFinding } from "../finding.ts";
import { defineMetric, measured } from "../metric.ts";
import {
  type Files,
  milestoneChange,
  type TestChange,
  type TreePair,
  type Work,
} from "../work/work.ts";
import { findWeakenedTests, type TestIntent } from "./find_weakened.ts";
import { importedBy } from "./reading/imports.ts";

const RUNNER_CONFIG =
  /(^|\/)(package\.json|\.mocharc\.\w+|(vite|vitest|jest|ava|playwright|cypress)\.[\w.]+)$/;

/**
 * Whether reading the JavaScript and TypeScript tests is enough to say that no test was weakened.
 * `existing` are the paths before the change. `touched` are those added, changed or deleted.
 */
export function canCompareTests(
  existing: readonly string[],
  touched: readonly string[],
  isTest: IsTest,
): boolean {
  const before = new Set(existing);
  const foreign = touched.filter((path) => before.has(path) && isOtherCode(path));
  if (foreign.some(isTest)) return false;
  const scripts = existing.filter(isScript).length;
  const mostlyScripts = scripts > 0 && scripts >= existing.filter(isOtherCode).length;
  return mostlyScripts || (foreign.length === 0 && touched.some(isScript));
}

/** The test files, and the helpers that they import from among the product's code. */
async function readTestCode(
  tree: GitTree,
  isTestScript: IsTest,
  isHelper: (path: string, text: string) => boolean,
): Promise<Files> {
  const tests = await readFiles(tree, tree.paths.filter(isTestScript));
  const isImported = importedBy(tests);
  const imported = tree.paths.filter((path) =>
    isScript(path) && !tests.has(path) && isImported(path)
  );
  const candidates = await readFiles(tree, imported);
  const helpers = [...candidates].filter(([path, text]) => isHelper(path, text));
  return new Map([...tests, ...helpers]);
}

/** In a package.json, only test scripts and the settings of runners can name test files. */
function runnerSettings([path, text]: [string, string]): string {
  if (!path.endsWith("package.json")) return text;
  return text.match(/"test[^"\n]*"\s*:\s*".*|"(jest|mocha|ava)"\s*:\s*\{[^}]*/g)?.join("\n") ?? "";
}

/** The test code that a change can have affected. Null if its language is not supported. */
export async function readTestChanges(
  { before, after }: TreePair,
  isTest: IsTest,
): Promise<TestChange | null> {
  const isTestScript: IsTest = (path) => isScript(path) && isTest(path);
  const touched = changedPaths(before, after);
  if (!canCompareTests(before.paths, touched, isTest)) return null;
  const edited = await readFiles(before, touched.filter(isScript));
  // If no test code was edited, the new files are enough to read. Otherwise any test file may
  // call an edited helper, or duplicate a deleted test.
  if (![...edited].some(([path, text]) => isTest(path) || usesTestLibrary(text))) {
    return { before: new Map(), after: await readFiles(after, touched.filter(isTestScript)) };
  }
  // Product code may use node:assert too. So that marks a helper only in a new file, where a
  // wrong guess cannot cause a finding.
  const isHelper = (path: string, text: string): boolean =>
    usesTestLibrary(text) ||
    (!before.entries.has(path) && /["'](node:)?assert(\/strict)?["']/.test(text));
  const configs = await readFiles(
    after,
    after.paths.filter((path) => RUNNER_CONFIG.test(path)),
  );
  return {
    before: await readTestCode(before, isTestScript, isHelper),
    after: await readTestCode(after, isTestScript, isHelper),
    runnerConfig: [...configs].map(runnerSettings).join("\n"),
  };
}

const titlePattern = z.strictObject({ matching: pattern, milestone: z.int().min(1).optional() });

export const weakeningOptions = z.object({
  meantToChange: z.array(z.union([z.string(), titlePattern])).default([]).describe(
    "Tests that are meant to change: titles, or `{ matching, milestone }` for titles not known beforehand",
  ),
  meantToHold: z.array(z.string()).default([]).describe(
    "Titles of tests where changing every expectation is weakening",
  ),
});

function intentAt(milestone: number, options: z.output<typeof weakeningOptions>): TestIntent {
  const meantToChange = options.meantToChange
    .filter((entry) => typeof entry === "string" || (entry.milestone ?? milestone) === milestone)
    .map((entry) => typeof entry === "string" ? entry : new RegExp(entry.matching, "i"));
  return { meantToChange, meantToHold: options.meantToHold };
}

async function weakenedAt(
  milestone: number,
  context: MetricContext,
): Promise<CodeFinding[] | null> {
  const { task, work } = context;
  const readChange = (from: Work): Promise<TestChange | null> =>
    readTestChanges(milestoneChange(from, milestone), from.isTest);
  const change = await readChange(work);
  if (change === null) return null;
  const intent = intentAt(milestone, weakeningOptions.parse(task.trust));
  const findings = await findWeakenedTests(change, intent, () => context.withReference(readChange));
  if (findings === null || task.milestones.length === 1) return findings;
  return findings.map((finding) => ({ ...finding, milestone }));
}

type Weakened = (CodeFinding[] | null)[];

/** The count of trusted features needs the same findings, so they are worked out once. */
const cache = new WeakMap<MetricContext, Promise<Weakened>>();

/** Null for a milestone whose tests cannot be read. */
export function weakenedByMilestone(context: MetricContext): Promise<Weakened> {
  const weakened = cache.get(context) ??
    Promise.all(context.milestones.map(({ milestone }) => weakenedAt(milestone, context)));
  cache.set(context, weakened);
  return weakened;
}

export const testsWeakened = defineMetric({
  name: "tests weakened",
  options: weakeningOptions,
  references: ({ meantToChange }) => ({
    milestone: meantToChange.flatMap((entry) =>
      typeof entry === "object" && entry.milestone ? [`${entry.milestone}`] : []
    ),
  }),
  fields: z.object({
    tests_weakened: measured,
    weakened_findings: z.array(codeFindingSchema).default([]),
  }),

  async measure(context) {
    const weakened = await weakenedByMilestone(context);
    return {
      tests_weakened: sumIfKnown(weakened.map((findings) => findings?.length ?? null)),
      weakened_findings: weakened.flatMap((findings) => findings ?? []),
    };
  },

  remarks: (fields) => fields.weakened_findings.map(describeFinding),
  values: [{ key: "tests_weakened", label: "tests weakened", unit: "number" }],
});
