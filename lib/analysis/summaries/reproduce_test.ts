import assert from "node:assert/strict";
import { it } from "@std/testing/bdd";
import { unregisteredTerms } from "../fixed/terms.ts";
import { reproduction } from "./reproduce.ts";

function matrixLine(conditions) {
  const meta = { arm: "bare", config: "bare", task: "greet", rep: 1, conditions };
  const dataset = { table: null, rehearsal: false, tag: null, runs: [{ stored: { meta } }] };
  return reproduction(dataset, unregisteredTerms("bare"))[1];
}

const MATRIX = "flowbench matrix reproduce.txt";

it("asks for a listed shell to reproduce runs that had one", () => {
  assert.equal(matrixLine({ shell: "listed", network: "sealed" }), `${MATRIX} --shell listed`);
  assert.equal(matrixLine({ shell: "open", network: "sealed" }), MATRIX);
});

it("asks for the network that the runs had", () => {
  assert.equal(matrixLine({ shell: "open" }), `${MATRIX} --network open`);
  assert.equal(
    matrixLine({ shell: "open", network: "sealed", hosts: ["a.test", "b.test"] }),
    `${MATRIX} --hosts a.test,b.test`,
  );
});
