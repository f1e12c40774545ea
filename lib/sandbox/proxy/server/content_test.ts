import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";
import { readRequest, ReplyReader } from "./content.ts";

const INPUT = { command: "ls" };
const PIECES = ['{"comm', 'and":"ls"}'];
const ITEMS = [
  { type: "message", content: [{ type: "output_text", text: "Hi" }] },
  { type: "function_call", call_id: "a", name: "bash", arguments: PIECES.join("") },
];

const REPLIES = {
  "Anthropic's stream": [
    { type: "content_block_delta", index: 0, delta: { text: "Hi" } },
    {
      type: "content_block_start",
      index: 1,
      content_block: { type: "tool_use", id: "a", name: "bash", input: {} },
    },
    ...PIECES.map((partial_json) => ({
      type: "content_block_delta",
      index: 1,
      delta: { partial_json },
    })),
  ],
  "Anthropic's message": [
    {
      type: "message",
      content: [{ text: "Hi" }, { type: "tool_use", id: "a", name: "bash", input: INPUT }],
    },
  ],
  "a chat's stream": [
    {
      choices: [{
        delta: { content: "Hi", tool_calls: [{ index: 0, id: "a", function: { name: "bash" } }] },
      }],
    },
    ...PIECES.map((piece) => ({
      choices: [{ delta: { tool_calls: [{ index: 0, function: { arguments: piece } }] } }],
    })),
    { choices: [], usage: {} },
  ],
  "a Responses stream": [
    ...ITEMS.map((item) => ({ type: "response.output_item.done", item })),
    { type: "response.completed", response: { output: ITEMS } },
  ],
  "a whole response": [{ object: "response", output: ITEMS }],
  "Gemini's stream": [{ text: "Hm", thought: true }, { text: "Hi" }, {
    functionCall: { id: "a", name: "bash", args: INPUT },
  }]
    .map((part) => ({ candidates: [{ content: { parts: [part] } }] })),
};

const user = { role: "user", content: "task" };

/** Each holds an old result, the model's latest call, and that call's result. */
const REQUESTS = {
  Anthropic: (system) => ({
    system: [{ text: system, cache_control: { ttl: Math.random() } }],
    tools: [{ name: "bash" }],
    messages: [
      user,
      ...["old", "a"].flatMap((id) => [
        { role: "assistant", content: [{ type: "tool_use", id }] },
        { role: "user", content: [{ type: "tool_result", tool_use_id: id, content: "out" }] },
      ]),
    ],
  }),
  chat: (content) => ({
    tools: [{ function: { name: "bash" } }],
    messages: [
      { role: "system", content },
      user,
      ...["old", "a"].flatMap((id) => [
        { role: "assistant", content: null },
        { role: "tool", tool_call_id: id, content: [{ text: "out" }] },
      ]),
    ],
  }),
  Responses: (instructions) => ({
    instructions,
    tools: [{ name: "bash" }],
    input: [
      user,
      ...["old", "a"].flatMap((call_id) => [
        { type: "function_call", call_id },
        { type: "function_call_output", call_id, output: "out" },
      ]),
    ],
  }),
  Gemini: (text) => ({
    systemInstruction: { parts: [{ text }] },
    tools: [{ functionDeclarations: [{ name: "bash" }] }],
    contents: [
      { role: "user", parts: [{ text: "task" }] },
      ...["old", "a"].flatMap((id) => [
        { role: "model", parts: [] },
        { role: "user", parts: [{ functionResponse: { id, response: { output: "out" } } }] },
      ]),
    ],
  }),
};

describe("what a call says", () => {
  for (const [name, messages] of Object.entries(REPLIES)) {
    it(`is read from ${name}`, () => {
      const reader = new ReplyReader();
      for (const message of [...messages, undefined]) reader.take(message);
      assert.deepEqual([reader.text, reader.tools], ["Hi", [{
        id: "a",
        name: "bash",
        input: INPUT,
      }]]);
    });
  }

  for (const [name, request] of Object.entries(REQUESTS)) {
    it(`is read from a request to ${name}`, () => {
      const [one, same, other] = ["one", "one", "other"].map(request).map(readRequest);
      assert.deepEqual([one.offered, one.results.map(({ id, text }) => [id, text])], [["bash"], [[
        "a",
        "out",
      ]]]);
      assert.deepEqual([one.system, one.opening], [same.system, other.opening]);
      assert.notEqual(one.system, other.system);
    });
  }
});
