import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";
import { duplicatedWork, recoveryCost, recoveryTurns } from "./recovery.ts";

const tree = (ids) => ({
  entries: new Map(Object.entries(ids).map(([path, id]) => [path, { id }])),
});
const killed = { source: "task" as const, usd: 1, files: ["a", "b", "c", "notes"] };
const restart = { source: "restart" as const, usd: 0.5, files: ["a", "b", "d", "notes"] };

describe("recovery", () => {
  it("runs from the restart to the end", () => {
    const recovery = recoveryTurns([killed, restart, {
      source: "po" as const,
      usd: 0.25,
      files: [],
    }])!;
    assert.deepEqual(recoveryCost(recovery), { recovery_turns: 2, recovery_usd: 0.75 });
  });

  it("is null if the kill was never reached, and its cost if a turn's is unknown", () => {
    assert.equal(recoveryTurns([killed]), null);
    assert.equal(recoveryCost([{ ...restart, usd: null }]).recovery_usd, null);
  });

  it("counts as duplicated only source files that were written again to no effect", () => {
    const trees = {
      start: tree({ a: "0", untouched: "0" }),
      killed: tree({ a: "1", b: "1", c: "1", notes: "1", untouched: "0" }),
      end: tree({ a: "1", b: "2", c: "1", d: "1", notes: "1", untouched: "0" }),
    };
    assert.equal(duplicatedWork([restart], trees, (path) => path !== "notes"), 1 / 3);
    assert.equal(duplicatedWork([restart], { ...trees, killed: trees.start }, () => true), null);
  });
});
