import { join } from "@std/path";
import { describe, it } from "@std/testing/bdd";
import assert from "node:assert/strict";
import { listRuns } from "../../lib/store/out_folder.ts";
import { distinct } from "../../lib/system/collections.ts";
import { expectExit, readJson, start, until } from "../support/flowbench.ts";
import { grepTasks } from "../support/more_tasks.ts";
import { pricedBench, pricedWorkers } from "../support/priced_workers.ts";
import { GREP_TASK, SOLUTION, writeFiles } from "../support/tiny_bench.ts";

const SAFE = ["--goal=no-worse", "--gap=60%", "--jobs=1"];
const WORKERS = { today: "solve; bill 1", edited: "solve; bill 1" };

const decide = async (cwd, code, ...words) =>
  await expectExit(code, ["decide", ...words, "--json"], { cwd });
const history = async (cwd) =>
  (await expectExit(0, ["history", "--json"], { cwd })).json().decisions
    .map(({ id, verdict, pairs }) => `${id} ${verdict} at ${pairs}`);

function addKeys(cwd, keys) {
  const { configs } = readJson(cwd, "packs/configs.jsonc");
  for (const [name, more] of Object.entries(keys)) Object.assign(configs[name], more);
  writeFiles(cwd, { "packs/configs.jsonc": { configs } });
}

describe("decide --again", () => {
  it("takes the bench as it is now, with a budget of its own, and asks the same question", async () => {
    const cwd = pricedBench(WORKERS, 2);
    await decide(cwd, 0, "today", "edited", ...SAFE, "--budget=19");
    writeFiles(cwd, {
      ...pricedWorkers({ ...WORKERS, edited: "solve; bill 0.9" }),
      ...grepTasks(3),
    });
    assert.match((await decide(cwd, 2, "today", "edited", "--budget=19")).stderr, /--again/);
    const again =
      (await decide(cwd, 0, "today", "edited", "--again", "--gate", "--budget=19", "--jobs=1"))
        .json();
    assert.deepEqual([again.repeated, again.decisions[0].gap], [false, 0.6]);
    assert.deepEqual(readJson(cwd, "decide.json").registered.map(({ tasks }) => tasks.length), [
      2,
      3,
    ]);
    const repeated = (await decide(cwd, 0, "today", "edited", "--budget=19")).json();
    assert.deepEqual([repeated.repeated, repeated.decisions[0].id, repeated.usd], [
      true,
      2,
      again.usd,
    ]);
    assert.deepEqual(await history(cwd), ["1 no-worse at 7", "2 no-worse at 7"]);
  });

  it("resumes after a kill or with more money, and else begins anew", async () => {
    const cwd = pricedBench(WORKERS, 2);
    const words = ["today", "edited", ...SAFE, "--again"];
    const { pid, outcome } = await start(["decide", ...words, "--budget=7"], { cwd });
    await until(() => listRuns(cwd).length >= 2);
    Deno.kill(pid, "SIGKILL");
    await outcome;
    assert.match(
      (await decide(cwd, 0, ...words, "--budget=7")).stderr,
      /Decision 1 is not finished/,
    );
    assert.equal((await history(cwd)).length, 1);
    await decide(cwd, 0, ...words, "--budget=7");
    await decide(cwd, 0, ...words, "--budget=20");
    assert.match((await history(cwd)).join(), /^1 inconclusive at \d,2 no-worse at 7$/);
  });
});

describe("decide --since", () => {
  it("is green if nothing changed, whatever the price, and says when the stored runs are too few", async () => {
    const cwd = pricedBench(WORKERS, 2);
    await decide(cwd, 0, "today", "edited", ...SAFE, "--budget=19");
    writeFiles(cwd, pricedWorkers({ ...WORKERS, today: "solve; bill 3" }));
    const same = (await decide(cwd, 0, "today", "--since=1", "--gate", "--budget=50"))
      .json();
    assert.deepEqual([same.decisions[0].verdict, same.usd], ["no-worse", 21]);
    const { comparisons: [{ cost, sentences }], spend } = readJson(cwd, "results.json");
    assert.equal(spend.usd, 21);
    assert.deepEqual([cost.verdict, cost.bill_ratio], ["inconclusive", 3]);
    assert.match(sentences.asides[0], /Since then, agent_version was/);

    writeFiles(cwd, { "tasks/greet2.md": "Other words.\n" });
    const short = await decide(cwd, 1, "today", "--since=1", "--again", "--gate", "--budget=50");
    assert.match(short.stderr, /The baseline is [34] stored runs[^]*Widen --gap/);
    assert.equal(short.json().decisions[0].dead_end, "no stored runs");

    const mistakes = {
      "today": /give a baseline and a candidate, or --since/,
      "today --since=9": /a number from 1 to 3/,
      "edited --since=2": /decision 2 has no runs of edited, only of today/,
      "today --since=1 --goal=cheaper": /prices are of another day/,
    };
    for (const [words, message] of Object.entries(mistakes)) {
      assert.match((await decide(cwd, 2, ...words.split(" "), "--budget=5")).stderr, message);
    }
  });
});

describe("a comparison of instructions", () => {
  it("leaves out, for every config, a task whose answer one of them holds", async () => {
    const cwd = pricedBench(WORKERS, 2);
    const other =
      `--- a/src/greet.mjs\n+++ b/src/greet.mjs\n@@ -1 +1 @@\n-export const greet = () => "Hello!";\n+export const greet = (who) => who ?? "stranger";\n`;
    writeFiles(cwd, {
      "reference/other.patch": other,
      "tasks/greet2.jsonc": { ...GREP_TASK, reference: "reference/other.patch" },
      "packs/today.md": `Greetings look like this:\n\n    ${SOLUTION}`,
      "matrix.txt": "today 1 *\nedited 1 *\n",
    });
    addKeys(cwd, { today: { instructions: "packs/today.md" } });
    const words = ["today", "edited", ...SAFE, "--task=greet,greet2", "--budget=3"];
    const { stderr, json } = await decide(cwd, 0, ...words);
    assert.match(
      stderr,
      /Left out for every config: greet\. With today, the instruction file has lines/,
    );
    assert.deepEqual(json().decisions[0].left_out.map(({ task }) => task), ["greet"]);
    assert.match(
      Deno.readTextFileSync(join(cwd, "results.md")),
      /Left out for every config: greet/,
    );
    await decide(cwd, 0, ...words);
    await expectExit(0, ["matrix", "--tag=fixed"], { cwd });
    assert.deepEqual(distinct(listRuns(cwd).map((run) => readJson(run, "meta.json").task)), [
      "greet2",
    ]);
    assert.match(
      (await decide(cwd, 2, "today", "edited", "--again", "--task=greet", "--budget=3")).stderr,
      /no task is left/,
    );
  });

  it("shows the rules beside the verdict, and fails the gate on one that is named", async () => {
    const cwd = pricedBench({ ...WORKERS, today: "solve; echo done > CHANGES.md; bill 1" }, 2);
    const conformance = {
      rules: { "Notes, always": [{ file: "CHANGES.md" }], "no force": [{ never: "shell" }] },
    };
    addKeys(cwd, { today: { conformance }, edited: { conformance } });
    const words = ["today", "edited", ...SAFE, "--gate", "--budget=30"];
    const { stdout } = await expectExit(0, ["decide", ...words], { cwd });
    assert.match(stdout, /Kept the rule: Notes, always +7 of 7 runs +0 of 7 runs/);
    const [broken] =
      (await decide(cwd, 1, ...words, "--again", "--keep=notes, always")).json().decisions;
    assert.deepEqual([broken.verdict, broken.losses, broken.rules[0].losses], [
      "breaks-rule",
      0,
      9,
    ]);
    await decide(cwd, 1, ...words, "--again", "--keep=no force");
    assert.match(readJson(cwd, "results.json").comparisons[0].gate.reason, /no run shows whether/);
    assert.match(
      (await decide(cwd, 2, ...words, "--keep=no forse")).stderr,
      /Did you mean "no force"/,
    );
  });
});

describe("a pilot", () => {
  it("ends with the price of a verdict, and says that tasks which all pass leave no room", async () => {
    const cwd = pricedBench({ today: "solve; bill 1", edited: "solve; bill 3" }, 3);
    const { stdout } = await expectExit(0, ["decide", "today", "edited", "--budget=20"], { cwd });
    assert.match(stdout, /A verdict would take about \d+ more pairs, \$[\d.]+ and \d+ (s|min)/);
    assert.match(stdout, /`better` cannot be shown.*--goal no-worse.*`mine --features`\.\n$/);
    const { pilot, usd } = (await decide(cwd, 0, "today", "edited", "--budget=20")).json();
    assert.equal(pilot.room, 0);
    assert.equal(pilot.likely.usd, 4 * pilot.likely.pairs);
    assert.equal(pilot.likely.budget_usd, usd + pilot.likely.usd);
    assert.ok(pilot.likely.pairs >= 20 && pilot.likely.pairs < pilot.at_most.pairs);
  });
});
