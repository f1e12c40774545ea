import type { Invocation, PoSpec, TurnSpec } from "../agent.ts";
import { promptForJson } from "../json_answer.ts";
import { codexHome } from "./connect.ts";
import { loadServers } from "./mcp.ts";
import type { Asked } from "./parser.ts";
import { followRollouts } from "./rollouts.ts";

// The hook is our own guard, which is written anew for each run and so has no stored trust.
const EXEC = ["exec", "--json", "--skip-git-repo-check", "--dangerously-bypass-hook-trust"];

function settings(values: Record<string, string | number | boolean>): string[] {
  return Object.entries(values).flatMap(
    ([key, value]) => ["-c", `${key}=${JSON.stringify(value)}`],
  );
}

export function turnInvocation(spec: TurnSpec): Invocation {
  const { wired, model, command, resume, effort } = spec;
  loadServers(spec);
  const skill = command && (wired.commands[command] ?? command);
  return {
    args: [
      ...EXEC,
      // A repo's rule that asks before a command would refuse it, since nobody is there to answer.
      "--ignore-rules",
      // Its own sandbox cannot nest in ours, and blocks `git commit`.
      // Flags after `resume` would be dropped.
      ...["--model", model, "--sandbox", "danger-full-access"],
      ...settings(effort === null ? {} : { model_reasoning_effort: effort }),
      ...wired.args,
      ...resume === null ? [] : ["resume", resume],
      "-",
    ],
    stdin: skill ? `$${skill} ${spec.text}`.trimEnd() : spec.text,
    env: wired.env,
    framing: { model, skill, max_steps: spec.maxSteps, logged: true } satisfies Asked,
    journal: followRollouts(codexHome(spec.place.home)),
  };
}

const NO_TOOLS = {
  "project_doc_max_bytes": 0,
  "skills.include_instructions": false,
  "agents.enabled": false,
  "features.multi_agent": false,
  "features.multi_agent_v2": false,
  "features.shell_tool": false,
  "features.view_image": false,
};

export function poInvocation(spec: PoSpec): Invocation {
  return {
    args: [
      ...EXEC,
      "--ephemeral",
      "--model",
      spec.model,
      "--sandbox",
      "read-only",
      ...settings(NO_TOOLS),
      "-",
    ],
    stdin: promptForJson(spec),
    framing: { model: spec.model, skill: null, max_steps: 1, logged: false } satisfies Asked,
  };
}
