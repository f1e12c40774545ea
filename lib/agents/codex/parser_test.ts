import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";
import { LIST_PRICES, priceOf, ratesFor } from "../../bench/prices.ts";
import { createParser } from "./parser.ts";

const USAGE = {
  input_tokens: 100,
  cached_input_tokens: 60,
  cache_write_input_tokens: 10,
  output_tokens: 5,
};
const COMPLETED = { type: "turn.completed", usage: USAGE };

function logged(thread: string, kind: string, payload: object): object {
  return { type: "rollout", thread, main: thread === "root", kind, payload };
}

function call(thread: string, response: string, usage = USAGE): object {
  return logged(thread, "token_usage_record", {
    response_id: response,
    usage,
    thread_token_usage: usage,
  });
}

function item(fields: object): object {
  return logged("root", "event_msg", {
    type: "item_completed",
    item: { status: "completed", ...fields },
  });
}

function eventsOf(type: string, lines: object[], skill: string | null = null) {
  const opening = { type: "flowbench.start", model: "gpt-5.5", skill, max_steps: 60, logged: true };
  return [opening, ...lines, { type: "flowbench.exit", code: 0 }].map((line) =>
    JSON.stringify(line)
  )
    .flatMap(createParser()).filter((event) => event.type === type);
}

describe("Codex's parser", () => {
  it("sees a skill that a compound command prints, even if a later part of it fails", () => {
    const script =
      "cat .agents/skills/plan/SKILL.md && wc .agents/skills/build/SKILL.md; cat NOTES.md";
    const ran = {
      type: "CommandExecution",
      id: "a",
      command: ["bash", "-c", script],
      parsed_cmd: [{ type: "unknown" }],
    };
    const lines = [
      item({ ...ran, status: "failed", aggregated_output: "Plan.\ncat: NOTES.md: No such file" }),
    ];
    assert.deepEqual(eventsOf("tool", lines).map(({ kind, target }) => [kind, target]), [[
      "skill",
      "plan",
    ], [
      "shell",
      script,
    ]]);
    assert.deepEqual(eventsOf("tool_result", lines).map(({ ok }) => ok), [true, false]);
  });

  it("marks the call that wrote a summary, but not one that asked for a tool", () => {
    const compacted = logged("root", "compacted", {});
    const asking = logged("root", "response_item", { type: "function_call", call_id: "t" });
    const marked = (lines) =>
      eventsOf("call", [...lines, call("root", "a"), compacted]).some(({ compacts }) => compacts);
    assert.deepEqual([marked([]), marked([asking])], [true, false]);
  });

  it("takes cached tokens out of the input, and counts a response once", () => {
    assert.deepEqual(
      eventsOf("call", [call("root", "a"), call("root", "a"), COMPLETED]).map(({ tokens }) =>
        tokens
      ),
      [
        { input: 30, output: 5, cache_read: 60, cache_write: 10, cache_write_1h: 0 },
      ],
    );
  });

  it("prices a call with a long prompt at the higher rates", () => {
    const usage = {
      input_tokens: 1e6,
      cached_input_tokens: 0,
      cache_write_input_tokens: 0,
      output_tokens: 1e6,
    };
    const [{ model, tokens }] = eventsOf("call", [call("root", "a", usage)]);
    assert.equal(priceOf(tokens, ratesFor(LIST_PRICES, `openai/${model}`)), 10 + 45);
  });

  it("follows a subagent of an older model through a fresh start and a resume", () => {
    const collab = (id: string, tool: string) =>
      item({
        type: "CollabAgentToolCall",
        id,
        tool,
        prompt: "Look.",
        receiver_thread_ids: ["child"],
        receiver_agents: [{ agent_role: "explorer" }],
      });
    const lines = [
      collab("1", "spawn_agent"),
      call("child", "a"),
      collab("2", "send_input"),
      call("child", "b"),
    ];
    const tools = eventsOf("tool", lines);
    assert.deepEqual(tools.map(({ target, resumed }) => [target, resumed]), [["explorer", false], [
      "explorer",
      true,
    ]]);
    assert.deepEqual(
      eventsOf("call", lines).map(({ thread }) => thread),
      tools.map(({ id }) => id),
    );
  });

  it("leaves a call open for a subagent that was still at work when Codex left", () => {
    const lines = [
      logged("child", "event_msg", { type: "task_started" }),
      call("root", "a"),
      COMPLETED,
    ];
    assert.deepEqual(eventsOf("call", lines).map(({ thread, final }) => [thread, final]), [[
      null,
      true,
    ], [
      "child",
      false,
    ]]);
  });

  it("keeps a question that was put with a tool in the answer, and leaves commentary out", () => {
    const said = (text: string, phase?: string) => ({
      type: "item.completed",
      item: { type: "agent_message", text, phase },
    });
    const lines = [
      said("Looking.", "commentary"),
      said("Which name?", "final_answer"),
      said("Waiting."),
      COMPLETED,
    ];
    assert.equal(eventsOf("end", lines)[0].text, "Which name?\n\nWaiting.");
  });

  it("reports a fault, and not a free turn, when no call was logged", () => {
    assert.match(eventsOf("fault", [COMPLETED])[0].cause, /does not log each call's tokens/);
  });

  it("reports a fault when a typed skill did not reach the model", () => {
    assert.match(
      eventsOf("fault", [call("root", "a")], "plan")[0].cause,
      /did not load the skill \$plan/,
    );
  });
});
