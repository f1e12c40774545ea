import type {
  Agent,
  Connection,
  ConnectRequest,
  Invocation,
  PoSpec,
  TurnSpec,
  Wired,
  WireRequest,
} from "../agent.ts";
import { promptAsText, REPLAYED, wireAsText } from "../as_text.ts";
import { answerAsText, type Dialect, type ModelRequest } from "../dialect.ts";
import { promptForJson } from "../json_answer.ts";
import { partsBeyondSkills, standInInstall, USUAL_LAYOUT } from "../own_command.ts";
import { type Asked, createParser } from "./parser.ts";
import STAND_IN from "./stand_in.mjs" with { type: "text" };

function turnInvocation(spec: TurnSpec): Invocation {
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
    stdin: promptAsText(spec),
    env: Object.fromEntries(
      given.flatMap(([name, value]) => value === null ? [] : [[name, String(value)]]),
    ),
    framing: { model, session: resume ?? REPLAYED, max_steps: maxSteps } satisfies Asked,
  };
}

function poInvocation(spec: PoSpec): Invocation {
  return {
    args: [],
    stdin: promptForJson(spec),
    env: { FLOWBENCH_ROLE: "po", FLOWBENCH_MODEL: spec.model },
    framing: { model: spec.model, session: REPLAYED, max_steps: 1 } satisfies Asked,
  };
}

const standInDialect: Dialect = {
  decode: ({ method, headers }, body): ModelRequest | null =>
    method === "POST" ? { ...JSON.parse(body), body, headers } : null,
  encode: (reply) => Response.json(answerAsText(reply)),
};

function wire(request: WireRequest): Wired {
  return { ...wireAsText(request, USUAL_LAYOUT), settings: {}, args: [] };
}

/**
 * A live run gets the variables that the user's `passEnv` names, and no login of any other agent.
 */
function connect({ place, install, scripted }: ConnectRequest): Connection {
  if (scripted === null) return { env: {}, paths: [] };
  const standIn = { install: standInInstall(STAND_IN, { install, place }) };
  return { env: { SCRIPTED_MODEL_URL: scripted }, paths: [], standIn };
}

/** Any executable that takes a prompt on stdin. */
export const command: Agent = {
  name: "command",
  defaultModel: "default",
  layout: USUAL_LAYOUT,
  honours: [],
  dialect: standInDialect,
  blindTo: ["skill", "subagent", "edit", "read", "shell", "other"],
  poModelFor: (model) => model,
  unsupportedParts: partsBeyondSkills,
  wire,
  connect,
  turn: turnInvocation,
  po: poInvocation,
  createParser,
};
