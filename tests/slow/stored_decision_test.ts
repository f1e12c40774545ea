import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";
import { listRuns } from "../../lib/store/out_folder.ts";
import { expectExit, readJson } from "../support/flowbench.ts";
import { needing } from "../support/needs.ts";
import { minedSample } from "../support/samples.ts";

/** `now` with only the keys that `then` had, since a later version may add fields. */
function asThen(now, then) {
  if (then === null || typeof then !== "object" || now === null) return now;
  if (Array.isArray(then)) return now.map((item, index) => asThen(item, then[index]));
  return Object.fromEntries(Object.keys(then).map((key) => [key, asThen(now[key], then[key])]));
}

describe("the sample of format 1 with decisions, mined tasks and reviews", () => {
  const tallies = ({ decisions }) =>
    decisions.map(({ config, verdict, pairs, ties }) => [config, verdict, pairs, ties]);

  it("goes on with its decision and its ablation", needing("sandbox"), async () => {
    const cwd = await minedSample();
    const json = async (...args) => (await expectExit(0, [...args, "--json"], { cwd })).json();
    const decided = await json("decide", "bare", "kit", "--budget=99", "--jobs=1");
    assert.deepEqual(tallies(decided), [["kit", "no-gain", 7, 7]]);
    assert.equal(decided.usd, 7 * 4.5 + 3);
    const conditions = listRuns(cwd).map((run) => readJson(run, "meta.json").conditions);
    assert.ok(conditions.every(({ po_method, caps }) => !po_method && caps.max_turns === 12));
    const ablated = await json("ablate", "kit", "--budget=40", "--jobs=1");
    assert.deepEqual(tallies(ablated).map(([config, , pairs]) => [config, pairs]), [
      ["kit-no-unused", 2],
      ["kit-no-plan", 2],
    ]);
  });
});
