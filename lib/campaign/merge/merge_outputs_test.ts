import assert from "node:assert/strict";
import { basename, join } from "node:path";
import { describe, it } from "@std/testing/bdd";
import { command as merge } from "../../../scripts/merge.ts";
import { type FakeRun, invoke, writeRun } from "../../../tests/support/fake_runs.ts";
import { readJson, scratch } from "../../../tests/support/flowbench.ts";
import { assertAllPassed, attemptsIn, scoresIn } from "../../../tests/support/matrix.ts";
import { retag } from "../../store/move.ts";
import { remove, writeText } from "../../system/files.ts";

/** An output folder whose runs are rep 1 of `bare`, unless they say otherwise. */
function machine(...runs: Partial<FakeRun>[]): string {
  const out = scratch();
  for (const run of runs) {
    writeRun(out, { config: "bare", rep: 1, ...run, meta: { work_path: out, ...run.meta } });
  }
  return out;
}

async function mergeInto(out: string, ...sources: string[]): Promise<number[]> {
  const { added, updated, unchanged } = JSON.parse(
    (await invoke(merge, { out, json: true }, ...sources)).stdout,
  );
  return [added, updated, unchanged];
}

const BLOCKED = { usd: 0.4, score: { status: "blocked", passed: null } } as const;

describe("merge", () => {
  it("refuses what cannot be pooled, and then copies nothing", async () => {
    const refusals: [Partial<FakeRun>, RegExp][] = [
      [{}, /f1-bare-r1 and .*f1-bare-r1 conflict.*retag/],
      [
        { rep: 2, conditions: { agent_version: "2.0.0" } },
        /other conditions.*agent_version was "1.0.0", is "2.0.0"/,
      ],
      [{ rep: 2, meta: { rehearsal: true } }, /is a rehearsal of "test".*is a live run/],
      [{ rep: 2, meta: { bench: "other" } }, /is a live run of "other"/],
    ];
    for (const [run, message] of refusals) {
      const out = machine({});
      await assert.rejects(mergeInto(out, machine({ rep: 7 }), machine(run)), {
        message,
        exitCode: 2,
      });
      assert.deepEqual(Object.keys(scoresIn(out)), ["f1-bare-r1"]);
    }
  });

  it("refuses a folder with no runs, a damaged run and a copy whose evidence was changed", async () => {
    const [out, source] = [scratch(), machine({})];
    await assert.rejects(mergeInto(out, source, scratch()), /has no runs\/ folder/);
    await mergeInto(out, source);
    writeText(join(source, "runs/f1-bare-r1/post.diff"), "changed");
    await assert.rejects(mergeInto(out, source), /copies of one run, but conflict in post\.diff/);
    writeText(join(source, "runs/f1-bare-r1/meta.json"), "{");
    await assert.rejects(mergeInto(out, source), /meta\.json is damaged/);
  });

  it("keeps a failed attempt with its spend beside the run that succeeded, in either order", async () => {
    const sources = [machine(BLOCKED), machine({})];
    for (const order of [sources, [...sources].reverse()]) {
      const out = scratch();
      for (const source of order) await mergeInto(out, source);
      assert.deepEqual(await mergeInto(out, ...order), [0, 0, 2]);
      assertAllPassed(out, ["f1-bare-r1"]);
      assert.deepEqual(Object.values(attemptsIn(out)).map(({ usd }) => usd), [0.4]);
    }
  });

  it("follows a run that has since been finished or retagged, and keeps a score that was made here", async () => {
    const [out, source] = [scratch(), machine({})];
    const run = join(source, "runs/f1-bare-r1");
    const score = readJson(run, "score.json");
    remove(join(run, "score.json"));
    assert.match((await invoke(merge, { out }, source)).stderr, /f1-bare-r1 has no score yet/);
    writeText(join(run, "score.json"), JSON.stringify(score));
    assert.deepEqual(await mergeInto(out, source), [0, 1, 0]);

    writeText(join(out, "runs/f1-bare-r1/score.json"), JSON.stringify({ ...score, passed: false }));
    await mergeInto(out, source);
    assert.equal(scoresIn(out)["f1-bare-r1"].passed, false);

    const moved = await retag(run, { tag: "leak", reason: "it saw a rule" });
    writeRun(source, { config: "bare", rep: 1 });
    assert.deepEqual(await mergeInto(out, source), [1, 1, 0]);
    assertAllPassed(out, ["f1-bare-r1", basename(moved)]);
  });

  it("keeps two runs that only share a folder name", async () => {
    const out = scratch();
    await mergeInto(out, machine({ name: "run" }), machine({ name: "run", rep: 2 }));
    assert.deepEqual(Object.values(scoresIn(out)).map(({ rep }) => rep), [1, 2]);
  });

  it("brings the registration along, and refuses a second one", async () => {
    const [out, first, second] = [scratch(), machine({}), machine({ rep: 2 })];
    writeText(join(first, "preregister.jsonc"), "{ /* one */ }");
    writeText(join(second, "preregister.jsonc"), "{ /* another */ }");
    await mergeInto(out, first);
    assert.equal(Deno.readTextFileSync(join(out, "preregister.jsonc")), "{ /* one */ }");
    await assert.rejects(mergeInto(out, second), /preregister\.jsonc conflicts with/);
  });
});
