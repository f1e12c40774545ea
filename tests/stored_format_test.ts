import assert from "node:assert/strict";
import { join } from "node:path";
import { describe, it } from "@std/testing/bdd";
import { ownPath } from "../lib/bench/embedded.ts";
import { copyFiles, writeJson } from "../lib/system/files.ts";
import { git } from "../lib/system/git/git.ts";
import { runTool } from "../lib/system/shell.ts";
import { expectExit, readJson, scratch } from "./support/flowbench.ts";
import { statusIn } from "./support/matrix.ts";
import { needing } from "./support/needs.ts";
import { assertDollars } from "./support/scripted_model.ts";

// Each sample is what a release stored, with a scripted model. Never regenerate one: add the next.
const SAMPLES = join(ownPath(), "tests/samples");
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

  it("still runs as a bench, under the same conditions", async () => {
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
    assert.deepEqual(now, then);
  });
});

/** A mined bench, unpacked beside its repo. Its runs cost $1.25 with `bare`, and $3.25 with `kit`. */
async function minedSample() {
  const root = scratch();
  await runTool(["tar", "-xzf", join(SAMPLES, "format-1-decisions.tar.gz"), "-C", root]);
  await git(root, ["clone", "-q", "repo.bundle", "repo"]);
  return join(root, "bench");
}

describe("the sample of format 1 with decisions, mined tasks and reviews", () => {
  const tallies = ({ decisions }) =>
    decisions.map(({ config, verdict, pairs, ties }) => [config, verdict, pairs, ties]);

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

  it("goes on with its decision and its ablation", needing("sandbox"), async () => {
    const cwd = await minedSample();
    const json = async (...args) => (await expectExit(0, [...args, "--json"], { cwd })).json();
    const decided = await json("decide", "bare", "kit", "--budget=99", "--jobs=1");
    assert.deepEqual(tallies(decided), [["kit", "no-gain", 7, 7]]);
    assert.equal(decided.usd, 7 * 4.5 + 3);
    const ablated = await json("ablate", "kit", "--budget=40", "--jobs=1");
    assert.deepEqual(tallies(ablated).map(([config, , pairs]) => [config, pairs]), [
      ["kit-no-unused", 2],
      ["kit-no-plan", 2],
    ]);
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
