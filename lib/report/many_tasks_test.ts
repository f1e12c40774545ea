import assert from "node:assert/strict";
import { join } from "@std/path";
import { describe, it } from "@std/testing/bdd";
import { loadTable } from "../analysis/dataset/load_table.ts";
import { analyze } from "../analysis/results.ts";
import { analyzeFolder } from "./publish.ts";
import { sum } from "../stats/summary.ts";
import { writeText } from "../system/files.ts";
import { command as show } from "../../scripts/show.ts";
import { inFolder, invoke, writeRun } from "../../tests/support/fake_runs.ts";
import { writeManyTasks } from "../../tests/support/many_tasks.ts";

/** `runOf` gives `passed,usd` for each run of bare and x. */
async function resultsOf(out, { tasks, reps = 1 }, runOf) {
  const rows = ["task,config,passed,usd"];
  for (let task = 0; task < tasks; task++) {
    for (let rep = 0; rep < reps; rep++) {
      for (const arm of ["bare", "x"]) rows.push(`t${task},${arm},${runOf(arm === "x", task)}`);
    }
  }
  writeText(join(out, "t.csv"), rows.join("\n"));
  return analyze(await loadTable(join(out, "t.csv"), { tasks: [], arms: [] })).results;
}

const rounded = (values) => Object.values(values).map((value) => Number(value.toFixed(3)));

describe("many tasks", () => {
  it(
    "give a verdict at one rep, with the price of an extra success and no ceiling",
    inFolder(async (out) => {
      const { comparisons: [found], warnings } = await resultsOf(
        out,
        { tasks: 20 },
        (isX, task) => isX ? [task < 18, 0.6] : [task < 8, 0.3],
      );
      assert.deepEqual([found.quality.verdict, found.cost.verdict], ["better", "dearer"]);
      assert.deepEqual(rounded(found.new_task.quality), [0.5, 0.26, 0.74]);
      assert.deepEqual(rounded(found.new_task.cost), [2, 1.954, 2.047]);
      assert.equal(found.headline.advice, "Use x, if one more success is worth $0.60.");
      assert.doesNotMatch(found.headline.reason, /new task/);
      assert.deepEqual(warnings, []);
    }),
  );

  it(
    "say when a verdict on these tasks may not hold on a new one",
    inFolder(async (out) => {
      const runOf = (isX, task) => [isX || task > 0, isX ? [3, 0.5][task % 2] : 1];
      const [found] = (await resultsOf(out, { tasks: 10, reps: 5 }, runOf)).comparisons;
      assert.deepEqual([found.quality.verdict, found.cost.verdict], ["better", "dearer"]);
      assert.match(
        found.headline.reason,
        /gain in passes and the extra cost may not hold on a new/,
      );
      const [few] = (await resultsOf(out, { tasks: 9, reps: 5 }, runOf)).comparisons;
      assert.equal(few.new_task, null);
    }),
  );

  it(
    "keep their figures when a few costs are unknown, but not when many are",
    inFolder(async (out) => {
      const withUnknown = (unknown) =>
        resultsOf(out, { tasks: 20 }, (isX, task) => [task % 2, isX && task < unknown ? "" : 2]);
      const few = await withUnknown(2);
      assert.deepEqual([few.configs[1].usd, few.configs[1].usd_per_success], [2, 4]);
      assert.deepEqual([few.spend.usd, few.spend.usd_known], [null, 76]);
      assert.equal((await withUnknown(10)).configs[1].usd_per_success, null);
    }),
  );

  it(
    "get a report that opens short, ends on the decision, and explains it",
    inFolder(async (out) => {
      writeManyTasks(out, { tasks: 200 });
      const terminal = (await analyzeFolder(out)).split("\n");
      assert.ok(terminal.length < 100, `${terminal.length} lines`);
      assert.match(terminal.slice(-5).join("\n"), /Use flow, if one more success is worth \$/);

      const read = (name) => Deno.readTextFileSync(join(out, name));
      const [opening] = read("results.md").split("\n---\n");
      assert.match(opening, /^# flow against bare\n\n\*\*Use flow/);
      assert.ok(opening.length < 2500, `${opening.length} characters`);
      assert.equal(read("results.html").match(/<svg/g).length, 3);

      const { comparisons: [{ by_label, by_stage, cost }], configs } = JSON.parse(
        read("results.json"),
      );
      const wins = by_label.map((one) => [one.label, one.candidate_rate > one.baseline_rate]);
      assert.deepEqual(wins.slice(0, 2), [["feature", true], ["fix", false]]);
      assert.equal(by_stage[0].stage, "review [subagent]");
      assert.deepEqual(
        rounded(["candidate_usd", "baseline_usd"].map((key) => sum(by_stage.map((s) => s[key])))),
        rounded([cost.candidate_mean, cost.baseline_mean]),
      );
      for (const { failures, n, passes } of configs) {
        assert.equal(sum(Object.values(failures)), n - passes);
      }

      const table = await loadTable(join(out, "runs.csv"), { tasks: [], arms: [] });
      const again = analyze(table).results;
      assert.deepEqual(again.comparisons[0].by_label, by_label);
      assert.deepEqual(again.configs[0].failures, configs[0].failures);
    }),
  );
});

describe("show RUN RUN", () => {
  it(
    "gives both diffs file by file, and why one failed",
    inFolder(async (out) => {
      const pass = writeRun(out, { config: "flow", rep: 1, text: "right" });
      const failure = writeRun(out, { config: "bare", rep: 1, passed: false, text: "wrong" });
      const { stdout } = await invoke(show, {}, pass, failure);
      assert.match(stdout, /m1\.ts in f1-flow-r1[^]*\+right/);
      assert.match(stdout, /m1\.ts in f1-bare-r1[^]*\+wrong/);
      assert.match(stdout, /why +– +missed a requirement that it was told\n.*R2 .* met +missed/);
      const { runs } = JSON.parse((await invoke(show, { json: true }, pass, failure)).stdout);
      assert.deepEqual(runs.map(({ score }) => score.failure), [null, "missed_told"]);
      await assert.rejects(invoke(show, {}, pass, out), /Give a run's folder/);
    }),
  );
});
