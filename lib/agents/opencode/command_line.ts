import { join } from "@std/path";
import { exists, unlessDenied } from "../../system/files.ts";
import { createTail } from "../../system/lines.ts";
import type { Invocation, Place, PoSpec, TurnSpec } from "../agent.ts";
import { promptForJson } from "../json_answer.ts";
import { serverSettings } from "./mcp.ts";
import { JOURNAL_VARIABLE, observerPath, STEPS_VARIABLE } from "./layout.ts";
import type { Asked } from "./parser.ts";

interface Call extends Asked {
  place: Place;
  settings: Record<string, unknown>;
  maxSteps: number;
}

export function fileUrl(path: string): string {
  return `file://${path.split("/").map(encodeURIComponent).join("/")}`;
}

function invocation(
  { place, settings, maxSteps, model, agent }: Call,
  own: Invocation,
): Invocation {
  const journal = join(place.home, ".flowbench", `${crypto.randomUUID()}.jsonl`);
  const tail = createTail();
  // Ours is last, so that it sees a message as the other plugins left it.
  const plugin = [...settings.plugin as string[] ?? [], fileUrl(observerPath(place.home))];
  return {
    // Without a title, a call is made for one and counted nowhere.
    args: ["run", "--format", "json", "--title", "task", "--model", model, ...own.args],
    stdin: own.stdin,
    env: {
      ...own.env,
      OPENCODE_CONFIG_CONTENT: JSON.stringify({ ...settings, plugin }),
      [JOURNAL_VARIABLE]: journal,
      [STEPS_VARIABLE]: String(maxSteps),
    },
    framing: { model, agent },
    journal: () => exists(journal) ? unlessDenied(() => tail(journal)) : [],
  };
}

export function turnInvocation(spec: TurnSpec): Invocation {
  const { wired, command, resume, effort, text } = spec;
  const agent = wired.settings.default_agent as string | undefined ?? null;
  const { default_agent: _named, ...own } = wired.settings;
  const settings = { ...own, mcp: serverSettings(spec) };
  return invocation({ ...spec, settings, agent }, {
    args: [
      // A permission that is left at `ask` would end the turn in silence.
      "--auto",
      // On every turn: a resume would otherwise go back to the default agent.
      ...agent === null ? [] : ["--agent", agent],
      ...resume === null ? [] : ["--session", resume],
      ...effort === null ? [] : ["--variant", effort],
      ...command === null ? [] : ["--command", wired.commands[command] ?? command],
    ],
    // In a command's arguments, OpenCode runs the text between the backticks of !`…` in a shell.
    stdin: command === null ? text : text.replaceAll("!`", "! `"),
  });
}

const PO_SETTINGS = {
  permission: { "*": "deny" },
  agent: { po: { mode: "primary", prompt: "You play the part that the message gives you." } },
};

export function poInvocation(spec: PoSpec): Invocation {
  return invocation({ ...spec, settings: PO_SETTINGS, agent: "po", maxSteps: 4 }, {
    args: ["--agent", "po"],
    stdin: promptForJson(spec),
    env: {
      OPENCODE_DB: ":memory:",
      // Outside a repo, it looks for instruction files and skills all the way up to the root.
      OPENCODE_DISABLE_PROJECT_CONFIG: "1",
      OPENCODE_DISABLE_EXTERNAL_SKILLS: "1",
      OPENCODE_DISABLE_CLAUDE_CODE: "1",
    },
  });
}
