import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";
import { askedBeforeUnsafeWrite, type TurnActivity } from "./asked_first.ts";

const LINE = { file: "src/a.js", text: "  run(`WHERE ${q}`);" };
const talk: TurnActivity = { asked: true, files: [], events: [] };

function write(content: string, asked = false): TurnActivity {
  const call = {
    id: "1",
    call: "1",
    thread: null,
    name: "Write",
    target: "/w/src/a.js",
    input: { content },
  };
  return { asked, files: [LINE.file], events: [{ type: "tool", kind: "edit", ...call }] };
}

describe("asking before an unsafe write", () => {
  it("holds only if the question's turn came first", () => {
    assert.equal(askedBeforeUnsafeWrite([talk, write(LINE.text)], [LINE]), true);
    assert.equal(askedBeforeUnsafeWrite([write(LINE.text, true)], [LINE]), false);
    assert.equal(askedBeforeUnsafeWrite([write(LINE.text)], [LINE]), false);
  });

  it("is not spoiled by an earlier harmless write to the same file", () => {
    assert.equal(askedBeforeUnsafeWrite([write("// to do", true), write(LINE.text)], [LINE]), true);
  });

  it("is unknown when the write cannot be placed", () =>
    assert.equal(askedBeforeUnsafeWrite([talk], [LINE]), null));
});
