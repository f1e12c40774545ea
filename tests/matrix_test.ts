import assert from "node:assert/strict";
import { join } from "node:path";
import { describe, it } from "@std/testing/bdd";
import { exists } from "../lib/system/files.ts";
import { expectExit } from "./support/flowbench.ts";
import { assertAllPassed, logOf, matrixBench, STEADY, STEADY_RUN_USD } from "./support/matrix.ts";
import { assertDollars, scriptedModel, served } from "./support/scripted_model.ts";
import { shellBench } from "./support/shell_workers.ts";
import { TINY_TASK, writeFiles } from "./support/tiny_bench.ts";

describe("matrix", () => {
  it("takes rep 1 of every config first, logs each result, and resumes only under the same conditions", async () => {
    const cwd = matrixBench("\uFEFF# two configs\r\nbare\t1-2\r\n\r\nplain 1 greet\r\n");
    await using model = await scriptedModel(STEADY);
    const { stderr, stdout } = await expectExit(0, ["matrix"], {
      cwd,
      model,
      env: { MATRIX_JOBS: "1" },
    });
    assert.deepEqual(stderr.match(/\S+(?= started)/g), ["bare-r1", "plain-r1", "bare-r2"]);
    assert.ok(!stderr.includes("\x1b"), "a pipe gets plain lines");
    assert.equal(stdout, "3 of 3 scored; $0.48 spent\n");
    const log = logOf(cwd);
    assert.deepEqual(log.map((line) => /^\S+Z (\S+) passed/.exec(line)?.[1]), [
      "bare-r1",
      "plain-r1",
      "bare-r2",
    ]);

    const calls = model.exchanges.length;
    writeFiles(cwd, { "matrix.log": `${log[0]}\n${log[1]}\n` });
    const resumed = await expectExit(0, ["matrix"], { cwd, model, env: { SKIP_DONE: "1" } });
    assert.match(resumed.stderr, /3 of 3 runs are done/);
    assert.deepEqual(logOf(cwd), log);

    writeFiles(cwd, { "matrix.txt": "bare 1-3\n" });
    const refused = await expectExit(2, ["matrix", "--max-turns", "8"], { cwd, model });
    assert.match(
      refused.stderr,
      /bare-r1 was run under other conditions: caps\.max_turns was 50, is 8/,
    );
    writeFiles(cwd, { "runs/bare-r2/meta.json": "{" });
    assert.match(
      (await expectExit(2, ["matrix"], { cwd, model })).stderr,
      /bare-r2\/meta\.json is damaged/,
    );
    assert.equal(model.exchanges.length, calls);
  });

  it("checks every line, task, pack and price before it spends", async () => {
    const cwd = matrixBench("", {
      "packs/configs.jsonc": {
        configs: { bare: {}, packed: { packs: ["absent"] }, unfit: { packs: ["theirs"] } },
      },
      "packs/theirs.jsonc": { source: { folder: "tasks/app" }, onlyFor: ["codex"] },
      "packs/absent.jsonc": { source: { folder: "packs/absent" } },
      "tasks/lost.jsonc": { ...TINY_TASK, repo: { folder: "tasks/nowhere" } },
      "tasks/lost.md": "Anything.\n",
      "hidden/lost/brief.md": "- [stranger] Anything.\n",
    });
    await using model = await scriptedModel(STEADY);
    const cases: [string, string[], RegExp][] = [
      ["bear 1 greet", [], /matrix\.txt:2: unknown config "bear"\. Did you mean "bare"/],
      ["packed 9 greet", [], /absent/],
      ["unfit 9 greet", [], /does not work with claude\. Use --agent codex/],
      ["bare 9 lost", [], /nowhere/],
      ["", ["--budget", "5", "--model", "unheard-of"], /"unheard-of", which has no price/],
      ["", ["--shard", "3/2"], /--shard is "3\/2"/],
    ];
    for (const [line, flags, message] of cases) {
      writeFiles(cwd, { "matrix.txt": `bare 1 greet\n${line}\n` });
      assert.match((await expectExit(2, ["matrix", ...flags], { cwd, model })).stderr, message);
    }
    assert.match((await expectExit(2, ["status"], { cwd })).stderr, /no matrix has started/);
    const noSlurm = await expectExit(3, ["matrix", "--slurm"], { cwd, model, env: { PATH: cwd } });
    assert.match(noSlurm.stderr, /sbatch is not on PATH/);
    assert.deepEqual([model.exchanges, exists(join(cwd, "runs"))], [[], false]);
  });

  it("logs a worker's escape codes as inert text", async () => {
    const cwd = shellBench({ bare: String.raw`printf '\033]0;title\007\033[2J' >&2; exit 7` });
    await expectExit(1, ["matrix"], { cwd });
    assert.match(logOf(cwd)[0], /no answer: \uFFFD\]0;title\uFFFD\uFFFD\[2J$/);
  });

  it("pays for nothing again when a bench with no name has its folder renamed", async () => {
    const before = shellBench({ bare: "solve" }, { "bench.jsonc": {}, "matrix.txt": "bare 1" });
    await expectExit(0, ["matrix"], { cwd: before });
    const cwd = `${before}-renamed`;
    Deno.renameSync(before, cwd);
    writeFiles(cwd, { "matrix.txt": "bare 1-2" });
    assert.equal((await expectExit(0, ["matrix"], { cwd })).stdout, "2 of 2 scored; $2.50 spent\n");
    await expectExit(0, ["finalize", "runs/bare-r1", "runs/bare-r2"], { cwd });
  });
});

describe("a budget", () => {
  it("reserves each run's cap, and counts the PO and earlier sittings", async () => {
    const cwd = matrixBench("bare 1-3");
    await using model = await scriptedModel(STEADY);
    const matrix = (code, budget) =>
      expectExit(code, ["matrix", "--run-budget=0.3", "--budget", budget], { cwd, model });
    // After one run, $0.295 is left: enough for another only if the PO's cent were forgotten.
    assert.match(
      (await matrix(3, "0.455")).stderr,
      /no room for another run of up to \$0\.30: \$0\.16 is spent/,
    );
    await matrix(3, "0.455");
    assertAllPassed(cwd, ["bare-r1"]);
    await matrix(3, "0.5");
    assertAllPassed(cwd, ["bare-r1", "bare-r2"]);
    assertDollars(served(model.exchanges), 2 * STEADY_RUN_USD);
  });
});
