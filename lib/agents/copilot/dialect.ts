import { basename, dirname, join, resolve } from "@std/path";
import { isInside, makeFolder, readTextIfAny, remove } from "../../system/files.ts";
import { type Action, type Dialect, type ModelRequest, patchWriting } from "../dialect.ts";
import { messagesDialect, type ToolCall } from "../messages_api.ts";

/** It has no tool that writes over a file, or that makes a folder. */
function scriptedWrite({ path, content }: Action & { do: "write" }, work: string): ToolCall {
  const file = resolve(work, path);
  const old = readTextIfAny(file);
  if (old) return ["edit", { path: file, old_str: old, new_str: content }];
  if (isInside(file, work)) remove(join(makeFolder(dirname(file)), basename(file)));
  return ["create", { path: file, file_text: content }];
}

function toolFor(action: Action, { body }: ModelRequest): ToolCall {
  const work = JSON.parse(`"${/Current working directory: (.*?)\\n/.exec(body)?.[1] ?? ""}"`);
  switch (action.do) {
    case "read":
      return ["view", { path: resolve(work, action.path) }];
    case "write":
      // GPT models get this tool in place of the others.
      return body.includes('"name":"apply_patch"')
        ? ["apply_patch", { input: patchWriting(action.path, action.content) }]
        : scriptedWrite(action, work);
    case "shell":
      return ["bash", { command: action.command, description: "Run a command", initial_wait: 600 }];
    case "skill":
      return ["skill", { skill: action.name.replace(/^.*:/, "") }];
    case "mcp":
      return [`${action.server}-${action.tool}`, action.input];
    case "subagent": {
      const { prompt, role = "general-purpose", model, background } = action;
      const task = { name: "helper", description: prompt.slice(0, 40), prompt, model };
      return ["task", {
        ...task,
        agent_type: role.toLowerCase(),
        mode: background ? "background" : "sync",
      }];
    }
    case "answer":
      throw new Error("Copilot has no tool for an answer");
  }
}

export const copilotDialect: Dialect = messagesDialect(toolFor, (headers, opening) => (
  { subagent: headers.get("x-interaction-type") === "conversation-subagent" ? opening : null }
));
