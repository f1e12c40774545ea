import assert from "node:assert/strict";
import { join } from "node:path";
import { describe, it } from "@std/testing/bdd";
import { listRuns } from "../../lib/store/out_folder.ts";
import { exists, remove } from "../../lib/system/files.ts";
import { decisionBench, tallies } from "../support/decisions.ts";
import { expectExit, readJson, scratch, start, until } from "../support/flowbench.ts";
import { logOf, scoresIn, statusIn } from "../support/matrix.ts";
import { grepTasks } from "../support/more_tasks.ts";
import { writeFiles } from "../support/tiny_bench.ts";

describe("decide", () => {
  it("ends after a kill as an undisturbed one does, and pays for nothing twice", async () => {
    const cwd = decisionBench();
    const decide = (
      out,
    ) => ["decide", "bare", "good", "--budget=99", "--seed=5", "--json", "--out", out];
    const [calm, killed] = [scratch("calm"), scratch("killed")];
    const { decisions } = (await expectExit(0, [...decide(calm), "--gate"], { cwd })).json();
    assert.deepEqual(tallies(decisions), [["good", "better", 9, 9, 0, 0]]);

    const { pid, outcome } = await start(decide(killed), { cwd });
    await until(() => logOf(killed).length >= 5);
    Deno.kill(pid, "SIGKILL");
    await outcome;
    const before = logOf(killed);
    assert.ok(before.length < 18);
    const resumed = (await expectExit(0, decide(killed), { cwd })).json();
    const timeless = ([decision]) => ({ ...decision, registered_at: null });
    assert.deepEqual(timeless(resumed.decisions), timeless(decisions));
    const names = logOf(killed).filter((line) => before.includes(line) || !/interrupted/.test(line))
      .map((line) => line.split(" ")[1]);
    assert.equal(new Set(names).size, names.length);

    const again = (await expectExit(0, decide(killed), { cwd })).json();
    assert.deepEqual([again.decisions, again.usd], [resumed.decisions, resumed.usd]);
    assert.equal((await statusIn(cwd, "--out", killed)).waiting, 0);

    const results = (await expectExit(0, ["analyze", "--gate", "--json", "--out", killed], { cwd }))
      .json();
    assert.deepEqual(results.decisions, resumed.decisions);
    assert.deepEqual(results.comparisons.map(({ quality, cost }) => [quality.p, cost.p]), [[
      null,
      null,
    ]]);
    assert.match(results.reproduce[0], /^flowbench decide bare good .*--seed 5/);
    assert.match(Deno.readTextFileSync(join(killed, "results.md")), /9 pairs: 9 won/);
  });

  it("starts no pair that the budget cannot finish, holds its terms, and goes on with more", async () => {
    const cwd = decisionBench();
    const decide = ["decide", "bare", "idle", "--run-budget=2", "--jobs=1", "--json"];
    const forecast = await expectExit(0, [
      ...decide,
      "--budget=100",
      "--forecast",
      "--usd-per-run=1",
    ], { cwd });
    assert.equal(forecast.json().forecast.pairs_affordable, 50);
    assert.ok(!exists(join(cwd, "decide.json")));

    const first = await expectExit(1, [...decide, "--budget=5", "--gap=60%", "--gate"], { cwd });
    assert.deepEqual(tallies(first.json().decisions), [["idle", "inconclusive", 1, 0, 1, 0]]);
    assert.equal(listRuns(cwd).length, 2);

    const moved = await expectExit(2, [...decide, "--budget=50", "--gap=15"], { cwd });
    assert.match(moved.stderr, /a gap of 60%\. Only the budget may change/);
    const fresh = await expectExit(2, [...decide, "--budget=50", "--fresh"], { cwd });
    assert.match(fresh.stderr, /with no --fresh\. .* give only bare idle and --budget/);
    const prompt = Deno.readTextFileSync(join(cwd, "tasks/greet2.md"));
    writeFiles(cwd, { "tasks/greet2.md": "Another request.\n" });
    const edited = await expectExit(2, [...decide, "--budget=50"], { cwd });
    assert.match(edited.stderr, /The prompt of greet2 was registered as/);
    writeFiles(cwd, { "tasks/greet2.md": prompt });

    writeFiles(cwd, grepTasks(4));
    const raised = await expectExit(0, [...decide, "--budget=50"], { cwd });
    assert.deepEqual(tallies(raised.json().decisions), [["idle", "no-gain", 6, 0, 6, 0]]);
    assert.match(raised.stderr, /about 20 pairs, at \$1\.25 a run/);
    assert.match(raised.stderr, /keeps the 3 tasks that it began with, and leaves out greet4/);
    remove(join(cwd, "tasks/greet4.jsonc"));

    // The next candidate shares the baseline's runs, and its own earlier run is not read.
    await expectExit(0, ["run", "good", "--task=greet", "--run-budget=2"], { cwd });
    const next = await expectExit(0, [...decide.with(2, "good"), "--budget=50"], { cwd });
    assert.deepEqual(tallies(next.json().decisions), [["good", "better", 9, 9, 0, 0]]);
    assert.equal(Object.keys(scoresIn(cwd)).length, 9 + 6 + 9 + 1);
    const { decisions, warnings } = readJson(cwd, "results.json");
    assert.deepEqual(decisions.map(({ verdict }) => verdict), ["no-gain", "better"]);
    assert.match(warnings.find(({ kind }) => kind === "unread").text, /1 run .*greet-good-r1/);
  });
});
