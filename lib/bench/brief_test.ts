import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";
import { parseBrief } from "./brief.ts";

describe("a brief", () => {
  it("has facts that run over lines, and knows those in the request however the mark is typed", () => {
    const { facts, hiddenIds } = parseBrief(
      "- [pay] (In\u00a0the request) Pay in parts.\r\n- [cap] Never\r\n  too much.\r\n  - [sub] Nor twice.",
    );
    assert.deepEqual(hiddenIds, ["cap", "sub"]);
    assert.equal(facts.get("cap"), "Never too much.");
  });
});
