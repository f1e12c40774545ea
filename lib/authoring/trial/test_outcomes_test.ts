import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";
import { describeLeftOut, sortTests, testTitles } from "./test_outcomes.ts";

const run = (outcomes) =>
  Object.entries(outcomes).map(([name, outcome]) => ({ group: "", name, outcome }));
const passing = (...names) => run(Object.fromEntries(names.map((name) => [name, "passed"])));
const required = ({ requirements }) => requirements.flatMap(({ tests }) => tests);

describe("sortTests", () => {
  it("tells namesakes apart by their order", () => {
    const named = (...outcomes) =>
      outcomes.map((outcome) => ({ group: "test", name: "works", outcome }));
    const after = named("passed", "failed", "passed");
    const sorted = sortTests({
      base: [named("passed", "failed")],
      reference: [after, after],
      own: [],
    });
    assert.deepEqual(sorted.guards, ["test::works #1"]);
    assert.deepEqual(sorted.leftOut, [{ test: "test::works #2", reason: "fails" }]);
    assert.deepEqual(required(sorted), ["test::works #3"]);
  });

  it("keeps a number that is part of a title", () => {
    const after = ["fixes #12", "works", "works"].map((name) => ({
      group: "test",
      name,
      outcome: "passed",
    }));
    const { requirements } = sortTests({ base: [[]], reference: [after, after], own: [] });
    assert.deepEqual(requirements.flatMap(testTitles), ["fixes #12", "works", "works"]);
  });

  it("makes requirements of what turns green and guards of what stays green, and says why the rest is left out", () => {
    const after = [
      ...passing("old", "mended", "new", "flaky", "rarely", "lucky", "doctest"),
      ...run({ broken: "failed", off: "skipped" }),
    ];
    const again = after.map((test) =>
      test.name === "flaky" ? { ...test, outcome: "failed" } : test
    );
    const before = run({
      old: "passed",
      mended: "failed",
      broken: "passed",
      flaky: "passed",
      lucky: "passed",
    });
    const runs = {
      reference: [after, again, run({ rarely: "failed" })],
      base: [before, run({ lucky: "failed" })],
      own: [],
    };
    const { requirements, guards, leftOut } = sortTests(runs, [{
      test: "doctest",
      reason: "in_source",
    }]);
    assert.deepEqual(requirements.map(({ id, tests }) => [id, tests]), [["R1", ["mended"]], ["R2", [
      "new",
    ]]]);
    assert.deepEqual(guards, ["old"]);
    assert.deepEqual(describeLeftOut(leftOut), [
      "left out, since they fail after the change too (1): broken",
      "left out, since they are flaky after the change (2): flaky, rarely",
      "left out, since they pass only by luck before the change (1): lucky",
      "left out, since they lie in the source, which is the worker's to write (1): doctest",
    ]);
  });

  it("keeps an old test as a guard when its new file cannot load, unless the change overturns it", () => {
    const after = passing("kept", "overturned", "new");
    const sorted = sortTests({
      reference: [after, after],
      base: [[]],
      own: passing("kept", "overturned"),
      ownOnReference: run({ kept: "passed", overturned: "failed" }),
    });
    assert.deepEqual([sorted.guards, required(sorted)], [["kept"], ["overturned", "new"]]);
  });

  it("requires the old tests when the change only renames what they import", () => {
    const after = passing("renamed", "other");
    const other = passing("other");
    const sorted = sortTests({
      reference: [after, after],
      base: [other],
      own: after,
      ownOnReference: other,
    });
    assert.deepEqual([sorted.guards, required(sorted)], [["other"], ["renamed"]]);
  });
});
