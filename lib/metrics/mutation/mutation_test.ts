import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";
import { tryMutants } from "./mutation.ts";

const MUTANTS = Array.from(
  { length: 40 },
  (_, i) => ({ id: `${i}`, file: "a.js", line: i + 1, replacement: "true" }),
);

/** A suite that takes one second a run. */
function tryWith(isGreen: (mutant: string | null, run: number) => boolean, seconds = 1000) {
  let runs = 0;
  const suite = (mutant: string | null) => Promise.resolve(isGreen(mutant, runs++));
  return tryMutants(MUTANTS, suite, { seconds, suiteSeconds: 60, now: () => runs });
}

describe("trying seeded bugs", () => {
  it("scores the share that turn the suite red, and lists the others", async () => {
    const { survivors, ...counts } = await tryWith((mutant) => mutant === null || mutant === "6");
    assert.deepEqual(counts, { killed: 39, total: 40, score: 39 / 40, complete: true, seeded: 40 });
    assert.deepEqual(survivors, [{ kind: "survived", file: "a.js", line: 7, detail: "true" }]);
  });

  it("stops at the time limit with a sample from all over the change", async () => {
    const { total, complete, survivors } = await tryWith(() => true, 11);
    assert.deepEqual([total, complete], [10, false]);
    assert.ok(survivors![0].line! <= 20 && survivors!.at(-1)!.line! > 20);
  });

  it("has no score if the suite is red without a bug, before or after", async () => {
    assert.equal((await tryWith(() => false)).score, null);
    assert.equal((await tryWith((_, run) => run < 5)).score, null);
  });
});
