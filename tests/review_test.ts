import assert from "node:assert/strict";
import { join } from "node:path";
import { describe, it } from "@std/testing/bdd";
import { loadRuns } from "../lib/analysis/dataset/load_campaign.ts";
import { analyze } from "../lib/analysis/results.ts";
import { expectExit, readJson, start, until } from "./support/flowbench.ts";
import { benchWithRuns, UNSOUND_JUDGES } from "./support/review.ts";
import { act, assertDollars, hang, scriptedModel, served } from "./support/scripted_model.ts";

function modelThat(pick) {
  const intercept = ({ first }) =>
    act({ do: "answer", value: { reasons: "<b>It is tidier.</b>", preferred: pick(first) } });
  return scriptedModel({ worker: [], intercept });
}

describe("flowbench review", () => {
  it("says that it refused a judge, bills it apart, and pays for no answer twice", async () => {
    const { cwd } = await benchWithRuns({
      "bench.jsonc": { name: "tiny", review: { rubric: "rubric.md" } },
      "rubric.md": "Prefer kind words.",
    });
    const before = analyze(loadRuns(cwd)).results;
    await using model = await modelThat(UNSOUND_JUDGES["always picks A"]);
    const poor = await expectExit(3, ["review", "--budget", "0.001"], { cwd, model });
    assert.match(poor.stderr, /Price: 18 questions/);
    assert.equal(model.exchanges.length, 0);

    assert.match((await expectExit(1, ["review"], { cwd, model })).stdout, /refused as a judge/);
    assert.match(model.exchanges[0].request.first, /Prefer kind words/);
    const { review, comparisons, spend } = readJson(cwd, "results.json");
    assert.deepEqual([review.judge, review.preferences], ["refused", []]);
    assertDollars(review.usd, served(model.exchanges));
    assert.equal(review.usd_is_lower_bound, false);
    assert.deepEqual([comparisons, spend], [before.comparisons, before.spend]);
    assert.match(Deno.readTextFileSync(join(cwd, "results.html")), /No preference is shown/);

    const asked = model.exchanges.length;
    await expectExit(1, ["review"], { cwd, model });
    assert.equal(model.exchanges.length, asked);
  });

  it("gives its spend as a lower bound after a kill in the middle of a question", async () => {
    const { cwd } = await benchWithRuns();
    let isAsked = false;
    await using silent = await scriptedModel({
      worker: [],
      intercept() {
        isAsked = true;
        return hang();
      },
    });
    const { pid, outcome } = await start(["review"], { cwd, model: silent });
    await until(() => isAsked);
    Deno.kill(pid, "SIGKILL");
    await outcome;
    await using model = await modelThat(UNSOUND_JUDGES["always picks A"]);
    const review = (await expectExit(1, ["review", "--json"], { cwd, model })).json();
    assertDollars(review.usd, served(model.exchanges));
    assert.equal(review.usd_is_lower_bound, true);
  });
});
