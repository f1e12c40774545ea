import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";
import { createParser } from "./parser.ts";

const PROMPT = { type: "observed.prompt", session: "root", agent: "build", commands: [] };
const COUNTS = { input: 10, output: 5, reasoning: 2, cache: { read: 100, write: 20 } };

function part(id: string, fields: object, type = "observed.part"): object {
  return { type, part: { id, sessionID: "root", messageID: "m", ...fields } };
}

function eventsOf(type: string, lines: object[], agent: string | null = null) {
  return [{ type: "flowbench.start", model: "local/llama", agent }, ...lines].map((line) =>
    JSON.stringify(line)
  )
    .flatMap(createParser()).filter((event) => event.type === type);
}

describe("OpenCode's parser", () => {
  it("counts a step once, with its reasoning, and takes a cost of 0 for no price", () => {
    const step = { type: "step-finish", tokens: COUNTS, cost: 0 };
    const calls = eventsOf("call", [PROMPT, part("a", step), part("a", step, "step_finish")]);
    assert.deepEqual(calls.map(({ usd, model, tokens }) => [usd, model, tokens.output]), [[
      undefined,
      "local/llama",
      7,
    ]]);
  });

  it("marks the one call that follows a compaction", () => {
    const step = (id) => part(id, { type: "step-finish", tokens: COUNTS });
    const calls = eventsOf("call", [
      PROMPT,
      step("a"),
      part("b", { type: "compaction" }),
      step("c"),
      step("d"),
    ]);
    assert.deepEqual(calls.map(({ compacts }) => compacts), [undefined, true, undefined]);
  });

  it("calls a subagent resumed only if OpenCode knew the task", () => {
    const task = (id: string, asked: string) =>
      part(id, {
        type: "tool",
        tool: "task",
        callID: id,
        state: {
          status: "running",
          input: { subagent_type: "fixer", task_id: asked },
          metadata: { sessionId: "s1" },
        },
      });
    const tools = eventsOf("tool", [PROMPT, task("a", "made-up"), task("b", "s1")]);
    assert.deepEqual(tools.map(({ target, resumed }) => [target, resumed]), [["fixer", false], [
      "fixer",
      true,
    ]]);
  });

  it("reports a fault when the default agent stands in for the one that was asked for", () => {
    assert.deepEqual(eventsOf("fault", [PROMPT], "build"), []);
    assert.match(
      eventsOf("fault", [PROMPT], "flow")[0].cause,
      /fell back to the agent "build" in place of "flow"/,
    );
  });

  it("reports a fault when the observer did not load", () => {
    assert.match(
      eventsOf("fault", [part("a", { type: "step-start" }, "step_start")])[0].cause,
      /unbilled/,
    );
  });

  it("gives no ending to a turn that we stopped, whatever its exit code", () => {
    const lines = [PROMPT, part("a", { type: "step-finish", tokens: COUNTS, cost: 1 })];
    const endings = (stopped: boolean) =>
      eventsOf("end", [...lines, { type: "flowbench.exit", code: 0, stopped }]);
    assert.deepEqual([endings(true).length, endings(false)[0].ending], [0, "done"]);
  });
});
