import assert from "node:assert/strict";
import { join } from "node:path";
import { after, before, describe, it } from "@std/testing/bdd";
import { namesIn, walk } from "../../lib/system/files.ts";
import { DUMMY_KEY, expectExit, scratch, until } from "../support/flowbench.ts";
import {
  assertAllPassed,
  attemptsIn,
  matrixBench,
  scoresIn,
  statusIn,
  STEADY,
} from "../support/matrix.ts";
import { needing } from "../support/needs.ts";
import { assertDollars, hang, scriptedModel, served } from "../support/scripted_model.ts";
import { shellBench } from "../support/shell_workers.ts";
import { type Cluster, startSlurm } from "../support/slurm.ts";
import { writeFiles } from "../support/tiny_bench.ts";

const logsIn = (out) =>
  namesIn(join(out, "slurm")).map((log) => Deno.readTextFileSync(join(out, "slurm", log)));

describe("matrix --slurm", needing("slurm", "bwrap"), () => {
  let slurm: Cluster;
  before(async () => {
    slurm = await startSlurm();
  });
  after(() => slurm?.[Symbol.asyncDispose]());

  const queue = (state = "all") =>
    slurm.ask("squeue", "-h", "-r", "-o", "%i", ...state === "all" ? [] : ["-t", state]);
  const drained = () => until(async () => await queue() === "", 600);
  const submit = async (flags, options) =>
    (await expectExit(0, ["matrix", "--slurm", "--json", ...flags], { ...options, env: slurm.env }))
      .json();

  it("runs one run an element, --jobs at a time, and resumes requeued and cancelled elements", async () => {
    const [cwd, out] = [matrixBench("bare 1-3"), scratch("it's 100%a shared")];
    let stuck = 0;
    await using model = await scriptedModel({
      ...STEADY,
      worker: [STEADY.worker[0], () => ++stuck <= 2 ? hang() : STEADY.worker[1]],
    });
    const flags = ["--out", out, "--budget", "5", "--run-budget", "1"];
    const { slurm_job: job, submitted } = await submit([...flags, "--jobs", "2"], { cwd, model });
    assert.equal(submitted, 3);
    await until(async () => stuck === 2 && (await statusIn(cwd, "--out", out)).usd === 0.2, 300);
    assert.equal(await queue("PENDING"), `${job}_2`);
    const { lanes, waiting, slurm_job } = await statusIn(cwd, "--out", out);
    assert.deepEqual([lanes.map(({ run }) => run).sort(), waiting, slurm_job], [
      ["bare-r1", "bare-r2"],
      1,
      job,
    ]);

    await slurm.ask("scontrol", "requeue", `${job}_0`);
    await slurm.ask("scancel", `${job}_1`);
    await drained();
    const results = Object.values(scoresIn(out)).map(({ passed, usd }) => [passed, usd]);
    assert.deepEqual(results, [[true, 0.15], [null, 0.1], [true, 0.15]], logsIn(out).join("\n"));

    assert.equal((await submit(flags, { cwd, model })).submitted, 1);
    await drained();
    assertAllPassed(out, ["bare-r1", "bare-r2", "bare-r3"]);
    assert.deepEqual(Object.keys(attemptsIn(out)), ["bare-r1-a1", "bare-r2-a1"]);
    const { usd, usd_discarded } = await statusIn(cwd, "--out", out);
    assertDollars(usd, served(model.exchanges));
    assertDollars(usd_discarded, 0.2);
    assert.equal((await submit(flags, { cwd, model })).slurm_job, null);
    assert.deepEqual(
      walk(out).filter((path) => Deno.readTextFileSync(join(out, path)).includes(DUMMY_KEY)),
      [],
    );
  });

  it("keeps one budget over all elements", async () => {
    const cwd = matrixBench("bare 1-3");
    await using model = await scriptedModel(STEADY);
    await submit(["--jobs", "3", "--run-budget", "0.3", "--budget", "0.5"], { cwd, model });
    await drained();
    const { scored, waiting, usd } = await statusIn(cwd);
    assert.deepEqual([scored, waiting, usd], [2, 1, 0.32]);
    assert.equal(
      logsIn(cwd).filter((log) => log.includes("has no room for another run")).length,
      1,
    );
  });

  it("cancels the array at a refused login", async () => {
    const cwd = matrixBench("bare 1-5");
    await using model = await scriptedModel({
      worker: [],
      intercept: () => ({ error: { status: 401, message: "no" } }),
    });
    await submit(["--jobs", "1"], { cwd, model });
    await drained();
    assert.deepEqual(Object.values(scoresIn(cwd)).map(({ end_reason }) => end_reason), ["login"]);
  });

  it("spends nothing in an element whose task changed while it waited", async () => {
    const cwd = matrixBench("bare 1");
    await using model = await scriptedModel(STEADY);
    await slurm.ask("scontrol", "update", "PartitionName=test", "State=DOWN");
    await submit([], { cwd, model });
    writeFiles(cwd, { "tasks/greet.md": "Something else.\n" });
    await slurm.ask("scontrol", "update", "PartitionName=test", "State=UP");
    await drained();
    assert.match(
      logsIn(cwd)[0],
      /other conditions than the matrix was submitted under: prompt was/,
    );
    assert.deepEqual(model.exchanges, []);
  });

  it("runs a decision, whose later elements end without a run", async () => {
    const cwd = shellBench({ bare: "solve", same: "solve" });
    const decide = [
      "decide",
      "bare",
      "same",
      "--budget=50",
      "--gap=90%",
      "--model=claude-sonnet-5",
    ];
    const run = async () =>
      (await expectExit(0, [...decide, "--slurm", "--jobs=1", "--json"], { cwd, env: slurm.env }))
        .json();
    assert.equal((await run()).submitted, 10);
    await drained();
    assert.equal(Object.keys(scoresIn(cwd)).length, 4, logsIn(cwd).join("\n"));
    const [{ verdict, pairs }] = (await run()).decisions;
    assert.deepEqual([verdict, pairs], ["no-gain", 2]);
  });

  it("passes on Slurm's reason for a refusal", async () => {
    const env = { ...slurm.env, SBATCH_PARTITION: "nowhere" };
    const { stderr } = await expectExit(3, ["matrix", "--slurm", "--rehearse"], {
      cwd: matrixBench("bare 1"),
      env,
    });
    assert.match(stderr, /Slurm refused the job array.*invalid partition[^]*SBATCH_PARTITION/);
  });
});
