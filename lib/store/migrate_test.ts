import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";
import { inFolder, writeRun } from "../../tests/support/fake_runs.ts";
import { changedInputs, correctedInputs } from "../analysis/frozen_inputs.ts";
import { loadBench } from "../bench/bench.ts";
import { ownPath } from "../bench/embedded.ts";
import { migrateDecision, migrateRegistration } from "./migrate.ts";
import { sealOf } from "./registration.ts";
import { isGivenUp } from "./retries.ts";
import { StoredRun } from "./stored_run.ts";

const RELEASED = {
  F1: "4fea5a3626b0d1ed",
  F2: "7fc720cfcc25c519",
  F3: "00cc9e60760c8b4f",
  F4: "a0048fe4f8792a20",
  WV1: "e3e6da855cfc39ec",
  WV2: "ef9d3baf5ffcd590",
};

const inputs = (task, oracle) => ({ tasks: { [task]: { oracle } }, packs: {} });

describe("a registration of a released oracle", () => {
  it("stands with today's, and a correction is named", async () => {
    const bench = await loadBench(ownPath());
    const corrected = Object.entries(RELEASED).flatMap(([task, hash]) => {
      const [then, now] = [inputs(task, hash), inputs(task, bench.task(task).hashes.oracle)];
      assert.deepEqual(changedInputs(then, now), [], "Add the new hash to CORRECTED_ORACLES.");
      return correctedInputs(then, now);
    });
    assert.deepEqual(corrected, ["oracle of F1", "oracle of F2"]);
  });

  it("does not stand with any other", () => {
    assert.equal(changedInputs(inputs("F1", RELEASED.F1), inputs("F1", "other")).length, 1);
  });
});

describe("what an earlier release stored", () => {
  it(
    "has an invalid run as given up, since none got a second attempt then",
    inFolder((out) => {
      const givenUp = (rep, status, meta) => {
        const score = { status, end_reason: "agent_error" };
        const run = new StoredRun(writeRun(out, { config: "bare", rep, score, meta }));
        return isGivenUp({ meta: run.meta, score: run.readScore() });
      };
      assert.equal(givenUp(1, "invalid"), true);
      assert.equal(givenUp(2, "invalid", { failed_before: [] }), false);
      assert.equal(givenUp(3, "blocked"), false);
    }),
  );

  it(
    "says why a run failed, though its score did not",
    inFolder((out) => {
      const score = { caps: ["timeout"] };
      const run = new StoredRun(writeRun(out, { config: "bare", rep: 1, passed: false, score }));
      assert.equal(JSON.parse(Deno.readTextFileSync(run.paths.score)).failure, undefined);
      assert.equal(run.readScore().failure, "cap");
    }),
  );

  it("has a decision as fresh if it skipped reps of its baseline, and as asking for a fifth", () => {
    const read = (skipped_reps, more) => {
      const { fresh, saving } = migrateDecision({ baseline: "bare", skipped_reps, ...more });
      return [fresh, saving];
    };
    assert.deepEqual(read({ bare: 2, sp: 0 }), [true, 0.2]);
    assert.deepEqual(read({ sp: 0 }), [false, 0.2]);
    assert.deepEqual(read({ bare: 2 }, { fresh: false, saving: 0.5 }), [false, 0.5]);
  });

  it("keeps a registration's seal whole, and a broken one broken", () => {
    const fits = (registration) => {
      const migrated = migrateRegistration(registration, sealOf);
      return migrated.saving === 0.2 && migrated.seal === sealOf(migrated);
    };
    const sealed = { baseline: "bare", seal: sealOf({ baseline: "bare" }) };
    assert.deepEqual([fits(sealed), fits({ ...sealed, baseline: "sp" })], [true, false]);
  });
});
