import { duration, spentDollars } from "../system/text.ts";
import { isPoLowerBound, type MilestoneScore, type Score } from "./score.ts";

/** `hidden 5/5, suite 39/39, typecheck green` */
export function describeChecks(
  { hidden, suite, typecheck }: Pick<MilestoneScore, "hidden" | "suite" | "typecheck">,
): string {
  const guards = hidden?.broken_guards.length;
  return [
    hidden && `hidden ${hidden.passed}/${hidden.total}`,
    guards && `${guards} earlier ${guards === 1 ? "test" : "tests"} broken`,
    suite && `suite ${suite.passed}/${suite.total}${suite.green ? "" : " (red)"}`,
    typecheck !== null && `typecheck ${typecheck ? "green" : "red"}`,
  ].filter(Boolean).join(", ");
}

export function describeScore(score: Score): string {
  const po = spentDollars(score.usd_po, isPoLowerBound(score));
  const spend = [
    `${spentDollars(score.usd, score.usd_is_lower_bound)} (PO ${po})`,
    `${score.turns} ${score.turns === 1 ? "turn" : "turns"}`,
    duration(score.wall_s),
    ...score.meter === "unmetered" ? ["not metered"] : [],
    ...score.caps.map((cap) => `hit ${cap}`),
  ].join(", ");
  const mark = score.rehearsal ? "[rehearsal] " : "";
  if (score.status !== "scored") return `${mark}${score.status} after ${spend}: ${score.cause}`;
  return `${mark}${score.passed ? "passed" : "failed"}: ${describeChecks(score)}; ${spend}`;
}
