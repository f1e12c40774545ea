import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";
import { parseBrief } from "../../bench/brief.ts";
import { factsGiven, readFacts } from "./consult.ts";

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

describe("the facts that a reply gives", () => {
  const brief = parseBrief(
    "- [cap] A coupon takes off at most half.\n- [old] Expired coupons are refused.\n" +
      "- [zero] No total is negative.\n- [main] (in the request) Carts take coupons.",
  );
  const given = (message, reply, ...ids) =>
    factsGiven(ids.map((id) => ({ id, asked: true })), { brief, message, reply })
      .map(({ id }) => id);

  it("are none for an approval, and only the corrected ones for a review", () => {
    const all = ["cap", "old", "zero"];
    assert.deepEqual(given("Does this design look right?", "Yes, that looks right", ...all), []);
    assert.deepEqual(given("Right?", "No: at most half. The rest is fine.", ...all), ["cap"]);
  });

  it("include a bare answer to a question on the point, and nothing that the request says", () => {
    assert.deepEqual(given("May a total be negative?", "No.", "zero"), ["zero"]);
    assert.deepEqual(given("What for?", "Carts take coupons.", "main"), []);
  });
});
