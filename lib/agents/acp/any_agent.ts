import type { Agent, Connection } from "../agent.ts";
import { messagesDialect } from "../messages_api.ts";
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
  dialect: messagesDialect((action) => [action.do, action], (headers) => (
    { session: headers.get("x-session") ?? "", subagent: headers.get("x-subagent") }
  )),

  // A live run gets the variables that the user's `passEnv` names, and no login of any other agent.
  connect(request): Connection {
    const { scripted, model } = request;
    if (scripted === null) return { env: {}, paths: [] };
    const env = { SCRIPTED_MODEL_URL: scripted, SCRIPTED_MODEL: model };
    return {
      env,
      paths: [],
      standIn: { install: standInInstall(STAND_IN, request) },
    };
  },

  start: ({ model, effort }) => ({
    args: [],
    options: {
      ...model !== DEFAULT_MODEL && { model },
      ...effort !== null && { thought_level: effort },
    },
  }),
});
