// A small agent for Node.js that speaks the Agent Client Protocol, and whose model is a scripted one.
import { spawnSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import process from "node:process";
import { createInterface } from "node:readline";

const { SCRIPTED_MODEL_URL: url, SCRIPTED_MODEL: model } = process.env;
const KINDS = { read: "read", write: "edit", shell: "execute" };
const options = ["low", "medium", "high", "xhigh", "max"].map((value) => ({ value, name: value }));
const configOptions = [
  {
    id: "effort",
    name: "Effort",
    category: "thought_level",
    type: "select",
    currentValue: "high",
    options,
  },
];
const send = (message) => console.log(JSON.stringify({ jsonrpc: "2.0", ...message }));
let cancelled = false;

async function perform(action, sessionId) {
  if (action.do === "subagent") return await converse(action.prompt, sessionId, randomUUID());
  if (action.do === "read") return fs.readFileSync(action.path, "utf8");
  if (action.do === "shell") {
    return spawnSync(action.command, { shell: true, encoding: "utf8" }).output.join("");
  }
  if (action.do !== "write") return "";
  fs.mkdirSync(path.dirname(action.path), { recursive: true });
  fs.writeFileSync(action.path, action.content);
  return "";
}

async function converse(prompt, sessionId, subagent) {
  const headers = { "x-session": sessionId, ...subagent && { "x-subagent": subagent } };
  const messages = [{ role: "user", content: prompt }];
  while (!cancelled) {
    const body = JSON.stringify({
      model,
      system: subagent ?? "main",
      tools: [{ name: "shell" }],
      messages,
    });
    const { content = [] } =
      await (await fetch(`${url}/v1/messages`, { method: "POST", headers, body })).json();
    const results = [];
    for (const { id, input } of content.filter(({ type }) => type === "tool_use")) {
      results.push({
        type: "tool_result",
        tool_use_id: id,
        content: await perform(input, sessionId),
      });
      const update = {
        sessionUpdate: "tool_call",
        toolCallId: id,
        title: input.command ?? input.do,
        kind: KINDS[input.do] ?? "other",
        status: "completed",
        locations: input.path ? [{ path: input.path }] : [],
      };
      send({ method: "session/update", params: { sessionId, update } });
    }
    if (results.length === 0) return content[0]?.text ?? "";
    messages.push({ role: "assistant", content }, { role: "user", content: results });
  }
  return "";
}

const METHODS = {
  "initialize": () => ({ protocolVersion: 1, agentCapabilities: { loadSession: true } }),
  "session/new": () => ({ sessionId: randomUUID(), configOptions }),
  "session/load": () => ({ configOptions }),
  "session/set_config_option": () => ({ configOptions }),
  "session/cancel": () => {
    cancelled = true;
  },
  "session/prompt": async ({ sessionId, prompt }) => {
    await converse(prompt[0].text, sessionId);
    return { stopReason: cancelled ? "cancelled" : "end_turn" };
  },
};

createInterface({ input: process.stdin }).on("line", async (line) => {
  const { id, method, params } = JSON.parse(line);
  const result = await METHODS[method](params);
  if (id !== undefined) send({ id, result });
});
