import assert from "node:assert/strict";
import { it } from "@std/testing/bdd";
import { refersTo } from "./references.ts";

it("finds a part's name where it is used as one", () => {
  const cases = [
    ["Then run /plan.", "skill", "plan", true],
    ["Use kit:plan", "skill", "plan", true],
    ["Make a plan first.", "skill", "plan", false],
    ["Run /plan-review", "skill", "plan", false],
    ["Go on with writing-plans.", "skill", "writing-plans", true],
    ["Call mcp__notes__find", "mcp", "notes", true],
    ['See "C++ (old) style".', "section", "C++ (old) style", true],
    ["Testing is good.", "section", "Testing", false],
  ];
  for (const [text, kind, name, wanted] of cases) {
    assert.equal(refersTo(text, { kind, name }), wanted, text);
  }
});
