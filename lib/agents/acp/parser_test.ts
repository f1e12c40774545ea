import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";
import { tokens } from "../../system/tokens.ts";
import { createParser } from "./parser.ts";

const PROFILE = {
  kinds: { task: ["subagent", "role"], bash: ["shell", "command"], patch: ["edit", ""] },
  serverPrefix: (server) => `${server}-`,
  failed: /exit 1/,
  denied: /not allowed/,
};
const MODEL = "gemini-2.5-flash";
const AT = "2027-01-01T00:00:00.000Z";

let lastId = 0;

/** The meter's two lines for one call. */
function call({ request, used, ...reply } = {}) {
  lastId++;
  const sent = { asked: MODEL, system: "main", opening: "task", offered: ["bash"], results: [] };
  const metered = { id: lastId, at: AT, status: 200, tokens: tokens({ input: 9 }), cut_off: false };
  return [
    { type: "meter.request", id: lastId, ...sent, ...request },
    { type: "meter.reply", call: { ...metered, ...used }, text: "", tools: [], ...reply },
  ];
}

function failing(status, error, { request, headers = {} } = {}) {
  const body = JSON.stringify({ error: { message: "no", ...error } });
  return call({ request, used: { status, tokens: tokens() }, error: { headers, body } });
}

const answer = (...said) => ({ type: "acp.answer", stop: "end_turn", said: ["", ...said] });
const shown = (toolCallId, more) => ({
  type: "acp.tool",
  tool: { toolCallId, status: "completed", ...more },
});
const ofSubagent = (opening) => ({ system: "helper", opening });
const DELEGATES = { tools: [{ id: "a", name: "task", input: { role: "checker" } }] };

function parse(lines, { profile = PROFILE, ...asked } = {}) {
  const opening = {
    type: "flowbench.start",
    model: null,
    max_steps: 9,
    servers: [],
    po: false,
    ...asked,
  };
  const all = [opening, { type: "acp.session", id: "s" }, ...lines.flat(), {
    type: "flowbench.exit",
  }];
  const events = all.map((line) => JSON.stringify(line)).flatMap(
    createParser(profile ?? undefined),
  );
  return (type) => events.filter((event) => event.type === type);
}

describe("calls over ACP", () => {
  it("go to the main conversation through a compaction and a new system prompt", () => {
    const goesOn = { tools: [{ id: "a", name: "bash", input: {} }] };
    const events = parse([
      call({ request: { offered: [], system: "router" } }),
      call(goesOn),
      call({ ...goesOn, request: { opening: "summary" } }),
      call({ request: { opening: "summary", system: "plan mode" } }),
      call({ request: { opening: "summary", system: "memory" } }),
    ]);
    const places = events("call").map(({ thread, aside }) => aside ? "aside" : thread);
    assert.deepEqual(places, ["aside", null, null, null, "aside"]);
  });

  it("go to the subagent that each tool started, unless that tool failed", () => {
    const tools = ["a", "b", "c"].map((id) => ({ id, name: "task", input: { role: id } }));
    const events = parse([
      call({ tools }),
      shown("a", { status: "failed" }),
      ...["one", "two", "one"].map((opening) => call({ request: ofSubagent(opening) })),
    ]);
    const roles = new Map(events("tool").map(({ id, target }) => [id, target]));
    assert.deepEqual(events("call").map(({ thread }) => roles.get(thread)), [
      undefined,
      "b",
      "c",
      "b",
    ]);
  });

  it("are billed under the model that answered, and another one is a switch", () => {
    const events = parse([
      call({ used: { model: "gateway-name" } }),
      call({ used: { model: `${MODEL}-lite` } }),
    ]);
    assert.deepEqual(events("call").map(({ model }) => model), [MODEL, `${MODEL}-lite`]);
    assert.deepEqual(events("model_switch").map(({ to }) => to), [`${MODEL}-lite`]);
  });

  it("leave the cost open if one is under way at the end", () => {
    assert.deepEqual(parse([call(), call()[0]])("call").map(({ final }) => final), [true, false]);
  });

  it("void the run if they go to another model than the config's, or round the meter", () => {
    assert.match(parse([call()], { model: "gpt-5.5" })("fault")[0].cause, /and not for gpt-5\.5/);
    assert.match(parse([answer("Done.")])("fault")[0].cause, /no call .* passed the meter/);
  });
});

describe("a turn's end over ACP", () => {
  const endOf = (...lines) => parse(lines)("end").at(-1);

  it("has the worker's answers, and no notice, summary or word of a subagent", () => {
    const { text } = endOf(
      call(DELEGATES),
      call({ text: "Which name?" }),
      call({ request: ofSubagent("one"), text: "All is well." }),
      call({ text: "A summary." }),
      call({ text: "Done." }),
      answer("Info: ready. Which name?All is well.", "Done."),
    );
    assert.equal(text, "Which name?\n\nDone.");
  });

  it("is the provider's error, whatever the agent says, unless a retry got past it", () => {
    assert.equal(endOf(call(), failing(400), answer("Error")).ending, "provider_error");
    assert.equal(endOf(call({ used: { cut_off: true } }), answer()).ending, "provider_error");
    assert.equal(endOf(failing(500), call(), answer()).ending, "done");
  });

  it("is a subagent's outage, but not its bad request or a side call's error", () => {
    const after = (...failure) =>
      endOf(call(DELEGATES), failing(...failure), call(), answer()).ending;
    assert.equal(after(503, {}, { request: ofSubagent("one") }), "provider_error");
    assert.equal(after(400, {}, { request: ofSubagent("one") }), "done");
    assert.equal(after(503, {}, { request: { offered: [] } }), "done");
  });

  it("knows a full context, a bad key and a usage limit", () => {
    const end = (...failure) => endOf(failing(...failure), answer());
    assert.equal(end(400, { code: "model_max_prompt_tokens_exceeded" }).ending, "context_full");
    assert.equal(end(400, { details: [{ reason: "API_KEY_INVALID" }] }).lasting, "login");
    const inAnHour = Date.parse(AT) / 1000 + 3600;
    assert.equal(end(429, { details: [{ retryDelay: "3600s" }] }).resetsAt, inAnHour);
    assert.equal(end(429, {}, { headers: { "retry-after": "3600" } }).resetsAt, inAnHour);
    assert.equal(end(429, {}, { headers: { "retry-after": "5" } }).resetsAt, undefined);
  });

  it("names no session in which no model has answered", () => {
    assert.deepEqual(parse([failing(429), answer()])("init"), []);
  });
});

describe("tools over ACP", () => {
  const bash = (command, id) => ({ id, name: "bash", input: { command } });

  it("get their results from the next request, with or without ids", () => {
    const results = ["fine", "exit 1"].map((text, index) => ({
      id: `bash-${index}`,
      name: "bash",
      text,
    }));
    const events = parse([
      call({ tools: [bash("one"), bash("two"), bash("three", "c")] }),
      shown("bash-0"),
      shown("bash__c", { status: "failed", rawOutput: "not allowed" }),
      call({ request: { results: [...results, { id: "c", text: "not allowed" }] } }),
      answer(),
    ]);
    const commands = new Map(events("tool").map(({ id, target }) => [id, target]));
    const outcomes = events("tool_result").map(({ id, ok }) => [commands.get(id), ok]);
    assert.deepEqual(outcomes, [["three", false], ["one", true], ["two", false]]);
    assert.deepEqual(events("end")[0].denials.map(({ target }) => target), ["three"]);
  });

  it("are one edit for each file of a patch", () => {
    const patch = "*** Begin Patch\n*** Add File: a\n*** Update File: b\n*** End Patch";
    for (const input of [patch, { input: patch }]) {
      const events = parse([call({ tools: [{ id: "a", name: "patch", input }] })]);
      assert.deepEqual(events("tool").map(({ target }) => target), ["a", "b"]);
    }
  });

  it("are as the protocol describes them, for an agent with no profile", () => {
    const tools = [
      bash("ls", "a"),
      { id: "b", name: "skill", input: { skill: "tidy" } },
      bash("", "c"),
    ];
    const lines = [call({ tools }), shown("a", { kind: "execute", title: "ls" }), shown("b")];
    const uses = parse(lines, { profile: null })("tool").map(({ kind, target }) => [kind, target]);
    assert.deepEqual(uses, [["shell", "ls"], ["skill", "tidy"], ["other", ""]]);
  });

  it("reach the step limit only once all have ended", () => {
    const lines = [call({ tools: [bash("one", "a"), bash("two", "b")] }), shown("a")];
    assert.equal(parse(lines, { max_steps: 1 })("step_limit").length, 0);
    assert.equal(parse([...lines, shown("b")], { max_steps: 1 })("step_limit").length, 1);
  });
});
