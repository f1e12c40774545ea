import type { ConformanceRules } from "../../bench/conformance_schema.ts";
import type { Conformance } from "../../runs/score.ts";
import { type Observation, type Outcome, runCheck } from "./check.ts";

/** The first of these that any check has decides: a rule holds only if nothing about it is in doubt. */
const PRECEDENCE: [Outcome["result"], Conformance["result"]][] = [
  ["broken", "broken"],
  ["unknown", "not_observable"],
  ["held", "held"],
  ["idle", "not_observable"],
];

/** Each milestone is a session of its own, so each must keep the rules by itself. */
export function judgeRules(
  { rules, steps: names }: ConformanceRules,
  milestones: readonly Observation[],
): Conformance[] {
  return Object.entries(rules).map(([rule, checks]) => {
    const outcomes = milestones.flatMap((seen, index) =>
      checks.map((check) => runCheck(check, { seen, names })).map(({ result, detail }) => (
        { result, detail: milestones.length > 1 ? `milestone ${index + 1}: ${detail}` : detail }
      ))
    );
    const [deciding, result] = PRECEDENCE.find(([kind]) =>
      outcomes.some(({ result }) => result === kind)
    ) ??
      PRECEDENCE[1];
    const details = outcomes.filter(({ result }) => result === deciding).map(({ detail }) =>
      detail
    );
    return { rule, result, detail: [...new Set(details)].join("; ") };
  });
}
