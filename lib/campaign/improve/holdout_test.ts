import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";
import { tempFolder } from "../../system/places.ts";
import { holdoutUses, splitTasks, useHoldout } from "./holdout.ts";

/** Tasks `t1` and up, of which a higher number is older. */
const tasks = (count) =>
  Array.from(
    { length: count },
    (_, index) => ({ name: `t${index + 1}`, time: -index, commits: [`c${index + 1}`] }),
  );

describe("the holdout", () => {
  it("is the newest two thirds, and none of too few tasks", () => {
    assert.deepEqual(splitTasks(tasks(7), []), {
      open: ["t7", "t6"],
      holdout: ["t5", "t4", "t3", "t2", "t1"],
    });
    assert.equal(splitTasks(tasks(5), []), null);
  });

  it("has no task that shares a commit with an open one, or that a search has seen", () => {
    const all = tasks(9).with(0, { name: "t1", time: 0, commits: ["c9"] });
    assert.deepEqual(splitTasks(all, ["c2"]).holdout, ["t6", "t5", "t4", "t3"]);
    assert.equal(splitTasks(all, ["c2", "t3"]), null);
  });

  it("counts each finalist that has met any of its tasks once, but none of a rehearsal", async () => {
    using bench = tempFolder();
    const campaign = { bench: { root: bench.path }, out: `${bench.path}/out`, rehearsal: false };
    const [first, overlapping, apart] = [["a", "b"], ["b", "c"], ["d"]].map((holdout) => ({
      id: holdout.join(),
      holdout,
    }));
    const uses = [[first, "x"], [first, "y"], [first, "x"], [overlapping, "x"], [apart, "x"]];
    const earlier = [];
    for (const use of uses) earlier.push(await useHoldout(campaign, ...use));
    assert.deepEqual(earlier, [0, 1, 0, 2, 0]);
    await useHoldout({ ...campaign, rehearsal: true }, first, "z");
    assert.equal(holdoutUses(campaign, first), 3);
  });
});
