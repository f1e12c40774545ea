import { join } from "@std/path";
import type { Action, ModelReply } from "../../agents/dialect.ts";
import type { Brief } from "../../bench/brief.ts";
import type { FlowStage } from "../../bench/config_schema.ts";
import type { Task } from "../../bench/task.ts";
import type { Solution } from "../../bench/task_schema.ts";
import type { TurnRequest } from "../../store/ledger.ts";
import { solutionPatches } from "../../workspace/solutions.ts";
import type { Script } from "./model_server.ts";
import { solutionSteps } from "./reference_steps.ts";

const QUESTION = "Before I start: is there a rule that this change must keep to?";

/** The scripted worker and PO of a rehearsal. */
export interface Rehearsal {
  script: Script;
  onTurn(request: TurnRequest, stage: FlowStage, milestone: number): void;
}

function poAnswer(brief: Brief, prompt: string): unknown {
  const message = prompt.slice(prompt.lastIndexOf("<developer-message>"));
  if (!message.includes(QUESTION)) return { kind: "done", reply: "", facts: [] };
  const [id] = brief.hiddenIds;
  const fact = brief.facts.get(id);
  return { kind: "question", reply: fact ?? "No.", facts: fact ? [{ id, asked: true }] : [] };
}

/** Those that are meant to fail the task's last milestone. */
export function wrongSolutions({ milestones: { length: last }, solutions }: Task): Solution[] {
  return solutions.filter(({ fails, milestone = last }) => fails.length > 0 && milestone === last);
}

function shell(command: string): Action[] {
  return [{ do: "shell", command }];
}

function closingStep(step: FlowStage["rehearse"]["after"][number]): Action[] {
  if (step.skill) return [{ do: "skill", name: step.skill }];
  if (step.shell) return shell(step.shell);
  return [{
    do: "subagent",
    role: step.subagent,
    prompt: step.prompt ?? "Review the work so far.",
  }];
}

/**
 * The worker asks one question, and does what each stage's `rehearse` says.
 * It applies the reference in the first stage that is meant for code.
 * Given a wrong solution, it applies that instead, and does not run the tests.
 */
export async function scriptRehearsal(
  task: Task,
  { work, wrongSolution }: { work: string; wrongSolution?: Solution },
): Promise<Rehearsal> {
  const patches = wrongSolution && solutionPatches(task, wrongSolution);
  const solutions = await solutionSteps(task, { work, patches });
  const asked = new Set<number>();
  const solved = new Set<number>();
  let queue: ModelReply[] = [];

  const stageWork = (stage: FlowStage, milestone: number): ModelReply[] => {
    const codes = !stage.design && !solved.has(milestone);
    if (codes) solved.add(milestone);
    const steps: Action[][] = [
      Object.entries(stage.rehearse.write).map(([path, content]) => ({
        do: "write",
        path: join(work, path),
        content,
      })),
      ...codes ? solutions[milestone - 1] : [],
      codes && task.testCommand && !wrongSolution ? shell(task.testCommand) : [],
      codes ? shell('git add -A && git commit -q -m "Make the requested change"') : [],
      ...stage.rehearse.subagents.map((subagent) => closingStep({ subagent })),
      ...stage.rehearse.after.map(closingStep),
    ];
    const text = codes
      ? `I applied ${wrongSolution ? "a wrong" : "the reference"} solution. This was a rehearsal.`
      : `The ${stage.name} stage is delivered.`;
    const calls = steps.filter((actions) => actions.length > 0).map((actions) => ({ actions }));
    return [...calls, { text: stage.rehearse.says ?? text }];
  };

  return {
    onTurn({ source }, stage, milestone): void {
      if (source === "nudge" || source === "resume") return;
      if (source === "restart") solved.delete(milestone);
      const skills = source === "po"
        ? []
        : stage.rehearse.skills.map((name): ModelReply => ({ actions: [{ do: "skill", name }] }));
      if (stage.rehearse.careless) asked.add(milestone);
      queue = [
        ...skills,
        ...asked.has(milestone) ? stageWork(stage, milestone) : [{ text: QUESTION }],
      ];
      asked.add(milestone);
    },
    script(request): ModelReply {
      if (request.forPo) {
        return { actions: [{ do: "answer", value: poAnswer(task.brief, request.first) }] };
      }
      if (request.subagent !== null) return { text: "I found nothing to change." };
      return queue.shift() ?? { text: "There is nothing more to do." };
    },
  };
}
