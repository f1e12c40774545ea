// Runs that fail, costs that mislead and budgets that end, through `decide` as users run it.

import assert from "node:assert/strict";
import { join } from "node:path";
import { describe, it } from "@std/testing/bdd";
import { listAttempts, listRuns } from "../../lib/store/out_folder.ts";
import { expectExit, readJson } from "../support/flowbench.ts";
import { logOf } from "../support/matrix.ts";
import { pricedBench, pricedWorkers } from "../support/priced_workers.ts";
import { writeFiles } from "../support/tiny_bench.ts";

const env = { FLOWBENCH_BACKOFF_SECONDS: "0.05" };

async function decide(code, cwd, flags, more = {}) {
  const words = ["decide", "bare", "mine", "--seed=1", "--json", ...flags.split(" ")];
  const outcome = await expectExit(code, words, { cwd, env: { ...env, ...more } });
  return { ...outcome.json(), ...outcome.json().decisions[0], stderr: outcome.stderr };
}

const attemptsAt = (cwd, name) => logOf(cwd).filter((line) => line.includes(` ${name} `)).length;

describe("a run without a score", () => {
  it("counts against a candidate that crashes wherever the baseline passes", async () => {
    const cwd = pricedBench({
      bare: "bill 1; [ $task -gt 7 ] || solve",
      mine: "bill 1; [ $task -gt 7 ] || exit 137; solve",
    }, 10);
    const { wins, losses, missing_pairs, gate_passed } = await decide(
      1,
      cwd,
      "--budget=99 --gate --gap=40%",
    );
    assert.deepEqual([gate_passed, missing_pairs], [false, losses]);
    assert.ok(losses > wins);
    assert.equal(attemptsAt(cwd, "greet-mine-r1"), 2);
    const [{ headline }] = readJson(cwd, "results.json").comparisons;
    assert.ok(headline.pass_rates.candidate < headline.pass_rates.baseline);
    assert.match(headline.reason, /no score for \d runs of mine, which counts against mine/);
  });

  for (const jobs of [1, 4]) {
    it(`is paid for twice if it stays blocked, and stalls nothing, on ${jobs} lanes`, async () => {
      const cwd = pricedBench({
        bare: "bill 1",
        mine: "bill 1; [ $task = 8 ] && exec sleep 60; solve",
      }, 12);
      const stall = { FLOWBENCH_STALL_SECONDS: "3" };
      const { verdict, missing_pairs } = await decide(
        0,
        cwd,
        `--budget=99 --jobs=${jobs} --gate`,
        stall,
      );
      assert.deepEqual([verdict, missing_pairs, attemptsAt(cwd, "greet8-mine-r1")], [
        "better",
        1,
        2,
      ]);
      const log = logOf(cwd);
      await decide(0, cwd, "--budget=99", stall);
      assert.deepEqual(logOf(cwd), log);
    });
  }

  it("is not given up in an outage, in which no other run succeeds", async () => {
    const outage =
      `bill 1; echo '{"type": "error", "message": "overloaded", "status": 529}'; exit 1`;
    const cwd = pricedBench({ bare: outage, mine: outage }, 2);
    for (const _call of [1, 2]) {
      const result = await decide(3, cwd, "--budget=99", { FLOWBENCH_RETRIES: "2" });
      assert.deepEqual([result.pairs, result.void_pairs], [0, 0]);
    }
  });

  it("stops a decision at eight pairs, which goes on once the config is mended", async () => {
    const mine = "bill 1; [ $task = 1 ] || exit 7; solve";
    const cwd = pricedBench({ bare: "bill 1", mine }, 5);
    const stopped = await decide(1, cwd, "--budget=99 --jobs=1");
    assert.deepEqual([stopped.dead_end, stopped.missing_pairs], ["void pairs", 8]);
    assert.match(Deno.readTextFileSync(join(cwd, "results.md")), /mend it and run[^]*exit 7/);
    assert.equal((await decide(1, cwd, "--budget=99")).usd, stopped.usd);

    const configs = readJson(cwd, "packs/configs.jsonc");
    configs.configs.mine.command = ["sh", "packs/mended.sh"];
    writeFiles(cwd, {
      ...pricedWorkers({ mended: "bill 1; solve" }),
      "packs/configs.jsonc": configs,
    });
    const mended = await decide(0, cwd, "--budget=99 --jobs=1");
    assert.match(mended.stderr, /mine was changed after its runs got no score/);
    assert.deepEqual([mended.verdict, mended.wins, mended.usd], ["better", 9, stopped.usd + 9]);
  });
});

describe("the cost of a decision", () => {
  it("is no saving if only the typical run is cheaper, by each script's own report", async () => {
    const cwd = pricedBench({
      bare: "solve; if [ $task = 1 ]; then bill 5; else bill 0.4; fi",
      mine: "solve; if [ $task = 1 ]; then bill 8; else bill 0.15; fi",
    }, 5);
    const { verdict } = await decide(1, cwd, "--goal=cheaper --gap=30% --budget=200 --gate");
    assert.equal(verdict, "no-saving");
    const { cost_basis, comparisons: [{ cost, by_stage }] } = readJson(cwd, "results.json");
    assert.ok(cost_basis === "usd" && cost.high < 1 && cost.bill_ratio > 1);
    assert.equal(by_stage[0].candidate_usd.toFixed(6), cost.candidate_mean.toFixed(6));
  });

  it("takes nothing from a baseline that ran on a dearer day", async () => {
    const cwd = pricedBench({ bare: "solve; bill 1", mine: "solve; bill 1" });
    writeFiles(cwd, { "matrix.txt": "bare 1-6" });
    await expectExit(0, ["matrix"], { cwd });
    for (const run of listRuns(cwd)) {
      writeFiles(run, { "score.json": { ...readJson(run, "score.json"), usd: 30 } });
    }
    const { verdict, pairs } = await decide(
      0,
      cwd,
      "--goal=cheaper --gap=50% --budget=400 --jobs=1",
    );
    assert.equal(verdict, "no-saving");
    assert.equal(listRuns(cwd).length, 2 * pairs);
    assert.equal(readJson(cwd, "results.json").comparisons[0].cost.bill_ratio, 1);
  });
});

describe("the budget of a decision", () => {
  it("buys whole pairs on 16 lanes", async () => {
    const cwd = pricedBench({ bare: "bill 10", mine: "bill 10" });
    const { pairs, usd, usd_discarded } = await decide(0, cwd, "--budget=100 --jobs=16");
    assert.deepEqual([pairs, usd, usd_discarded], [4, 80, 0]);
  });

  it("wastes nothing when it is raised in small steps", async () => {
    const cwd = pricedBench({ bare: "bill 2", mine: "bill 2" });
    const bought = [];
    for (const budget of [7, 14, 21, 28, 35]) {
      bought.push((await decide(0, cwd, `--budget=${budget} --jobs=3`)).pairs);
    }
    assert.deepEqual([bought, listAttempts(cwd)], [[1, 3, 5, 6, 8], []]);
  });
});
