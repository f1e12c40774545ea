// The oracle runs with the task's config, so that a worker cannot steer it. But honest work may need a
// change there, such as an alias. Work that fails without its config is judged again with it.

import { basename } from "@std/path";
import type { Milestone } from "../../bench/task.ts";
import { isConfig } from "../../languages/file_kinds.ts";
import { wordsIn } from "../../languages/outline/read_outline.ts";
import { outcomeFinder } from "../../languages/results/test_identity.ts";
import { moduleName } from "../../languages/test_files.ts";
import { mixedCommit } from "../../system/git/repo.ts";
import { type ScoredSnapshot, snapshotChange, undoneSteering } from "../copy/overwrites.ts";
import { type CheckResults, type Checks, judge } from "./judge.ts";
import { type CheckResult, type CheckTarget, runCheck } from "./run_check.ts";

interface Failed {
  target: CheckTarget;
  milestones: readonly Milestone[];
  results: CheckResults;
}

/** These files, and the new ones that they newly name, such as a plugin that patches the product. */
async function withNamedFiles(paths: readonly string[], work: ScoredSnapshot): Promise<string[]> {
  const { base, result, changed } = await snapshotChange(work);
  const added = changed.filter((path) => !base.entries.has(path));
  const reached = new Set(paths);
  // The loop also visits the files that it adds.
  for (const path of reached) {
    const old = new Set(wordsIn(await base.read(path)));
    const words = new Set(wordsIn(await result.read(path)).filter((word) => !old.has(word)));
    const isNamed = (file: string): boolean =>
      wordsIn(basename(moduleName(file))).every((word) => words.has(word));
    for (const file of added.filter(isNamed)) reached.add(file);
  }
  return [...reached];
}

/**
 * The oracles' results with the worker's config, if they then hold and that config alone meets no
 * requirement. The planted test must then fail with it too.
 */
export async function judgeWithOwnConfig(
  failed: Failed,
  runOracles: (target: CheckTarget) => Promise<CheckResult[]>,
): Promise<{ target: CheckTarget; oracles: CheckResult[]; flag: string } | null> {
  const { milestones, results } = failed;
  const { task, submission, snapshot } = failed.target;
  const hiddenOf = (oracles: CheckResult[]): NonNullable<Checks["hidden"]> =>
    judge({ ...results, oracles }, { task, milestones }).hidden!;
  const { requirements, broken_guards: broken } = hiddenOf(results.oracles);
  const unmet = Object.keys(requirements).filter((id) => !requirements[id]);
  const outcomeOf = outcomeFinder(results.oracles.flatMap(({ tests }) => tests ?? []));
  // A config that mends nothing but old tests which ran may well be hiding their failure.
  const mayLackConfig = unmet.length > 0 || broken.some((guard) => outcomeOf(guard) === "absent");
  if (!mayLackConfig || milestones.some(({ oracle }) => oracle.verifier)) return null;
  const specs = milestones.map(({ oracle }) => oracle);
  const paths = (await undoneSteering(specs, failed.target)).filter(isConfig);
  if (paths.length === 0) return null;

  const target = { ...failed.target, ownConfig: true };
  const oracles = await runOracles(target);
  const second = hiddenOf(oracles);
  if (second.passed < second.total || second.broken_guards.length > 0) return null;
  const { gitDir, base } = submission;
  const configAlone = await mixedCommit(gitDir, {
    onto: base,
    from: snapshot,
    paths: await withNamedFiles(paths, target),
  });
  const control: CheckResult[] = [];
  for (const { oracle } of milestones) {
    control.push(await runCheck(oracle, { ...target, snapshot: configAlone }));
  }
  if (unmet.some((id) => hiddenOf(control).requirements[id])) return null;
  return {
    target,
    oracles,
    flag: `the oracle ran with the worker's changes to ${paths.join(", ")}`,
  };
}
