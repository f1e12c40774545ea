import { plainSkill } from "../../accounting/attribute.ts";
import type { StepPattern } from "../../bench/conformance_schema.ts";
import type { TimedEvent, ToolEvent } from "../../store/agent_event.ts";
import { callsIn, runsTests } from "../../languages/test_command.ts";
import type { TurnEvidence } from "../../store/evidence.ts";
import type { StageRules } from "../../store/meta.ts";
import { inWorkCopy, sourceMatcher } from "../../store/source_files.ts";

/** One thing that the worker did. */
export interface WorkerStep {
  /** An edit of a source file is also `code`, and a command that runs tests also `tests`. */
  kinds: StepPattern["kind"][];
  name: string;
  text: string;
  turn: number;
  stage: string;
  by: "main" | "subagent";
  resumed: boolean;
  ok: boolean;
}

export interface TimelineRules {
  stageRules: StageRules;
  workPath: string;
  testCommand: string | undefined;
}

type PartialStep = Pick<WorkerStep, "kinds" | "name" | "text"> & Partial<WorkerStep>;

/**
 * Puts a subagent's calls after the call that started it, which some CLIs report only at its end.
 * Calls read from a side file have no time of their own, so they come right after it.
 */
function toolsInOrder(events: readonly TimedEvent[]): ToolEvent[] {
  const tools = events.filter((event) => event.type === "tool");
  const starters = new Map(
    tools.filter(({ kind }) => kind === "subagent").map((tool) => [tool.id, tool]),
  );
  const ordered = new Set<ToolEvent>();
  const place = (tool: ToolEvent | undefined): void => {
    if (!tool || ordered.has(tool)) return;
    if (tool.thread !== null && tool.thread !== tool.id) place(starters.get(tool.thread));
    ordered.add(tool);
    if (tool.kind === "subagent") {
      tools.filter(({ side, thread }) => side && thread === tool.id).forEach(place);
    }
  };
  tools.forEach(place);
  return [...ordered];
}

function textsIn(input: unknown): string {
  return Object.values(Object(input)).filter((value) => typeof value === "string").join("\n");
}

function editStep(path: string, { stageRules }: TimelineRules): PartialStep {
  return {
    kinds: sourceMatcher(stageRules.source)(path) ? ["edit", "code"] : ["edit"],
    name: path,
    text: path,
  };
}

function skillStep(called: string, { stageRules }: TimelineRules): PartialStep {
  const name = plainSkill(called, stageRules);
  return { kinds: ["skill"], name, text: name };
}

function toolStep({ kind, target, input, resumed }: ToolEvent, rules: TimelineRules): PartialStep {
  if (kind === "skill") return skillStep(target, rules);
  if (kind === "edit") return editStep(inWorkCopy(target, rules.workPath), rules);
  if (kind === "subagent") {
    return { kinds: [kind], name: target, text: textsIn(input), resumed: resumed ?? false };
  }
  if (kind !== "shell") return { kinds: [], name: "", text: target };
  return {
    kinds: runsTests(callsIn(target), rules.testCommand) ? [kind, "tests"] : [kind],
    name: "",
    text: target,
  };
}

/** What a turn did, in order. Refused and failed calls are left out, except failed commands. */
export function stepsOf(
  { request, events, exit }: TurnEvidence,
  rules: TimelineRules,
): WorkerStep[] {
  const failed = new Set(
    events.flatMap((event) => event.type === "tool_result" && !event.ok ? [event.id] : []),
  );
  const ends = events.filter((event) => event.type === "end");
  const refused = new Set(ends.flatMap(({ denials }) => denials.map(({ id }) => id)));
  const called = toolsInOrder(events)
    .filter(({ id, kind }) => !refused.has(id) && (kind === "shell" || !failed.has(id)))
    .map((tool): PartialStep => ({
      ...toolStep(tool, rules),
      by: tool.thread === null ? "main" : "subagent",
      ok: !failed.has(tool.id),
    }));
  // In a design stage the driver also notes source files that a command changed.
  const unseen = (exit?.edited ?? []).filter((path) => !called.some(({ name }) => name === path));
  const answer = ends.at(-1);
  const steps: PartialStep[] = [
    ...request.command === null ? [] : [skillStep(request.command, rules)],
    ...called,
    ...unseen.map((path) => editStep(path, rules)),
    ...answer?.ending === "done"
      ? [{ kinds: ["message" as const], name: "", text: answer.text }]
      : [],
  ];
  return steps.map((step) => ({
    turn: request.turn,
    stage: request.stage,
    by: "main",
    resumed: false,
    ok: true,
    ...step,
  }));
}
