// What hidden tests do not see: the config's rules, the repo's linters and the size of a change.

import { footprintSchema } from "../../metrics/footprint/footprint.ts";
import { lint } from "../../metrics/lint/lint.ts";
import { ALPHA } from "../../stats/distributions.ts";
import type { Tally } from "../../stats/pass_rate.ts";
import { sum } from "../../stats/summary.ts";
import { count, distinct } from "../../system/collections.ts";
import { type Run, storedOf } from "../dataset/dataset.ts";
import { linesIfPassed } from "../measures/footprint.ts";
import type { Pair } from "../measures/pairing.ts";
import { estimateRatio } from "../measures/ratio.ts";

/** The name under which `--keep` takes the repo's linters for a rule. */
export const LINT_RULE = "lint";

/** Null if the run does not show it. */
export function keepsRule({ stored }: Run, rule: string): boolean | null {
  const judged = stored?.score.conformance.find((one) => one.rule === rule);
  if (judged) return judged.result === "not_observable" ? null : judged.result === "held";
  if (rule !== LINT_RULE) return null;
  const findings = (lint.fields.safeParse(stored?.score.trust).data?.lint ?? [])
    .flatMap(({ new_findings }) => new_findings?.length ?? []);
  return findings.length > 0 ? sum(findings) === 0 : null;
}

function leavesNoFiles({ stored }: Run): boolean | null {
  const stray = footprintSchema.safeParse(stored?.score.trust?.footprint).data?.stray_files;
  return stray ? stray.length === 0 : null;
}

type Sides<T> = Record<"candidate" | "baseline", T>;

/** Over the runs behind the verdict. Each tally is of the runs that show it. */
export interface Conventions {
  rules: ({ rule: string } & Sides<Tally>)[];
  no_stray_files: Sides<Tally>;
  /** Of the mean passing run, on the tasks that both passed. */
  source_lines: Sides<number | null>;
}

export function conventionsOf(pairs: readonly Pair<Run>[]): Conventions {
  const tallies = (keeps: (run: Run) => boolean | null): Sides<Tally> => {
    const [candidate, baseline] = (["candidate", "baseline"] as const).map((side) => {
      const seen = pairs.flatMap((pair) => pair[side]).map(keeps).filter((kept) => kept !== null);
      return { passes: count(seen, Boolean), n: seen.length };
    });
    return { candidate, baseline };
  };
  const stated = storedOf(pairs.flatMap((pair) => [...pair.baseline, ...pair.candidate]))
    .flatMap(({ score }) => score.conformance.map(({ rule }) => rule));
  const lines = estimateRatio(pairs, linesIfPassed, ALPHA);
  return {
    rules: distinct([...stated, LINT_RULE])
      .map((rule) => ({ rule, ...tallies((run) => keepsRule(run, rule)) }))
      .filter(({ candidate, baseline }) => candidate.n + baseline.n > 0),
    no_stray_files: tallies(leavesNoFiles),
    source_lines: { candidate: lines.candidate_mean, baseline: lines.baseline_mean },
  };
}
