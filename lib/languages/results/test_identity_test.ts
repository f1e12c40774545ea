import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";
import * as fc from "fast-check";
import { identify, outcomeFinder, passChecker, testFinder } from "./test_identity.ts";

const named = (...names) => names.map((name) => ({ group: "t", name, outcome: "passed" }));

describe("a test's identity", () => {
  const a = { file: "a.js", group: "A", className: "test", name: "works", outcome: "failed" };
  const b = { file: "b.js", group: "B", className: "test", name: "works", outcome: "passed" };

  it("holds when a namesake's file does not load", () => {
    const ids = identify([a, b]);
    assert.deepEqual(ids, ["a.js::A::works", "b.js::B::works"]);
    assert.deepEqual(ids.map(outcomeFinder([b])), ["absent", "passed"]);
  });

  it("may be given by class, by place among namesakes, or by name alone", () => {
    const names = ["test::works #1", "test::works #2", "test::works #3", "test::works", "works"];
    assert.deepEqual(names.map(outcomeFinder([a, b])), [
      "failed",
      "passed",
      "absent",
      "failed",
      "failed",
    ]);
    assert.deepEqual(names.map(passChecker([b])), [true, false, false, true, true]);
  });

  it("leaves out a random part", () => {
    const run = (id, time) =>
      named("test_a[fixed]", `test_a[${id}]`, `test_b[x-${id}]`, `at 25 ${time} it works`);
    const ids = identify(run("9f-01", "19:30:01"), run("9f-c2", "19:30:02"));
    assert.deepEqual(ids, [
      "t::test_a[fixed]",
      "t::test_a[{*}] #2",
      "t::test_b[{*}]",
      "t::at {*} it works",
    ]);
    const later = run("77-ab", "08:00:00");
    assert.deepEqual(ids.map(testFinder(later)), later.map((test) => [test]));
  });

  it("does not take a test that is missing from the second run for a random one", () => {
    assert.deepEqual(identify(named("a", "b"), named("a")), ["t::a", "t::b"]);
  });

  it("finds exactly the test that it was made for", () => {
    const test = fc.record({
      file: fc.constantFrom(undefined, "a.js", "b.js"),
      group: fc.constantFrom("A", "B"),
      name: fc.constantFrom("", "works", "fixes #12", "a (b", "x[1]"),
    });
    const findsEach = (run) =>
      assert.deepEqual(identify(run).map(testFinder(run)), run.map((one) => [one]));
    fc.assert(fc.property(fc.array(test), findsEach), { seed: 13 });
  });
});
