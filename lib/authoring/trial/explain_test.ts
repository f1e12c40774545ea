import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";
import { mustRequireSomething, warningsAbout } from "./explain.ts";

const suite = { log: "$ npm test\npassed  adds\nError: no module named cart" };

function refusalFor(leftOut, outcomes = []) {
  const changed = { tests: outcomes.map((outcome) => ({ outcome })) };
  try {
    return mustRequireSomething({ requirements: [], leftOut }, { suite, changed });
  } catch (error) {
    return error;
  }
}

describe("a commit with no requirement", () => {
  it("is refused for that, with the command and its errors but not its passes", () => {
    const { reason, message } = refusalFor([]);
    assert.equal(reason, "no_requirement");
    assert.match(message, /\$ npm test\nError: no module named cart$/);
  });

  it("is refused as unfair if a test came near, which it names", () => {
    const { reason, message } = refusalFor([{ test: "adds", reason: "flaky" }]);
    assert.equal(reason, "no_fair_requirement");
    assert.match(message, /they are flaky after the change \(1\): adds/);
  });

  it("is blamed on the set-up if none of its own tests passes", () => {
    assert.equal(refusalFor([], ["failed"]).reason, "tests_fail");
    assert.equal(refusalFor([], ["failed", "passed"]).reason, "no_requirement");
  });
});

describe("the warnings about a new task", () => {
  const warningsWith = (support, format) =>
    warningsAbout({ leftOut: [] }, { support, checks: [], test: { format } });

  it("name what the hidden tests bring, what they lack, and a bare exit code", () => {
    const warnings = warningsWith({ files: ["a.json"], withheld: ["b.js"] }, "exit");
    assert.match(warnings.join("\n"), /bring a\.json.*\n.*need b\.js.*\n.*exit code/);
    assert.deepEqual(warningsWith({ files: [], withheld: [] }, "tap"), []);
  });
});
