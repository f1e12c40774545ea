import { describe, it } from "@std/testing/bdd";
import assert from "node:assert/strict";
import { seededRandom } from "../../stats/random.ts";
import { count } from "../../system/collections.ts";
import { pairsToVerdict } from "./project.ts";
import { Costs, verdictOn } from "./rule.ts";

const QUESTION = { goal: "no-worse", gap: 0.15, saving: 0.2, candidates: ["mine"] };

function after(counts) {
  return { ...counts, costs: new Costs(), worstCosts: new Costs(), rules: new Map() };
}

describe("the pairs to a verdict", () => {
  it("are few when the evidence is nearly there", () => {
    const left = pairsToVerdict(after({ wins: 0, ties: 37, losses: 0 }), QUESTION, {
      trials: 20,
      most: 99,
    });
    assert.equal(left[10], 2);
  });

  it("are forecast from a pilot so that about nine in ten decisions end within the high figure", () => {
    const random = seededRandom(3);
    const results = Array.from({ length: 150 }, () => {
      const evidence = after({ wins: 0, ties: 0, losses: 0 });
      const play = () => evidence[["wins", "losses"][Math.floor(random() * 12)] ?? "ties"]++;
      for (let pair = 0; pair < 8; pair++) play();
      const forecast = pairsToVerdict(evidence, QUESTION, { trials: 20, most: 300 });
      let taken = 0;
      for (; verdictOn(evidence, QUESTION) === "inconclusive"; taken++) play();
      return { withinLikely: taken <= forecast[9], withinMost: taken <= forecast[18] };
    });
    const share = (key) => count(results, (result) => result[key]) / results.length;
    assert.ok(share("withinMost") >= 0.85, `${share("withinMost")}`);
    assert.ok(Math.abs(share("withinLikely") - 0.5) < 0.2, `${share("withinLikely")}`);
  });
});
