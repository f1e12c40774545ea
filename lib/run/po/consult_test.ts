import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";
import { readFacts } from "./consult.ts";

describe("the facts that the PO lists", () => {
  it("are known in any letter case or in brackets, and one that is unusable costs no other", () => {
    const entries = [{ id: "STRANGER", asked: true }, { id: "tone" }, {
      id: "[tone]",
      asked: false,
    }, "x"];
    assert.deepEqual(readFacts(entries, ["stranger", "tone"]), {
      facts: [{ id: "stranger", asked: true }, { id: "tone", asked: false }],
      errors: ['2 of its 4 facts had no known id, or no "asked"'],
    });
  });
});
