import type { ConformanceRules, StepPattern } from "../../bench/conformance_schema.ts";
import { globMatcher } from "../../system/globs.ts";
import type { WorkerStep } from "./timeline.ts";

/** What a name in a rule stands for: a step of the config's, a `/skill`, or a kind of step. */
export function patternNamed(name: string, steps: ConformanceRules["steps"]): StepPattern {
  if (Object.hasOwn(steps, name)) return steps[name];
  return name.startsWith("/")
    ? { kind: "skill", name: name.slice(1) }
    : { kind: name as StepPattern["kind"] };
}

export function stepMatcher(pattern: StepPattern): (step: WorkerStep) => boolean {
  const [name, stage] = [pattern.name, pattern.stage].map((glob) =>
    glob ? globMatcher([glob]) : () => true
  );
  const text = new RegExp(pattern.text ?? "", "i");
  return (step) =>
    (pattern.kind === "any" || step.kinds.includes(pattern.kind)) &&
    (["by", "resumed", "ok"] as const).every((key) =>
      pattern[key] === undefined || pattern[key] === step[key]
    ) &&
    name(step.name) && stage(step.stage) && text.test(step.text);
}
