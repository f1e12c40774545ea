import assert from "node:assert/strict";
import { join } from "@std/path";
import { describe, it } from "@std/testing/bdd";
import {
  type Measure,
  type MeasureResult,
  pValueClause,
} from "../lib/analysis/measures/measure.ts";
import { estimateRatio, type Ratio } from "../lib/analysis/measures/ratio.ts";
import { MEASURES } from "../lib/analysis/measures/registry.ts";
import { times } from "../lib/system/wording.ts";
import { command } from "../scripts/analyze.ts";
import { inFolder, invoke, writeRun } from "./support/fake_runs.ts";

interface Turns extends Ratio, MeasureResult {
  verdict: "fewer" | "more" | "inconclusive";
}

const turns: Measure<Ratio, Turns> = {
  name: "turns",
  label: "Turns",
  estimate(pairs, { alpha }) {
    const estimate = estimateRatio(pairs, (run) => run.passed ? run.turns : null, alpha);
    return estimate.ratio === null ? null : estimate;
  },
  judge(estimate, { p_adjusted, isSignificant }) {
    const direction = estimate.ratio! > 1 ? "more" : "fewer";
    return { verdict: isSignificant ? direction : "inconclusive", ...estimate, p_adjusted };
  },
  tones: { fewer: "good", more: "bad", inconclusive: "neutral" },
  sentence: (result, { candidate, baseline }) =>
    `${candidate} passes in ${times(result.ratio!)} the turns of ${baseline}` +
    `${pValueClause(result)}.`,
};

/** Each passing run of `chatty` takes three times the turns of bare's. `broken` never passes. */
function writeRuns(out) {
  for (const rep of [1, 2, 3, 4, 5]) {
    writeRun(out, { config: "bare", rep, score: { turns: 4 + rep } });
    writeRun(out, { config: "chatty", rep, score: { turns: 3 * (4 + rep) } });
    writeRun(out, { config: "same", rep, score: { turns: 4 + rep } });
    writeRun(out, { config: "broken", rep, passed: false });
  }
  writeRun(out, { config: "chatty", rep: 6, passed: false, score: { turns: 500 } });
}

function withMeasure(test) {
  return inFolder(async (out) => {
    writeRuns(out);
    MEASURES.push(turns);
    try {
      await test(out);
    } finally {
      MEASURES.pop();
    }
  });
}

describe("a measure that is only added to the registry", () => {
  it(
    "is in results.json where it applies, corrected for the other candidates",
    withMeasure(async (out) => {
      const { stdout } = await invoke(command, { out, json: true });
      const [broken, chatty, same] = JSON.parse(stdout).comparisons;
      assert.deepEqual([chatty.turns.verdict, same.turns.verdict], ["more", "inconclusive"]);
      assert.equal(chatty.turns.ratio.toFixed(6), "3.000000");
      assert.equal((chatty.turns.p_adjusted / chatty.turns.p).toFixed(6), "2.000000");
      assert.match(chatty.sentences.turns, /^chatty passes in 3\.00× the turns of bare; p /);
      assert.deepEqual(["turns" in broken, "turns" in broken.sentences], [false, false]);
    }),
  );

  it(
    "is in the terminal, the Markdown and the HTML",
    withMeasure(async (out) => {
      const { stdout } = await invoke(command, { out });
      const markdown = Deno.readTextFileSync(join(out, "results.md"));
      const html = Deno.readTextFileSync(join(out, "results.html"));
      assert.match(stdout, /chatty against bare: .*, turns more/);
      assert.match(markdown, /\*\*Turns: more\.\*\*/);
      assert.match(html, /class="tag bad">Turns: more</);
      for (const text of [stdout, markdown, html]) {
        assert.match(text, /chatty passes in 3\.00× the turns of bare/);
      }
    }),
  );
});
