// A plugin of ours. OpenCode prints nothing of subagents, retries, its model or its agent, and has
// no step cap that ends a turn. An export after the turn would come too late for a budget.
// deno-lint-ignore-file require-await -- OpenCode expects a promise of each hook.

import { appendFileSync } from "node:fs";
import process from "node:process";

const note = (type, fields) =>
  appendFileSync(
    process.env.FLOWBENCH_JOURNAL,
    JSON.stringify({ type: "observed." + type, ...fields }) + "\n",
  );

export default async ({ client }) => {
  const started = new Set();
  let [root, steps] = [undefined, 0];
  const isNews = (part) => {
    if (part.type === "text") return part.time?.end;
    if (part.type !== "tool") return part.type.startsWith("step-") || part.type === "compaction";
    if (part.state.status !== "running") return part.state.status !== "pending";
    // A running tool is announced again with each piece of its output.
    if (started.has(part.id) || (part.tool === "task" && !part.state.metadata?.sessionId)) {
      return false;
    }
    return started.add(part.id);
  };
  return {
    "chat.message": async ({ sessionID }, { message }) => {
      if (root) return;
      root = sessionID;
      const listed = (await client.command.list()).data;
      const states = Object.entries((await client.mcp.status()).data ?? {});
      const servers = Object.fromEntries(
        states.map(([name, { status, error }]) => [name, error ?? status]),
      );
      note("prompt", {
        session: root,
        agent: message.agent,
        commands: listed?.map(({ name }) => name),
        servers,
      });
    },
    "chat.params": async ({ sessionID }) => {
      if (sessionID !== root || steps < Number(process.env.FLOWBENCH_TURN_STEPS)) return;
      note("step_limit", {});
      throw new Error("The turn has used up its steps.");
    },
    // A rehearsal keeps OpenCode's own installs offline, not the worker's.
    "shell.env": async (_input, { env }) => {
      env.npm_config_offline = "false";
    },
    event: async ({ event: { type, properties } }) => {
      const { info, part, status, sessionID: session } = properties;
      if (
        type === "message.updated" && info.role === "assistant" && !info.finish &&
        !started.has(info.id)
      ) {
        started.add(info.id);
        note("message", { id: info.id, model: info.providerID + "/" + info.modelID });
      }
      if (type === "message.part.updated" && isNews(part)) {
        if (part.type === "step-finish" && part.sessionID === root) steps++;
        note("part", { part });
      }
      if (type === "session.status" && status.type === "retry") {
        note("retry", { session, message: status.message, next: status.next, now: Date.now() });
      }
      if (type === "session.error") {
        note(session === root ? "error" : "subagent_error", { error: properties.error });
      }
      if (type === "session.idle" && session === root) note("idle", {});
    },
  };
};
