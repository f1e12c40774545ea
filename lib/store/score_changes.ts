import type { MilestoneScore, Score } from "./score.ts";

type Value = string | number | boolean | null;

export interface ScoreChange {
  /** Its path in score.json, such as `hidden.requirements.R5`. */
  field: string;
  before: Value;
  after: Value;
}

type Field = [path: string, value: Value];

function under(prefix: string, values: object | null | undefined): Field[] {
  const plain = Object.entries(values ?? {}).filter(([, value]) =>
    value === null || typeof value !== "object"
  );
  return plain.map(([key, value]) => [`${prefix}.${key}`, value]);
}

function checkFields(
  checks: Pick<MilestoneScore, "passed" | "hidden" | "suite" | "typecheck">,
): Field[] {
  const { passed, hidden, suite, typecheck } = checks;
  return [
    ["passed", passed],
    ...under("hidden.requirements", hidden?.requirements),
    ["hidden.broken_guards", hidden?.broken_guards.join(", ") || null],
    ...under("suite", suite),
    ["typecheck", typecheck],
  ];
}

/** The values that a verdict can rest on. */
function judgedFields(score: Score): Map<string, Value> {
  if (score.status !== "scored") return new Map([["status", score.status]]);
  // The last milestone's checks are the run's own.
  const ofMilestones = score.milestones.slice(0, -1).flatMap((milestone, index) =>
    checkFields(milestone).map(([path, value]): Field => [`milestones.${index}.${path}`, value])
  );
  return new Map([
    ["status", score.status],
    ...checkFields(score),
    ...ofMilestones,
    ...under("trust", score.trust),
  ]);
}

/** What scoring a run again changed. A field that only one of the scores has is no change. */
export function scoreChanges(earlier: Score, later: Score): ScoreChange[] {
  const then = judgedFields(earlier);
  return [...judgedFields(later)].flatMap(([field, after]) => {
    const before = then.get(field);
    return before === undefined || before === after ? [] : [{ field, before, after }];
  });
}

export function describeChange({ field, before, after }: ScoreChange): string {
  return `${field} was ${before ?? "none"}, and is ${after ?? "none"}`;
}
