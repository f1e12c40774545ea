import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";
import { tokens } from "../../../system/tokens.ts";
import { Call, isCall } from "./call.ts";

const events = (...messages) =>
  messages.map((it) => `data: ${typeof it === "string" ? it : JSON.stringify(it)}\r\n\r\n`).join(
    "",
  );

/** The last record of a call whose reply comes in pieces of three bytes. */
function read(body, { breaks = false } = {}) {
  let last;
  const call = new Call(new URL("https://model.test/"), { model: "asked" }, (record) => {
    last = structuredClone(record);
  });
  const reader = call.reader();
  const bytes = new TextEncoder().encode(typeof body === "string" ? body : JSON.stringify(body));
  call.start();
  for (let at = 0; at < bytes.length; at += 3) reader.add(bytes.subarray(at, at + 3));
  if (breaks) call.broke();
  else reader.end();
  return [last.model, last.tokens, last.cut_off];
}

const USED = tokens({ input: 10, output: 7, cache_read: 90 });
const ANTHROPIC = { input_tokens: 10, cache_read_input_tokens: 90, output_tokens: 7 };
const START = {
  type: "message_start",
  message: { model: "m", usage: { ...ANTHROPIC, output_tokens: 1 } },
};
const RESPONSE = {
  model: "m",
  usage: { input_tokens: 100, input_tokens_details: { cached_tokens: 90 }, output_tokens: 7 },
};
const CHAT = {
  prompt_tokens: 100,
  prompt_tokens_details: { cached_tokens: 90 },
  completion_tokens: 7,
};
const WORD = { model: "m", choices: [{ delta: { content: "é" }, finish_reason: null }] };
const STOP = { model: "m", choices: [{ finish_reason: "stop" }] };
const PROMPT = { promptTokenCount: 100, cachedContentTokenCount: 90 };
const GEMINI = [{ modelVersion: "m", candidates: [{}], usageMetadata: PROMPT }, {
  candidates: [{ finishReason: "STOP" }],
  usageMetadata: { ...PROMPT, candidatesTokenCount: 3, thoughtsTokenCount: 4 },
}];

describe("a call's counts", () => {
  const replies = {
    "Anthropic's stream": events(START, {
      type: "message_delta",
      usage: { input_tokens: null, output_tokens: 7 },
    }, { type: "message_stop" }),
    "Anthropic's message": { type: "message", model: "m", usage: ANTHROPIC },
    "a stream of responses": events({ type: "response.created", response: { usage: null } }, {
      type: "response.output_text.delta",
    }, { type: "response.completed", response: RESPONSE }),
    "a response": { object: "response", error: null, ...RESPONSE },
    "a stream of chat": events(WORD, STOP, { choices: [], usage: CHAT }, "[DONE]"),
    "a chat completion": { ...STOP, usage: CHAT },
    "Gemini's stream": events(...GEMINI),
    "Gemini's list": GEMINI,
    "Gemini's stream for Code Assist": events(...GEMINI.map((response) => ({ response }))),
  };
  for (const [name, body] of Object.entries(replies)) {
    it(`are read from ${name}`, () => assert.deepEqual(read(body), ["m", USED, false]));
  }

  it("keep the two kinds of cache write apart", () => {
    const writes = {
      cache_creation_input_tokens: 50,
      cache_creation: { ephemeral_1h_input_tokens: 20 },
    };
    const [, used] = read({ type: "message", usage: { ...ANTHROPIC, ...writes } });
    assert.deepEqual(used, { ...USED, cache_write: 30, cache_write_1h: 20 });
  });

  it("are a lower bound if the stream breaks, fails or ends before they are whole", () => {
    const partial = ["m", { ...USED, output: 1 }, true];
    assert.deepEqual(read(events(START), { breaks: true }), partial);
    assert.deepEqual(read(events(START, { type: "error" })), partial);
    assert.deepEqual(read(events(GEMINI[0])), ["m", { ...USED, output: 0 }, true]);
    assert.deepEqual(read(events(WORD, STOP), { breaks: true }), [null, null, true]);
    const failure = events({ type: "response.output_text.delta" }, { type: "response.failed" });
    assert.deepEqual(read(failure), [null, null, true]);
  });

  it("are nothing if the stream holds only an error", () => {
    assert.deepEqual(read(events({ type: "response.failed", response: {} })), [
      null,
      tokens(),
      false,
    ]);
  });

  it("are unknown in a whole reply that has none, or zeros, or another dialect", () => {
    const zeros = { type: "message", usage: { input_tokens: 0, output_tokens: 0 } };
    for (const body of [events(WORD, STOP, "[DONE]"), zeros, { tokens: 5 }, "plain words"]) {
      assert.deepEqual(read(body), [null, null, false]);
    }
  });
});

it("takes a request for a call by its path or its body, unless it only counts tokens", () => {
  const calls = [
    ["/v1/messages?beta=true", undefined],
    ["/v1beta/models/gemini-3:streamGenerateContent", {}],
    ["/model/anthropic.claude/invoke-with-response-stream", {}],
    ["/own/path", { model: "m" }],
  ];
  const others = [
    ["/v1/messages/count_tokens", { model: "m" }],
    ["/v1beta/models/gemini-3:countTokens", { contents: [] }],
    ["/api/event_logging/batch", { events: [] }],
  ];
  const isOne = ([path, sent]) => isCall(new URL(`https://model.test${path}`), sent);
  assert.deepEqual([...calls, ...others].filter(isOne), calls);
});
