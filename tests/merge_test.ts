import assert from "node:assert/strict";
import { join } from "node:path";
import { describe, it } from "@std/testing/bdd";
import { exists, remove, walk } from "../lib/system/files.ts";
import { hashEach } from "../lib/system/hash.ts";
import { expectExit } from "./support/flowbench.ts";
import { assertAllPassed, logOf, matrixBench, statusIn, STEADY } from "./support/matrix.ts";
import { scriptedModel } from "./support/scripted_model.ts";

const contentsOf = (out) => hashEach(out, walk(out));

describe("merge", () => {
  it("joins shards, each within its share of the budget, into runs that rescore with no work copy", async () => {
    const cwd = matrixBench("bare 1-2\nplain 1-2\n");
    await using model = await scriptedModel(STEADY);
    for (const index of [1, 2]) {
      const args = [
        "matrix",
        "--shard",
        `${index}/2`,
        "--budget",
        "1",
        "--out",
        `machine-${index}`,
      ];
      const { stdout } = await expectExit(0, args, { cwd, model });
      assert.equal(stdout, "2 of 2 scored, 2 more in other shards; $0.32 of $0.50 spent\n");
      assertAllPassed(join(cwd, `machine-${index}`), [`bare-r${index}`, `plain-r${index}`]);
    }
    const joined = await expectExit(0, ["merge", "machine-1", "machine-2"], { cwd });
    assert.match(joined.stdout, /4 new, 0 updated, 0 unchanged/);
    const before = contentsOf(cwd);
    await expectExit(0, ["merge", "machine-2", "machine-1", "."], { cwd });
    assert.deepEqual(contentsOf(cwd), before);
    const { scored, total, usd, budget_usd } = await statusIn(cwd);
    assert.deepEqual([scored, total, usd, budget_usd, logOf(cwd).length], [4, 4, 0.64, 1, 4]);

    for (const index of [1, 2]) remove(join(cwd, `machine-${index}`));
    assert.ok(!exists(join(cwd, "work")));
    remove(join(cwd, "runs/plain-r2/score.json"));
    await expectExit(0, ["finalize", "runs/plain-r2"], { cwd });
    assertAllPassed(cwd, ["bare-r1", "bare-r2", "plain-r1", "plain-r2"]);

    // Here the other shard's runs are in the folder too, and are not this one's to pay for.
    const again = await expectExit(0, ["matrix", "--shard", "2/2", "--budget", "1"], {
      cwd,
      model,
    });
    assert.match(again.stdout, /^2 of 2 scored.*\$0\.32 of \$0\.50/);
    assert.equal(model.exchanges.length, 4 * 3);
  });
});
