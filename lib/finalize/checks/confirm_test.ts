import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";
import { confirmCheck, oracleDoubts, SUITE_DOUBTS } from "./confirm.ts";

/** A run with these tests. A name that starts with `!` failed. */
function ran(...names) {
  const tests = names.map((name) => ({
    group: "",
    name: name.replace(/^!/, ""),
    outcome: name.startsWith("!") ? "failed" : "passed",
  }));
  const code = Number(tests.some(({ outcome }) => outcome === "failed"));
  return { code, timedOut: false, reported: true, tests, log: "" };
}

const SILENT = { code: 1, timedOut: false, reported: false, tests: null, log: "" };

function oracle({ heldBefore = [] } = {}) {
  const milestone = {
    oracle: { guards: ["old", "safe"] },
    requirements: [{ id: "R1", tests: ["new"] }],
  };
  return oracleDoubts(milestone, {
    task: { trust: { securityProbes: ["safe"] } },
    heldBefore,
    superseded: [],
  });
}

/** The last of `runs` repeats for ever. */
async function confirm(doubts, ...runs) {
  let count = 0;
  const next = () => Promise.resolve(runs[Math.min(count++, runs.length - 1)]);
  const { result, flags } = await confirmCheck(next, doubts);
  const failed = result.tests?.filter(({ outcome }) => outcome !== "passed").map(({ name }) =>
    name
  );
  return { count, code: result.code, failed, flags };
}

describe("confirming a check", () => {
  const GREEN = ran("old", "safe", "new");

  it("runs one that passes only once", async () => {
    for (const doubts of [oracle(), SUITE_DOUBTS]) {
      assert.deepEqual(await confirm(doubts, GREEN), { count: 1, code: 0, failed: [], flags: [] });
    }
  });

  it("gives a new requirement or a security probe no second chance", async () => {
    const outcome = await confirm(oracle(), ran("old", "!safe", "!new"), GREEN);
    assert.deepEqual(outcome, { count: 1, code: 1, failed: ["safe", "new"], flags: [] });
  });

  it("keeps their first results when a guard is run again", async () => {
    const lucky = await confirm(oracle(), ran("!old", "!safe", "!new"), GREEN);
    assert.deepEqual([lucky.code, lucky.failed], [1, ["safe", "new"]]);
    const unlucky = await confirm(oracle(), ran("!old", "safe", "new"), ran("old", "safe", "!new"));
    assert.deepEqual([unlucky.code, unlucky.failed], [0, []]);
  });

  it("treats a requirement that an earlier milestone met as an old test", async () => {
    const { failed, flags } = await confirm(
      oracle({ heldBefore: ["R1"] }),
      ran("old", "safe", "!new"),
      GREEN,
    );
    assert.deepEqual([failed, flags], [[], ["flaky in the oracle, so not counted as failed: new"]]);
  });

  it("forgives flaky tests that never pass in the same run", async () => {
    const { count, code, failed } = await confirm(SUITE_DOUBTS, ran("!a", "b"), ran("a", "!b"));
    assert.deepEqual({ count, code, failed }, { count: 2, code: 0, failed: [] });
  });

  it("counts a test that fails four times, and flags only the flaky one beside it", async () => {
    assert.deepEqual(await confirm(SUITE_DOUBTS, ran("!a", "!b"), ran("!a", "b")), {
      count: 4,
      code: 1,
      failed: ["a"],
      flags: ["flaky in the suite, so not counted as failed: b"],
    });
  });

  it("reruns a suite that has only an exit code", async () => {
    const exit = (code) => ({ ...SILENT, reported: true, code });
    const { code, flags } = await confirm(SUITE_DOUBTS, exit(1), exit(1), exit(0));
    assert.deepEqual([code, flags.length], [0, 1]);
  });

  const withoutVerdict = {
    "gave no report": SILENT,
    "was killed": { ...ran("old", "safe", "!new"), code: 137, cutShort: "was killed" },
    "ran out of disk": { ...ran("old", "safe", "!new"), cutShort: "ran out of disk" },
    "left tests out of its report": ran("old", "safe", "!the file"),
  };
  for (const [reason, first] of Object.entries(withoutVerdict)) {
    it(`runs one that ${reason} once more`, async () => {
      const flags = [`the oracle ${reason}, so it was run again`];
      assert.deepEqual(await confirm(oracle(), first, GREEN), {
        count: 2,
        code: 0,
        failed: [],
        flags,
      });
      const twice = await confirm(oracle(), first, first, GREEN);
      assert.deepEqual([twice.count, twice.code, twice.flags], [2, first.code, []]);
    });
  }
});
