import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";
import { inFolder, writeRun } from "../../tests/support/fake_runs.ts";
import { writeText } from "../system/files.ts";
import { classifyFailure } from "./failure.ts";
import { StoredRun } from "./stored_run.ts";

const stage_rules = {
  source: ["src/**"],
  design_skills: [],
  phases: {},
  skill_packs: {},
  roles: {},
};
const oracle = {
  passed: 1,
  total: 2,
  requirements: { R1: true, R2: false },
  titles: {},
  broken_guards: [],
};
const told = (asked) => ({
  fallbacks: 0,
  facts: [{ id: "old-data", asked, turn: 1, requirements: ["R2"] }],
});

function failureWith(out, { files = ["src/a.ts"], reveals = { "old-data": ["R2"] }, ...score }) {
  const fake = {
    config: "bare",
    rep: 1,
    passed: false,
    score: { hidden: oracle, ...score },
    meta: { stage_rules, reveals },
  };
  const run = new StoredRun(writeRun(out, fake));
  writeText(run.whole.paths.numstat, files.map((path) => `1\t0\t${path}\n`).join(""));
  return classifyFailure(run, run.readScore());
}

describe("why a run failed", () => {
  it(
    "is the first reason that its evidence shows",
    inFolder((out) => {
      const guard = { hidden: { ...oracle, broken_guards: ["old test"] }, typecheck: false };
      const cases = [
        [{ files: [], caps: ["timeout"] }, "no_change"],
        [{ files: ["docs/plan.md", "src/NOTES.md"] }, "no_change"],
        [{ caps: ["timeout"], ...guard }, "cap"],
        [guard, "broken_guard"],
        [{ typecheck: false }, "red_checks"],
        [{ suite: { passed: 8, total: 9, green: false } }, "red_checks"],
        [{ files: ['"src/caf\\303\\251.ts"'] }, "never_asked"],
        [{ po: told(true) }, "missed_told"],
        [{ po: told(false) }, "missed_told"],
        [{ reveals: {} }, "missed_told"],
        [
          { hidden: { ...oracle, requirements: { R1: true, R2: false, R3: false } } },
          "missed_told",
        ],
        // A worker that only adds a TODO, on a task whose brief has a fact for everything.
        [{ hidden: { ...oracle, passed: 0, requirements: { R2: false } } }, "missed_told"],
        [{ passed: true, caps: ["timeout"] }, null],
        [{ status: "invalid", passed: null }, null],
      ];
      assert.deepEqual(cases.map(([run]) => failureWith(out, run)), cases.map(([, why]) => why));
    }),
  );
});
