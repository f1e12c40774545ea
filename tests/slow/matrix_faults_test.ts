import assert from "node:assert/strict";
import { join } from "node:path";
import { describe, it } from "@std/testing/bdd";
import { expectExit, pinned, readJson, until } from "../support/flowbench.ts";
import {
  assertAllPassed,
  attemptsIn,
  costing,
  IMPATIENT,
  leasesIn,
  logOf,
  matrixBench,
  scoresIn,
  statusIn,
  STEADY,
  STEADY_RUN_USD,
} from "../support/matrix.ts";
import { assertDollars, hang, scriptedModel, served, shell } from "../support/scripted_model.ts";
import { shellBench } from "../support/shell_workers.ts";
import { SOLVE, TINY_TASK, writeFiles } from "../support/tiny_bench.ts";

const RATE_LIMIT = { error: { status: 429, message: "slow down" } };

describe("matrix", () => {
  it("runs what was registered, and warns before it spends if a config has changed since", async () => {
    const noted = { packs: ["notes"], wiring: { notes: "plugin" }, instructions: "packs/style.md" };
    const cwd = matrixBench("bare 1\nnoted 1", {
      "packs/configs.jsonc": { configs: { bare: {}, noted } },
      "packs/style.md": "Be brief.",
      "packs/notes.jsonc": { source: { folder: "packs/notes" }, wiring: "project" },
      "packs/notes/skills/note/SKILL.md":
        "---\nname: note\ndescription: Takes notes.\n---\nTake notes.\n",
    });
    const deviations = async (...flags) =>
      (await expectExit(0, ["analyze", "--rehearse", "--json", ...flags], { cwd })).json()
        .deviations;
    await expectExit(0, ["plan", "--register"], { cwd });
    assert.doesNotMatch(
      (await expectExit(0, ["matrix", "--rehearse"], { cwd })).stderr,
      /registered as/,
    );
    assert.deepEqual(await deviations(), []);

    writeFiles(cwd, { "packs/style.md": "Be thorough." });
    const { stderr } = await expectExit(0, ["matrix", "--rehearse", "--tag", "later"], { cwd });
    assert.match(
      stderr,
      /The flow of noted was registered as \w+, but is \w+, so no candidate[^]*started/,
    );
    assert.deepEqual((await deviations("--tag", "later")).map(({ voids }) => voids), [true]);
  });

  it("gives three scored runs when one of three reps meets a 429, and shows the wasted spend", async () => {
    const cwd = matrixBench("bare 1-3");
    let closings = 0;
    await using model = await scriptedModel({
      ...STEADY,
      worker: [STEADY.worker[0], () => ++closings === 2 ? RATE_LIMIT : STEADY.worker[1]],
    });
    const { stdout } = await expectExit(0, ["matrix"], { cwd, model, env: IMPATIENT });
    assertAllPassed(cwd, ["bare-r1", "bare-r2", "bare-r3"]);
    assert.deepEqual(Object.values(attemptsIn(cwd)).map(({ status, usd }) => [status, usd]), [[
      "blocked",
      0.1,
    ]]);
    assert.equal(stdout, "3 of 3 scored; $0.58 spent, $0.10 of it wasted on discarded attempts\n");
    assertDollars((await statusIn(cwd)).usd, served(model.exchanges));
    assert.equal(logOf(cwd).filter((line) => /blocked after \$0\.10.*429/.test(line)).length, 1);
    await expectExit(0, ["analyze"], { cwd });
    assert.match(Deno.readTextFileSync(join(cwd, "results.md")), /set aside.*429.*\$0\.1/);
  });

  it("stops at a refused login, with the other lanes, and goes on once it is mended", async () => {
    const cwd = matrixBench("bare 1-9");
    let first;
    await using refusing = await scriptedModel({
      worker: [STEADY.worker[0]],
      intercept: ({ session, body }) => {
        if (!body.includes('"tool_result"')) return undefined;
        first ??= session;
        if (session === first) return hang();
        return { error: { status: 401, message: "bad key" } };
      },
    });
    const { stderr } = await expectExit(3, ["matrix"], { cwd, model: refusing });
    assert.match(stderr, /The matrix stopped: the login is missing or was refused/);
    assert.deepEqual(Object.values(scoresIn(cwd)).map(({ status }) => status).sort(), [
      "blocked",
      "interrupted",
    ]);

    await using model = await scriptedModel(STEADY);
    writeFiles(cwd, { "matrix.txt": "bare 1-2" });
    const result = (await expectExit(0, ["matrix", "--json"], { cwd, model })).json();
    assert.deepEqual([result.scored, result.usd_discarded, result.usd], [2, 0.2, 0.52]);
  });

  it("never gives a run to two matrices on one folder, and refuses one under other conditions", async () => {
    const cwd = matrixBench("bare 1-3");
    const release = Promise.withResolvers<void>();
    await using model = await scriptedModel({
      ...STEADY,
      intercept: () => release.promise.then(() => undefined),
    });
    const both = [1, 2].map(() => expectExit(0, ["matrix", "--jobs", "1"], { cwd, model }));
    await until(() => leasesIn(cwd).length === 2);
    const third = await expectExit(2, ["matrix", "--max-steps", "5"], { cwd, model });
    assert.match(third.stderr, /is being run under other conditions: caps\.max_steps/);
    assert.match(
      (await expectExit(2, ["merge", cwd, "--out", "all"], { cwd })).stderr,
      /is still being run/,
    );
    release.resolve();
    for (const { stdout } of await Promise.all(both)) assert.match(stdout, /^3 of 3 scored/);
    assertDollars(served(model.exchanges), 3 * STEADY_RUN_USD);
    assert.deepEqual([logOf(cwd).length, attemptsIn(cwd)], [3, {}]);
  });

  it("gives `plan` the time of whole runs, with their scoring", async () => {
    const suite = { ...TINY_TASK.suite, command: `sleep 2; ${TINY_TASK.suite.command}` };
    const cwd = shellBench({ bare: "solve" }, { "tasks/greet.jsonc": { ...TINY_TASK, suite } });
    await expectExit(0, ["run", "bare"], { cwd });
    const { price } = (await expectExit(0, ["plan", "--jobs=1", "--json"], { cwd })).json();
    assert.equal(price.to_run, 2);
    assert.ok(price.wall_s >= 2 * (2 + readJson(cwd, "runs/bare-r1/score.json").wall_s));

    writeFiles(cwd, { "runs/bare-r1/timing.json": "{" });
    const withDamage = (await expectExit(0, ["plan", "--json"], { cwd })).json();
    assert.equal(withDamage.price.to_run, 2);
  });

  it("stops rather than mix two versions of the agent", async () => {
    const launcher = (version) =>
      `#!/bin/sh\n[ "$1" = --version ] && exec echo ${version}\nexec '${claude}' "$@"\n`;
    const claude = await pinned();
    const cwd = matrixBench("bare 1-2");
    const home = writeFiles(join(cwd, "../home"), {
      "bin/claude": launcher("1.0.0"),
      ".config/flowbench/settings.jsonc": { expose: [claude] },
    });
    await using model = await scriptedModel({
      ...STEADY,
      po: [() => {
        writeFiles(home, { "bin/claude": launcher("2.0.0") });
        return STEADY.po[0];
      }],
    });
    const env = { HOME: home, FLOWBENCH_CLAUDE: join(home, "bin/claude") };
    const { stderr } = await expectExit(3, ["matrix", "--jobs", "1"], { cwd, model, env });
    assert.match(stderr, /changed from 1\.0\.0 to 2\.0\.0/);
    assertAllPassed(cwd, ["bare-r1"]);
  });
});

describe("a budget", () => {
  it("of a run is a cap like the others: the run is scored as it stands", async () => {
    const cwd = matrixBench("bare 1");
    await using model = await scriptedModel({
      worker: [SOLVE, ...Array(20).fill(shell("ls"))].map((step) => costing(0.1, step)),
    });
    await expectExit(0, ["matrix", "--run-budget", "0.25", "--budget", "0.25"], { cwd, model });
    const { status, passed, caps, usd } = readJson(cwd, "runs/bare-r1/score.json");
    assert.deepEqual([status, passed, caps, usd], ["scored", true, ["run_budget"], 0.3]);
  });

  it("lets a run finish that has started, and starts no second one while it has no price", async () => {
    const cwd = matrixBench("bare 1-4");
    await using model = await scriptedModel(STEADY);
    const matrix = ["matrix", "--budget=0.12", "--jobs=4", "--json"];
    const { scored, interrupted, usd } = (await expectExit(3, matrix, { cwd, model })).json();
    assert.deepEqual([scored, interrupted, usd], [1, 0, STEADY_RUN_USD]);
    await expectExit(3, matrix, { cwd, model });
    assertDollars(served(model.exchanges), STEADY_RUN_USD);
  });

  it("stops runs at work only when prices jump so far that it would be passed by several", async () => {
    const cwd = matrixBench("bare 1-3");
    const sessions = new Set();
    await using model = await scriptedModel({
      ...STEADY,
      async intercept({ session, forPo, body }) {
        if (forPo) return undefined;
        sessions.add(session);
        const place = [...sessions].indexOf(session);
        if (place === 0) return undefined;
        await until(() => sessions.size === 3);
        if (!body.includes('"tool_result"')) return costing(place === 1 ? 3 : 2, SOLVE);
        if (place === 2) return hang();
        await until(() => logOf(cwd).length === 2);
        return STEADY.worker[1];
      },
    });
    const { scored, interrupted, usd_discarded } =
      (await expectExit(3, ["matrix", "--budget=1", "--json"], { cwd, model })).json();
    assert.deepEqual([scored, interrupted, usd_discarded], [2, 1, 2]);
  });

  it("stops at a run that timed out before it reported its cost, and goes on with a guess", async () => {
    const cwd = shellBench({ bare: "exec sleep 60" }, { "matrix.txt": "bare 1-10" });
    const matrix = ["matrix", "--budget=10", "--timeout=1s", "--model=claude-sonnet-5"];
    const { stderr } = await expectExit(3, matrix, { cwd });
    assert.match(stderr, /is unknown, and no run shows a price.* --usd-per-run/);
    assert.equal(logOf(cwd).length, 1);
    const guessed = (await expectExit(3, [...matrix, "--usd-per-run=4", "--json"], { cwd })).json();
    assert.deepEqual([guessed.scored, guessed.usd_assumed], [2, 8]);
  });
});
