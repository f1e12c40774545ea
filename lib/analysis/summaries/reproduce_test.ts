import assert from "node:assert/strict";
import { it } from "@std/testing/bdd";
import { unregisteredDesign } from "../registration/design.ts";
import { reproduction } from "./reproduce.ts";

it("asks for a listed shell to reproduce runs that had one", () => {
  const matrixLine = (shell) => {
    const meta = { arm: "bare", config: "bare", task: "greet", rep: 1, conditions: { shell } };
    const dataset = { table: null, rehearsal: false, tag: null, runs: [{ stored: { meta } }] };
    return reproduction(dataset, unregisteredDesign("bare"))[1];
  };
  assert.equal(matrixLine("listed"), "flowbench matrix reproduce.txt --shell listed");
  assert.equal(matrixLine("open"), "flowbench matrix reproduce.txt");
});
