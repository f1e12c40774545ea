import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";
import { parseBrief } from "../../bench/brief.ts";
import { PO_METHOD } from "./method.ts";
import { poPrompt } from "./prompt.ts";

const promptWith = (more) =>
  poPrompt({
    method: PO_METHOD,
    request: "Greet.",
    brief: parseBrief(null),
    earlier: [],
    documents: [],
    message: "Well?",
    ...more,
  });

describe("the PO's prompt", () => {
  it("keeps every reply of a long conversation, and the latest messages whole", () => {
    const earlier = Array.from({ length: 20 }, (_, turn) => ({
      message: `start ${turn}. ${"x".repeat(5000)} question ${turn}?`,
      reply: `answer ${turn}.`,
    }));
    const prompt = promptWith({ earlier });
    assert.ok(prompt.length < promptWith({}).length + PO_METHOD.memory + 100);
    assert.equal(prompt.match(/question \d+\?\n<\/developer>\n<you>\nanswer/g).length, 20);
    assert.deepEqual(["start 0.", "start 19."].map((text) => prompt.includes(text)), [false, true]);
  });

  it("has it decide what the brief leaves open, so that no answer shows what is tested", () => {
    assert.match(promptWith({}), /silent.*decide[^]*Never say "your call"/);
  });
});
