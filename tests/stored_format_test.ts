import assert from "node:assert/strict";
import { join } from "node:path";
import { describe, it } from "@std/testing/bdd";
import { listRuns } from "../lib/store/out_folder.ts";
import { copyFiles, writeJson } from "../lib/system/files.ts";
import { expectExit, readJson, scratch } from "./support/flowbench.ts";
import { statusIn } from "./support/matrix.ts";
import { minedSample, SAMPLES } from "./support/samples.ts";
import { assertDollars } from "./support/scripted_model.ts";

const RUNS = ["runs/bare-r1", "runs/steps-r1"];

function copyOf(sample) {
  const cwd = scratch();
  copyFiles(join(SAMPLES, sample), cwd);
  return cwd;
}

/** `now` with only the keys that `then` had, since a later version may add fields. */
function asThen(now, then) {
  if (then === null || typeof then !== "object" || now === null) return now;
  if (Array.isArray(then)) return now.map((item, index) => asThen(item, then[index]));
  return Object.fromEntries(Object.keys(then).map((key) => [key, asThen(now[key], then[key])]));
}

describe("the sample of format 1, a bench with two rehearsed runs", () => {
  const sample = "format-1";

  it("rescores to the same score and ledger", async () => {
    const cwd = copyOf(sample);
    await expectExit(0, ["finalize", ...RUNS], { cwd });
    for (const file of RUNS.flatMap((run) => [`${run}/score.json`, `${run}/stages.json`])) {
      // The list prices are meant to change.
      const undated = (json) =>
        JSON.parse(
          JSON.stringify(json),
          (key, value) => /^(usd_list|prices)$/.test(key) ? undefined : value,
        );
      const then = undated(readJson(SAMPLES, sample, file));
      assert.deepEqual(asThen(readJson(cwd, file), then), then, file);
    }
  });

  it("gets activities from reaccount, which sum to each run", async () => {
    const cwd = copyOf(sample);
    await expectExit(0, ["reaccount", ...RUNS], { cwd });
    for (const run of RUNS) {
      const { activities } = readJson(cwd, run, "stages.json");
      assert.ok(activities.some(({ activity }) => activity === "editing code"));
      const total = activities.reduce((sum, { usd }) => sum + usd, 0);
      assertDollars(total, readJson(SAMPLES, sample, run, "score.json").usd);
    }
  });

  it("opens in show, export and analyze, with its registration intact", async () => {
    const cwd = copyOf(sample);
    assert.match(
      (await expectExit(0, ["show", RUNS[1]], { cwd })).stdout,
      /build \[subagent\][^]*hidden 2\/2/,
    );
    assert.ok(
      (await expectExit(0, ["export", RUNS[1], "--format", "atif"], { cwd })).json().steps
        .length > 2,
    );
    copyFiles(join(cwd, "runs"), join(cwd, "rehearsal/runs"));
    const results = (await expectExit(0, ["analyze", "--rehearse", "--json"], { cwd })).json();
    assert.deepEqual(results.comparisons.map(({ config, baseline }) => [config, baseline]), [[
      "steps",
      "bare",
    ]]);
    assert.deepEqual([typeof results.design.registeredAt, results.deviations], ["string", []]);
  });

  it("still runs as a bench, under the same conditions but for the shell and the PO", async () => {
    const cwd = copyOf(sample);
    assert.equal(
      (await expectExit(0, ["run", "steps", "--rehearse", "--json", "--network=open"], { cwd }))
        .json().passed,
      true,
    );
    const [then, now] = [RUNS[1], `rehearsal/${RUNS[1]}`].map((run) => ({
      ...readJson(cwd, run, "meta.json").conditions,
      agent_version: "",
    }));
    assert.deepEqual(now, { ...then, shell: now.shell, po_method: 2 });
  });

  it("takes no new run beside those of a shell that is gone", async () => {
    const cwd = copyOf(sample);
    copyFiles(join(cwd, RUNS[0]), join(cwd, "rehearsal", RUNS[0]));
    const refused = await expectExit(2, ["matrix", "--rehearse", "--network=open"], { cwd });
    assert.match(refused.stderr, /a shell that flowbench no longer has.*another --out or --tag/);
    assert.deepEqual(listRuns(join(cwd, "rehearsal")).length, 1);
  });
});

describe("the sample of format 1 with decisions, mined tasks and reviews", () => {
  it("gives the same decisions, review and spend", async () => {
    const cwd = await minedSample();
    for (const out of [".", "ablate/kit"]) {
      const then = readJson(cwd, out, "results.json");
      const now = (await expectExit(0, ["analyze", "--json", "--out", out], { cwd })).json();
      for (const key of ["decisions", "review", "spend", "excluded", "configs"]) {
        assert.deepEqual(asThen(now[key], then[key]), then[key], `${out}: ${key}`);
      }
      // A logarithm's last digit differs between versions of Deno.
      const ratios = ({ comparisons }) => comparisons.map(({ cost }) => cost.ratio?.toFixed(9));
      assert.deepEqual(ratios(now), ratios(then));
    }
    const { scored, interrupted, usd } = await statusIn(cwd);
    assert.deepEqual([scored, interrupted, usd], [5, 1, 13.25]);
  });

  it("mines, drafts and solves nothing twice", async () => {
    const cwd = await minedSample();
    const json = async (...args) => (await expectExit(0, [...args, "--json"], { cwd })).json();
    const { tasks, drafts } = await json("mine", "../repo", "--draft");
    assert.deepEqual(tasks.map((task) => task.new), [false, false]);
    assert.deepEqual(drafts.tasks.map(({ name }) => name), ["repo-ae7b0677"]);
    assert.equal((await json("task", "check", "repo-4b9801ff", "--solve")).usd, 0);
  });

  it("reviews with its stored answers", async () => {
    const cwd = await minedSample();
    const { judge, usd } = (await expectExit(0, ["review", "--json"], { cwd })).json();
    assert.deepEqual([judge, usd], ["accepted", 5]);
  });
});

describe("a run from a newer format", () => {
  it("is refused with a request to upgrade, and left as it is", async () => {
    const cwd = copyOf("format-1");
    const newer = { ...readJson(cwd, RUNS[0], "meta.json"), format: 99 };
    writeJson(join(cwd, RUNS[0], "meta.json"), newer);
    assert.match(
      (await expectExit(2, ["finalize", RUNS[0]], { cwd })).stderr,
      /format 99.*Upgrade/,
    );
    assert.deepEqual(readJson(cwd, RUNS[0], "meta.json"), newer);
  });
});
