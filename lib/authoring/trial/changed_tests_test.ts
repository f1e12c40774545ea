import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";
import { settledTests, standsAlone } from "./changed_tests.ts";

/** "a -b" is a run in which a passes and b fails. */
const run = (text) =>
  text.split(" ").filter(Boolean).map((word) => ({
    group: "",
    name: word.replace("-", ""),
    outcome: word.startsWith("-") ? "failed" : "passed",
  }));
const settled = (after, before, changed) =>
  settledTests({ after: run(after), before: run(before), changed: run(changed) });

describe("the tests outside the changed files", () => {
  it("are settled if they fare the same on both sides", () => {
    assert.deepEqual(settled("old -wish new", "old -wish gone", "new"), run("old -wish"));
  });

  it("must run again if anything differs", () => {
    const doubts = {
      "an old test turns green": ["old new", "-old", "new"],
      "an old test has a random name": ["old1 new", "old2", "new"],
      "a test fares differently alone": ["old new more", "old", "-new more"],
      "a namesake lies in another file": ["same same", "same", "same"],
      "the runner takes no files": ["old new", "old", ""],
    };
    for (const [doubt, runs] of Object.entries(doubts)) assert.equal(settled(...runs), null, doubt);
  });

  it("may be swayed by a helper, a fixture or a config", () => {
    const reported = [{ group: "tests.slugs", name: "test_a", outcome: "passed" }];
    const files = ["a.test.js", "slugs.py", "helpers.py", "conftest.py", "test_data.json"];
    assert.deepEqual(files.filter((name) => standsAlone(`tests/${name}`, reported)), [
      "a.test.js",
      "slugs.py",
    ]);
  });
});
