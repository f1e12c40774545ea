import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";
import { createParser } from "./parser.ts";

function eventsOf(type: string, lines: string[]) {
  const opening = JSON.stringify({
    type: "flowbench.start",
    model: "m",
    session: "s",
    max_steps: 2,
  });
  return [opening, ...lines, '{"type":"flowbench.exit","code":0}'].flatMap(createParser())
    .filter((event) => event.type === type);
}

describe("a command's parser", () => {
  it("takes every line that is no report for the answer, JSON included", () => {
    const answer = ["Here:", "", '{"type":"object"}', "null"];
    assert.equal(
      eventsOf("end", [...answer, '{"type":"usage","input":1}'])[0].text,
      answer.join("\n"),
    );
  });

  it("reports a misspelt or negative count as a fault", () => {
    assert.match(
      eventsOf("fault", ['{"type":"usage","input_tokens":5}'])[0].cause,
      /bad "usage" line.*input_tokens/,
    );
    assert.match(eventsOf("fault", ['{"type":"usage","output":-5}'])[0].cause, /output/);
  });

  it("bills a usage line that follows text with no break, is in another case, or has a null", () => {
    const lines = [
      'Done.{"type":"usage","usd":1}',
      '{"type":"Usage","usd":2}',
      '{"type":"usage","usd":4,"model":null}',
    ];
    assert.deepEqual(eventsOf("call", lines).map(({ usd }) => usd), [1, 2, 4]);
    assert.equal(eventsOf("end", lines)[0].text, "Done.");
  });

  it("takes what only quotes or resembles a report for part of the answer", () => {
    const quoted = [
      '{"type":"error","code":"NOT_FOUND"}',
      '+ echo {"type": "usage", "usd": 1}',
      'It emits:{"type":"usage","user":"ada"}',
      '{"type":"Tool","name":"hammer"}',
    ];
    assert.deepEqual([eventsOf("fault", quoted), eventsOf("end", quoted)[0].text], [
      [],
      quoted.join("\n"),
    ]);
  });

  it("asks for a stop once the main thread goes past the step cap", () => {
    const [own, subagent] = [
      '{"type":"usage","input":1}',
      '{"type":"usage","input":1,"subagent":"a"}',
    ];
    assert.equal(eventsOf("step_limit", [own, subagent, own]).length, 0);
    assert.equal(eventsOf("step_limit", [own, own, own]).length, 1);
  });
});
