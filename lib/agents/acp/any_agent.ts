import type { Agent, Connection } from "../agent.ts";
import { answerAsText, type ModelRequest } from "../dialect.ts";
import { JSON_ONLY } from "../json_answer.ts";
import { decodeMessages, encodeMessage } from "../messages_api.ts";
import { partsBeyondSkills, standInInstall, USUAL_LAYOUT } from "../own_command.ts";
import { acpAgent } from "./profile.ts";

import STAND_IN from "./stand_in.mjs" with { type: "text" };

const DEFAULT_MODEL = "default";

/** Any agent that speaks the protocol, by a config's `command`. */
export const acp: Agent = acpAgent({
  name: "acp",
  defaultModel: DEFAULT_MODEL,
  layout: USUAL_LAYOUT,
  blindTo: ["skill", "subagent"],
  poModelFor: (model) => model,
  unsupportedParts: partsBeyondSkills,

  // The stand-in's tools are the script's own actions.
  dialect: {
    decode(request, body): ModelRequest | null {
      const sent = decodeMessages(request, body);
      const [session, subagent] = ["x-session", "x-subagent"].map((name) =>
        request.headers.get(name)
      );
      return sent &&
        { ...sent, session: session ?? "", subagent, forPo: sent.first.includes(JSON_ONLY) };
    },
    encode: (reply, request) =>
      encodeMessage(answerAsText(reply), request, (action) => [action.do, action]),
  },

  // A live run gets the variables that the user's `passEnv` names, and no login of any other agent.
  connect(request): Promise<Connection> {
    const { scripted, model } = request;
    if (scripted === null) return Promise.resolve({ env: {}, paths: [] });
    const env = { SCRIPTED_MODEL_URL: scripted, SCRIPTED_MODEL: model };
    return Promise.resolve({
      env,
      paths: [],
      standIn: { install: standInInstall(STAND_IN, request) },
    });
  },

  start: ({ model, effort }) => ({
    args: [],
    options: {
      ...model !== DEFAULT_MODEL && { model },
      ...effort !== null && { thought_level: effort },
    },
  }),
});
