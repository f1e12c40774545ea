import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";
import * as fc from "fast-check";
import { parseShard, shareOf } from "./shard.ts";

const run = fc.record({
  arm: fc.constantFrom("bare", "sp", "mp"),
  task: fc.constantFrom("A", "B"),
  rep: fc.integer({ min: 1, max: 12 }),
});
const matrix = fc.uniqueArray(run, {
  selector: (one) => JSON.stringify(one),
  maxLength: 60,
  size: "max",
});
const sharesOf = (runs, count) =>
  Array.from({ length: count }, (_, i) => shareOf(runs, { index: i + 1, count }));

describe("shards", () => {
  it("hold every run once, whatever the order of the lines, with each arm and task spread evenly", () => {
    fc.assert(fc.property(matrix, fc.integer({ min: 1, max: 7 }), (runs, count) => {
      const shares = sharesOf(runs, count);
      assert.deepEqual([shares.flat().length, new Set(shares.flat()).size], [
        runs.length,
        runs.length,
      ]);
      assert.deepEqual(
        sharesOf([...runs].reverse(), count).map((share) => share.reverse()),
        shares,
      );
      const groups = runs.flatMap(({ arm, task }) => [
        () => true,
        (other) => other.arm === arm,
        (other) => other.arm === arm && other.task === task,
      ]);
      for (const belongs of groups) {
        const sizes = shares.map((share) => share.filter(belongs).length);
        assert.ok(Math.max(...sizes) - Math.min(...sizes) <= 1);
      }
    }));
  });

  it("are numbered from 1", () => {
    assert.deepEqual(parseShard("2/4"), { index: 2, count: 4 });
    for (const text of ["0/2", "3/2", "1", "1/0", "a/b", "1.5/2", "-1/2"]) {
      assert.throws(() => parseShard(text), /Give I\/N with I from 1 to N/);
    }
  });
});
