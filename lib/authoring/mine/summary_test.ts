import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";
import { miningSummary, outcomeLine } from "./summary.ts";

const rejected = (reason, times, detail) =>
  Array(times).fill({
    commit: "0123456789",
    commits: ["0123456789"],
    subject: "Fix it",
    reason,
    detail,
  });

describe("what mining says of the commits that made no task", () => {
  it("gives each cause at once, and a repeated one in short", () => {
    const [failure] = rejected("setup_fails", 1, "the set-up failed\nnpm error code E404");
    const shown = new Set();
    assert.match(
      outcomeLine(failure, shown),
      /Fix it\n {2}the set-up failed\n {4}npm error code E404$/,
    );
    assert.match(outcomeLine(failure, shown), /the set-up failed$/);
  });

  it("advises on the group that can most likely be rescued, not on the largest", () => {
    const summary = (...groups) =>
      miningSummary({ tasks: [{ commits: [] }], rejected: groups.flat(), stopped: "history" });
    const noTests = rejected("no_tests", 60);
    assert.match(
      summary(noTests, rejected("setup_fails", 3, "E404")),
      /rescued is setup_fails[^]*E404/,
    );
    assert.match(summary(noTests, rejected("no_source", 90)), /rescued is no_tests/);
  });
});
