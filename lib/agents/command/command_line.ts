import type { Invocation, PoSpec, TurnSpec, Wired } from "../agent.ts";
import { promptForJson } from "../json_answer.ts";
import { type Asked, REPLAYED } from "./parser.ts";

function promptOf(
  { command, text }: { command: string | null; text: string },
  wired: Wired,
): string {
  if (command === null) return text;
  const body = wired.expansions?.[command] ?? `/${command}`;
  return body.includes("$ARGUMENTS")
    ? body.replaceAll("$ARGUMENTS", () => text)
    : `${body}\n\n${text}`.trimEnd();
}

function replay({ history, wired }: TurnSpec): string {
  const turns = history.map((turn) =>
    `<user>\n${promptOf(turn, wired)}\n</user>\n<you>\n${turn.answer}\n</you>\n`
  );
  return `The conversation so far:\n\n${turns.join("")}\nThe user's next message:\n\n`;
}

export function turnInvocation(spec: TurnSpec): Invocation {
  const { model, resume, maxSteps } = spec;
  const given = Object.entries({
    FLOWBENCH_ROLE: "worker",
    FLOWBENCH_MODEL: model,
    FLOWBENCH_EFFORT: spec.effort,
    FLOWBENCH_SESSION: resume === REPLAYED ? null : resume,
    FLOWBENCH_MAX_STEPS: maxSteps,
    FLOWBENCH_BUDGET_USD: spec.budgetUsd,
  });
  return {
    args: [],
    stdin: (resume === REPLAYED ? replay(spec) : "") + promptOf(spec, spec.wired),
    env: Object.fromEntries(
      given.flatMap(([name, value]) => value === null ? [] : [[name, String(value)]]),
    ),
    framing: { model, session: resume ?? REPLAYED, max_steps: maxSteps } satisfies Asked,
  };
}

export function poInvocation(spec: PoSpec): Invocation {
  return {
    args: [],
    stdin: promptForJson(spec),
    env: { FLOWBENCH_ROLE: "po", FLOWBENCH_MODEL: spec.model },
    framing: { model: spec.model, session: REPLAYED, max_steps: 1 } satisfies Asked,
  };
}
