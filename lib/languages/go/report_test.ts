import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";
import { parseGoEvents } from "./report.ts";
import { testId } from "../results/test_identity.ts";

const listed = (tests) => tests.map((test) => `${test.outcome} ${testId(test)}`);

function goOutput(...lines) {
  const events = lines.map((line) => line.split(" "))
    .map(([Action, Package, Test]) => JSON.stringify({ Action, Package, Test }));
  return listed(parseGoEvents(events.join("\n")));
}

describe("go test's events", () => {
  it("fail a test that never ends", () => {
    assert.deepEqual(goOutput("pass a TestA", "skip a TestB", "run a TestC", "fail a"), [
      "passed a::TestA",
      "skipped a::TestB",
      "failed a::TestC",
    ]);
  });

  it("fail the tests of a package that fails by itself, and of no other", () => {
    assert.deepEqual(goOutput("pass b TestB", "pass a TestA", "fail b", "pass a", "skip c"), [
      "passed a::TestA",
      "failed b::TestB",
      "failed b::the package as a whole",
    ]);
  });
});
