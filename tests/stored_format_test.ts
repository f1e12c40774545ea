import assert from "node:assert/strict";
import { join } from "node:path";
import { describe, it } from "@std/testing/bdd";
import { ownPath } from "../lib/bench/embedded.ts";
import { copyFiles, namesIn, writeJson } from "../lib/system/files.ts";
import { expectExit, readJson, scratch } from "./support/flowbench.ts";

// Each sample is a bench with two rehearsed runs, as a release stored them.
// Never regenerate one: add the next.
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

for (const sample of namesIn(SAMPLES)) {
  describe(`the stored sample ${sample}`, () => {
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
        (await expectExit(0, ["run", "steps", "--rehearse", "--json"], { cwd })).json().passed,
        true,
      );
      const [then, now] = [RUNS[1], `rehearsal/${RUNS[1]}`].map((run) => ({
        ...readJson(cwd, run, "meta.json").conditions,
        agent_version: "",
      }));
      assert.deepEqual(now, then);
    });
  });
}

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
