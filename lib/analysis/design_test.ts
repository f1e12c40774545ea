// What may not help a candidate in a fixed matrix, and which dollars a report uses.

import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";
import { loadRuns } from "./dataset/load_campaign.ts";
import { saveTerms } from "../store/decisions.ts";
import { analyze } from "./results.ts";
import { scopeSentences } from "../report/sections/verdict.ts";
import { costsAround, inFolder, writeCell, writeRun } from "../../tests/support/fake_runs.ts";

const comparisonIn = (out, options) => analyze(loadRuns(out), options).results.comparisons[0];
const CRASHED = { status: "invalid", passed: null, end_reason: "agent_error", cause: "exit 137" };

describe("a fixed matrix", () => {
  it(
    "does not call a candidate better that crashes wherever the baseline passes",
    inFolder((out) => {
      const costs = [1, 1, 1];
      for (let number = 1; number <= 10; number++) {
        const task = `t${number}`;
        writeCell(out, { task, config: "bare", costs, passes: number > 7 ? 0 : 3 });
        writeCell(out, { task, config: "mine", costs, score: number > 7 ? {} : CRASHED });
      }
      const { quality, gate, withheld, headline } = comparisonIn(out);
      assert.deepEqual([quality.verdict, gate.survives, withheld], ["inconclusive", false, [
        "quality",
      ]]);
      assert.match(headline.reason, /no score for 21 runs of mine/);
    }),
  );

  it(
    "keeps a win that is clear with a missing run read as a failure",
    inFolder((out) => {
      writeCell(out, { config: "bare", costs: costsAround(1, 10), passes: 0 });
      writeCell(out, { config: "mine", costs: costsAround(1, 9) });
      writeRun(out, { config: "mine", rep: 10, score: CRASHED });
      assert.equal(comparisonIn(out).quality.verdict, "better");
    }),
  );

  it(
    "calls a candidate cheaper only if its bill shows half of the saving",
    inFolder((out) => {
      writeCell(out, { config: "bare", costs: costsAround(1, 40) });
      writeCell(out, { config: "mine", costs: costsAround(0.92, 40) });
      const { cost, sentences } = comparisonIn(out);
      assert.equal(cost.verdict, "inconclusive");
      assert.match(sentences.cost, /does not save enough .* at most 0\.90×: 0\.92× the bill/);
      assert.equal(comparisonIn(out, { saving: 0.05 }).cost.verdict, "cheaper");
    }),
  );

  const halfPrice = {
    "exact costs": [{}, "cheaper"],
    "lower bounds": [{ score: { usd_is_lower_bound: true } }, "inconclusive"],
    "runs of another week": [{ meta: { started_at: "2099-01-08T00:00:00.000Z" } }, "inconclusive"],
  };
  for (const [kind, [fields, verdict]] of Object.entries(halfPrice)) {
    it(
      `finds half the price ${verdict} by ${kind}`,
      inFolder((out) => {
        writeCell(out, { config: "bare", costs: costsAround(2, 10) });
        writeCell(out, { config: "mine", costs: costsAround(1, 10), ...fields });
        assert.equal(comparisonIn(out).cost.verdict, verdict);
      }),
    );
  }
});

describe("a report's spend", () => {
  it(
    "is a lower bound where a kill may have caught a call in flight",
    inFolder((out) => {
      writeCell(out, { config: "bare", costs: [1, 1], score: { usd_is_lower_bound: true } });
      const killed = { status: "interrupted", passed: null, end_reason: "crashed", usd_po: 0 };
      writeRun(out, { config: "bare", rep: 3, usd: 0.5, score: killed });
      const { results } = analyze(loadRuns(out));
      assert.match(scopeSentences(results)[0], /priced at no less than \$2\.00/);
      const { text } = results.warnings.find(({ kind }) => kind === "excluded");
      assert.match(text, /1 run that spent at least \$0\.50/);
    }),
  );
});

describe("a decision on configs of two agents", () => {
  it(
    "gives the baseline one cost, from the price table",
    inFolder((out) => {
      const costs = Array(10).fill(3);
      writeCell(out, { config: "bare", costs, score: { usd_list: 2 } });
      writeCell(out, { config: "haiku", costs, score: { usd_list: 2 } });
      writeCell(out, { config: "codex", costs, meta: { agent: "codex" }, score: { usd_list: 2 } });
      saveTerms(out, {
        registered_at: "2098-01-01T00:00:00.000Z",
        tag: null,
        baseline: "bare",
        candidates: ["codex", "haiku"],
        tasks: ["F1"],
        goal: "cheaper",
        gap: 0.15,
        seed: 1,
        budget_usd: 99,
        skipped_reps: {},
        inputs: { tasks: {}, packs: {} },
      });
      const { cost_basis, comparisons, configs } = analyze(loadRuns(out)).results;
      const ofBare = [...comparisons.map(({ cost }) => cost.baseline_mean), configs[0].usd];
      assert.deepEqual([cost_basis, ofBare], ["usd_list", [2, 2, 2]]);
    }),
  );
});
