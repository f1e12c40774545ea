import assert from "node:assert/strict";
import { join } from "@std/path";
import { describe, it } from "@std/testing/bdd";
import { inFolder, writeCell, writeRun } from "../../../tests/support/fake_runs.ts";
import { plan } from "../../../tests/support/plan.ts";
import { exists } from "../../system/files.ts";
import type { Entry } from "../dataset/dataset.ts";
import { reachWarnings } from "./best_case.ts";
import type { Forecast } from "./forecast.ts";

const PUBLISHED_MATRIX =
  "bare 1-3\nsp 1-3\nspd 1-3\nmp 1-3\nboth 1\nbare 1-2 F2\nspd 1-2 F2\nmp 1-2 F2\n";

async function forecast(out: string, matrix: string, flags = {}): Promise<Forecast> {
  return JSON.parse((await plan(out, matrix, { ...flags, json: true })).stdout);
}

describe("plan", () => {
  it(
    "warns that no outcome of the published matrix gives a verdict on quality",
    inFolder(async (out) => {
      const { comparisons, warnings, price } = await forecast(out, PUBLISHED_MATRIX);
      assert.deepEqual(
        comparisons.map(
          (c) => [c.config, c.smallest_p.toFixed(4), c.quality_in_reach, c.cost_in_reach],
        ),
        [
          ["sp", "0.1000", false, true],
          ["spd", "0.0167", false, true],
          ["mp", "0.0167", false, true],
          ["both", "0.5000", false, false],
        ],
      );
      assert.match(
        warnings.join("\n"),
        /quality is out of reach.*mp \(p = 0\.067\).*With 5 reps.*\n.*cost is out of reach for both/,
      );
      assert.deepEqual([price.to_run, price.usd, price.wall_s], [19, null, null]);
      const pair = (reps: number[]): Entry[] =>
        reps.flatMap((rep) => ["bare", "mp"].map((arm) => ({ arm, task: "F1", rep })));
      assert.deepEqual([[1, 2, 3], [1, 2, 3, 4]].map((reps) => reachWarnings(pair(reps)).length), [
        1,
        0,
      ]);
    }),
  );

  it(
    "prices what is left from earlier runs, never from a rehearsal, and says what a budget buys",
    inFolder(async (out) => {
      writeCell(out, { config: "bare", costs: [0.49, 1.49] });
      writeRun(out, { config: "mp", task: "F2", rep: 1, usd: 2.99, meta: { tag: "smoke" } });
      writeRun(out, { config: "mp", rep: 1, usd: 50, meta: { rehearsal: true } });
      const { price, budget } = await forecast(out, "bare 1-3\nmp 1-3\n", {
        budget: "9",
        jobs: "3",
      });
      assert.deepEqual(price.cells.map((c) => [c.to_run, c.usd?.toFixed(2), c.source]), [[
        1,
        "1.00",
        "this task",
      ], [
        3,
        "3.00",
        "other tasks",
      ]]);
      assert.deepEqual([price.usd?.toFixed(2), price.wall_s?.toFixed(1)], ["10.00", "477.6"]);
      assert.deepEqual([budget?.spent.toFixed(2), budget?.runs, budget?.reps], ["2.00", 3, 2]);
      assert.match(
        (await plan(out, "bare 1\nsp 1")).stdout,
        /price is unknown: make one run of sp/,
      );
      assert.match(
        (await plan(out, "bare 1\nsp 1-2", { "usd-per-run": "4" })).stdout,
        /About \$8\.00/,
      );
    }),
  );

  it(
    "gives power and the reps needed, and shows what looks save and cost",
    inFolder(async (out) => {
      const [{ power, reps_needed }] = (await forecast(out, "bare 1-20\nmp 1-20")).comparisons;
      assert.deepEqual([power.toFixed(3), reps_needed], ["0.492", 36]);
      const { stdout } = await plan(out, "bare 1-20\nmp 1-20", {
        "base-rate": "30%",
        "effect": "0.6",
        "looks": "5,10,15,20",
      });
      assert.match(
        stdout,
        /mp: 27\.9 of 40 runs on average, saving 30%\. Power goes from 97\.9% to 96\.5%/,
      );
    }),
  );

  it(
    "plans the arms that an override makes",
    inFolder(async (out) => {
      const { baseline, comparisons } = await forecast(out, "bare 1\nmp 1", { model: "other" });
      assert.deepEqual([baseline, comparisons[0].config], ["bare@other", "mp@other"]);
    }),
  );

  it(
    "refuses terms that cannot hold, and writes nothing",
    inFolder(async (out) => {
      const cases = [
        [{ effect: "30" }, /--effect is "30".*0\.3 or 30%/],
        [{ effect: "50%" }, /over 100%/],
        [{ margin: "10%" }, /Add --register/],
        [{ baseline: "sp" }, /unknown baseline "sp"/],
        [{ register: true, looks: "2,5" }, /must have exactly reps 1-5/],
        [{ register: true, looks: "4,2" }, /looks must rise/],
        [{ register: true, rule: "superclaude" }, /needs 20 tasks and 20 reps.*--min-tasks/],
      ];
      for (const [flags, message] of cases) {
        await assert.rejects(plan(out, "bare 1-4\nmp 1-4", flags), message);
      }
      await assert.rejects(plan(out, "bare 1-4", { register: true }), /and another config/);
      assert.ok(!exists(join(out, "preregister.jsonc")));
    }),
  );
});
