import type { Check, ConformanceRules, StepPattern } from "../../bench/conformance_schema.ts";
import { globMatcher } from "../../system/globs.ts";
import type { WorkerStep } from "./timeline.ts";

/** What a name in a rule stands for: a step of the config's, a `/skill`, or a kind of step. */
function patternNamed(name: string, steps: ConformanceRules["steps"]): StepPattern {
  if (Object.hasOwn(steps, name)) return steps[name];
  return name.startsWith("/")
    ? { kind: "skill", name: name.slice(1) }
    : { kind: name as StepPattern["kind"] };
}

function stepMatcher(pattern: StepPattern): (step: WorkerStep) => boolean {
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

/** All that is known of one milestone. */
export interface Observation {
  steps: readonly WorkerStep[];
  /** Those that the worker made or changed. */
  files: readonly string[];
  /** Why steps may be missing from the end: the work was stopped before the worker was done. */
  cutShort: string | null;
  /** Why steps may be missing anywhere. */
  damaged: string | null;
  /** Kinds of step that this agent's evidence does not show. */
  blindTo: readonly string[];
}

/** `idle`: the occasion did not arise. `unknown`: it may have, and the evidence cannot say. */
export interface RuleOutcome {
  result: "held" | "broken" | "idle" | "unknown";
  detail: string;
}

/** The kinds of tool call that a derived kind of step is read from. */
const SEEN_AS: Record<string, string[]> = {
  code: ["edit"],
  tests: ["shell"],
  any: ["edit", "shell"],
};

function describe({ turn, name, text }: WorkerStep, as: string): string {
  const which = name || text.split("\n")[0].slice(0, 60);
  return `turn ${turn}: ${as === `/${which}` ? as : `${as} (${which})`}`;
}

function held(detail: string): RuleOutcome {
  return { result: "held", detail };
}

function idle(name: string): RuleOutcome {
  return { result: "idle", detail: `no ${name} was seen` };
}

/** Something missing breaks a rule only if it cannot have been lost or cut off. */
function missing(detail: string, doubt: string | null): RuleOutcome {
  return doubt
    ? { result: "unknown", detail: `${detail}, but ${doubt}` }
    : { result: "broken", detail };
}

function relationOf({ is, followedBy, before, precededBy, since }: Check): string {
  if (is) return is;
  if (followedBy) return `followed by ${followedBy}${before ? ` before the next ${before}` : ""}`;
  return `preceded by ${precededBy}${since ? ` since the last ${since}` : ""}`;
}

class Checker {
  constructor(private seen: Observation, private names: ConformanceRules["steps"]) {}

  /** The positions in the timeline of the steps with this name. */
  find(name: string | undefined): number[] {
    if (name === undefined) return [];
    const matches = stepMatcher(patternNamed(name, this.names));
    return this.seen.steps.flatMap((step, index) => matches(step) ? [index] : []);
  }

  file(glob: string): RuleOutcome {
    const written = this.find("edit").map((index) => this.seen.steps[index].name);
    const found = [...this.seen.files, ...written].find(globMatcher([glob]));
    return found
      ? held(`${found} was written`)
      : missing(`no file matches ${glob}`, this.seen.cutShort);
  }

  never(name: string): RuleOutcome {
    const [first] = this.find(name);
    if (first !== undefined) {
      return { result: "broken", detail: describe(this.seen.steps[first], name) };
    }
    return this.seen.damaged
      ? missing(`no ${name} was seen`, this.seen.damaged)
      : held(`no ${name}`);
  }

  some(name: string, { after, atLeast = 1, atMost = Infinity }: Check): RuleOutcome {
    const [start] = this.find(after);
    const count = this.find(name).filter((index) => index > (start ?? -1)).length;
    if (after !== undefined && start === undefined && count >= atLeast) {
      return { result: "unknown", detail: idle(after).detail };
    }
    const what = after === undefined ? name : `${name} after the first ${after}`;
    if (count > atMost) {
      return { result: "broken", detail: `${count} × ${what}, of ${atMost} that are allowed` };
    }
    if (count >= atLeast) return held(`${count} × ${what}`);
    const detail = count === 0 ? `no ${what}` : `${count} × ${what}, of ${atLeast} that are due`;
    return missing(detail, this.seen.damaged ?? this.seen.cutShort);
  }

  each(name: string, check: Check): RuleOutcome {
    const { precededBy, since, followedBy, before, is } = check;
    const { steps, damaged, cutShort } = this.seen;
    const subjects = this.find(name);
    if (subjects.length === 0) return idle(name);
    const partners = this.find(precededBy ?? followedBy ?? is);
    const bounds = this.find(since ?? before);
    const nextBound = (index: number): number => bounds.find((bound) => bound > index) ?? Infinity;
    const satisfied = (index: number): boolean => {
      if (is) return partners.includes(index);
      const [from, to] = followedBy
        ? [index, nextBound(index)]
        : [bounds.findLast((at) => at < index) ?? -1, index];
      return partners.some((partner) => partner > from && partner < to);
    };
    const relation = relationOf(check);
    const failure = subjects.find((index) => !satisfied(index));
    if (failure === undefined) return held(`each of ${subjects.length} × ${name} is ${relation}`);
    const couldStillCome = followedBy && nextBound(failure) === Infinity;
    const doubt = is ? null : damaged ?? (couldStillCome ? cutShort : null);
    return missing(`${describe(steps[failure], name)} is not ${relation}`, doubt);
  }
}

export function checkRule(
  check: Check,
  context: { seen: Observation; names: ConformanceRules["steps"] },
): RuleOutcome {
  const { seen, names } = context;
  const { file, atLeast: _least, atMost: _most, ...named } = check;
  const unseen = Object.values(named).map((name) => patternNamed(name, names).kind)
    .flatMap((kind) => SEEN_AS[kind] ?? kind).find((kind) => seen.blindTo.includes(kind));
  if (unseen) {
    return {
      result: "unknown",
      detail: `this agent showed no ${unseen} calls, and may not report them`,
    };
  }
  const checker = new Checker(seen, names);
  if (check.when !== undefined && checker.find(check.when).length === 0) return idle(check.when);
  if (file !== undefined) return checker.file(file);
  if (check.never !== undefined) return checker.never(check.never);
  return check.some !== undefined
    ? checker.some(check.some, check)
    : checker.each(check.each as string, check);
}
