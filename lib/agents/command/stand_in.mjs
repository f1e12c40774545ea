// A small agent for Node that speaks the protocol, and whose model is a scripted one.
// A rehearsal runs it in place of the user's executable, whose model API we cannot know and which
// could spend.

import process from "node:process";
import { spawnSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import fs from "node:fs";
import path from "node:path";

const { SCRIPTED_MODEL_URL: url, FLOWBENCH_MODEL: model, FLOWBENCH_ROLE: role } = process.env;
const session = process.env.FLOWBENCH_SESSION ?? randomUUID();
const report = (line) => console.log(JSON.stringify(line));

async function perform(action, subagent) {
  if (action.do === "subagent") {
    return await converse(action.prompt, action.role ?? "general-purpose");
  }
  let result = "";
  if (action.do === "read") result = fs.readFileSync(action.path, "utf8");
  if (action.do === "shell") {
    result = spawnSync(action.command, { shell: true, encoding: "utf8" }).output.join("");
  }
  if (action.do === "write") {
    fs.mkdirSync(path.dirname(action.path), { recursive: true });
    fs.writeFileSync(action.path, action.content);
  }
  const target = action.path ?? action.command ?? action.name;
  report({ type: "tool", kind: action.do === "write" ? "edit" : action.do, target, subagent });
  return result;
}

async function converse(first, subagent) {
  for (let last = first;;) {
    const body = JSON.stringify({
      session,
      subagent: subagent ?? null,
      model,
      forPo: role === "po",
      first,
      last,
    });
    const { error, text = "", actions = [], tokens } =
      await (await fetch(url, { method: "POST", body })).json();
    if (error) throw error;
    report({ type: "usage", ...tokens, subagent });
    if (actions.length === 0) return text;
    last = "";
    for (const action of actions) last += await perform(action, subagent);
  }
}

report({ type: "session", id: session });
try {
  console.log(await converse(fs.readFileSync(0, "utf8")));
} catch (error) {
  if (!error.status) throw error;
  report({ type: "error", status: error.status, message: error.message });
  process.exitCode = 1;
}
