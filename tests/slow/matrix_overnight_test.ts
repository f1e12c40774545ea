import assert from "node:assert/strict";
import { join } from "node:path";
import { describe, it } from "@std/testing/bdd";
import { exists, readTextIfAny } from "../../lib/system/files.ts";
import { sleep } from "../../lib/system/interrupt.ts";
import { signal } from "../../lib/system/processes.ts";
import {
  expectExit,
  flowbenchCommand,
  readJson,
  scratch,
  start,
  until,
} from "../support/flowbench.ts";
import {
  assertAllPassed,
  attemptsIn,
  costing,
  IMPATIENT,
  matrixBench,
  scoresIn,
  statusIn,
  STEADY,
} from "../support/matrix.ts";
import { needing } from "../support/needs.ts";
import {
  act,
  assertDollars,
  hang,
  po,
  say,
  scriptedModel,
  served,
  shell,
} from "../support/scripted_model.ts";
import { SOLVE, TINY_TASK, writeFiles } from "../support/tiny_bench.ts";

const OUTAGE = { error: { status: 529, message: "overloaded" } };

describe("an outage", () => {
  it("is retried a bounded number of times, and then stops the matrix", async () => {
    const cwd = matrixBench("bare 1-9");
    await using model = await scriptedModel({ worker: [], intercept: () => OUTAGE });
    const env = { ...IMPATIENT, FLOWBENCH_RETRIES: "2" };
    const { stderr } = await expectExit(3, ["matrix", "--jobs", "1"], { cwd, model, env });
    assert.match(stderr, /overloaded.*no retry is left/);
    assert.deepEqual([scoresIn(cwd), attemptsIn(cwd)].map(Object.keys), [["bare-r1"], [
      "bare-r1-a1",
      "bare-r1-a2",
    ]]);
  });

  it("in one lane holds back the next turn of the other", async () => {
    const cwd = matrixBench("bare 1-3");
    const asked = Promise.withResolvers<void>();
    let first;
    await using model = await scriptedModel({
      worker: [say("Which greeting?")],
      po: [async () => {
        asked.resolve();
        await until(async () => (await statusIn(cwd)).seconds_paused > 0);
        return po("question", "Hello.");
      }],
      intercept: ({ session }) => {
        first ??= session;
        return session === first ? asked.promise.then(() => OUTAGE) : undefined;
      },
    });
    const env = { ...IMPATIENT, FLOWBENCH_BACKOFF_SECONDS: "1200" };
    const { pid, outcome } = await start(["matrix"], { cwd, model, env });
    await until(() => [1, 2].some((rep) => exists(join(cwd, `runs/bare-r${rep}/po-01.json`))));
    assert.match(
      (await expectExit(0, ["status"], { cwd })).stdout,
      /1 blocked.*paused for \d+ min/,
    );
    await sleep(1);
    signal(pid, "SIGINT");
    assert.equal((await outcome).code, 130);
    assert.deepEqual(Object.values(scoresIn(cwd)).map(({ turns }) => turns), [1, 1]);
    assert.equal((await statusIn(cwd)).seconds_paused, 0);
  });
});

describe("a CLI", () => {
  it("that stalls is ended, and its run is made anew", async () => {
    const cwd = matrixBench("bare 1");
    await using silent = await scriptedModel({ worker: [hang] });
    const env = { FLOWBENCH_STALL_SECONDS: "2", FLOWBENCH_RETRIES: "0" };
    assert.match(
      (await expectExit(3, ["matrix"], { cwd, model: silent, env })).stderr,
      /silent for 2 s/,
    );
    await using model = await scriptedModel(STEADY);
    await expectExit(0, ["matrix"], { cwd, model });
    assertAllPassed(cwd, ["bare-r1"]);
    assert.equal(attemptsIn(cwd)["bare-r1-a1"].end_reason, "stalled");
  });

  it("that lingers is ended, but not before its background subagent has done its work", async () => {
    const cwd = matrixBench("bare 1");
    const stream = join(cwd, "runs/bare-r1/turn-01.stream.jsonl");
    await using model = await scriptedModel({
      worker: [
        act({ do: "shell", command: 'node -e "setInterval(() => {}, 1000)"', background: true }),
        act({ do: "subagent", prompt: "Fix the greeting.", background: true }),
        say("A subagent is on it."),
      ],
      subagent: [async () => {
        await until(() => readTextIfAny(stream)?.includes("A subagent is on it."));
        await sleep(3);
        return SOLVE;
      }],
    });
    await expectExit(0, ["matrix"], { cwd, model, env: { FLOWBENCH_LINGER_SECONDS: "1" } });
    assertAllPassed(cwd, ["bare-r1"]);
    assert.equal(readJson(cwd, "runs/bare-r1/turn-01.exit.json").stopped, "lingering");
    assert.ok(model.exchanges.filter(({ request }) => request.subagent).length >= 2);
  });
});

describe("a matrix", () => {
  it("passes its budget by at most one run of an agent that would go on for ever", async () => {
    const cwd = matrixBench("bare 1-4");
    await using model = await scriptedModel({
      worker: [],
      intercept: () => costing(0.1, shell("ls")),
    });
    const matrix = [
      "matrix",
      "--jobs=4",
      "--budget=0.45",
      "--max-turns=2",
      "--max-steps=4",
      "--json",
    ];
    const { usd, scored } = (await expectExit(3, matrix, { cwd, model })).json();
    assert.deepEqual([usd, scored], [0.8, 1]);
    assertDollars(served(model.exchanges), 0.8);
  });

  it("scores for free the runs whose oracle could not start, once it is mended", async () => {
    const oracle = { ...TINY_TASK.oracle, command: "no-such-runner" };
    const cwd = matrixBench("bare 1", { "tasks/greet.jsonc": { ...TINY_TASK, oracle } });
    await using model = await scriptedModel(STEADY);
    assert.match((await expectExit(1, ["matrix"], { cwd, model })).stdout, /1 invalid/);
    writeFiles(cwd, { "tasks/greet.jsonc": TINY_TASK });
    await expectExit(0, ["matrix"], { cwd, model });
    assertAllPassed(cwd, ["bare-r1"]);
    assert.equal(model.exchanges.length, 3);
  });

  it("holds back the other reps of a config whose set-up fails", async () => {
    const cwd = matrixBench("hooked 1-3\nbare 1", {
      "packs/configs.jsonc": { configs: { bare: {}, hooked: { packs: ["hook"] } } },
      "packs/hook.jsonc": { source: { folder: "packs/hook" } },
      "packs/hook/hooks/hooks.json": {
        hooks: { SessionStart: [{ hooks: [{ type: "command", command: "exit 1" }] }] },
      },
    });
    await using model = await scriptedModel(STEADY);
    const { stdout, stderr } = await expectExit(1, ["matrix", "--jobs", "1"], { cwd, model });
    assert.match(stderr, /other reps of hooked on greet are held back/);
    assert.match(stdout, /^1 of 4 scored, 1 invalid, 2 waiting/);
  });

  it("stops at a registered look that decides the comparison", async () => {
    const cwd = matrixBench("bare 1-6\nguided 1-6", {
      "packs/configs.jsonc": { configs: { bare: {}, guided: { instructions: "packs/guide.md" } } },
      "packs/guide.md": "Mind the stranger.\n",
    });
    await using model = await scriptedModel({
      worker: [({ body }) => body.includes("Mind the") ? SOLVE : say("No.")],
    });
    await expectExit(0, ["plan", "--register", "--looks", "5,6"], { cwd });
    const { stdout } = await expectExit(0, ["matrix"], { cwd, model });
    assert.match(stdout, /^10 of 12 scored, 2 not needed after an early verdict/);
    assert.equal((await expectExit(0, ["status"], { cwd })).stdout, stdout);
    assert.equal(
      (await expectExit(0, ["analyze", "--json"], { cwd })).json().comparisons[0].quality.verdict,
      "better",
    );
  });

  it("shows its lanes on a terminal, and `status` shows the same", needing("tmux"), async () => {
    const cwd = matrixBench("bare 1-3");
    const release = Promise.withResolvers<void>();
    let closings = 0;
    await using model = await scriptedModel({
      ...STEADY,
      worker: [
        STEADY.worker[0],
        async () => {
          closings++;
          if (closings > 1) await release.promise;
          return STEADY.worker[1];
        },
      ],
    });
    const command = ["tmux", "-f", "/dev/null", "-S", join(scratch(), "s")];
    const tmux = async (...args) => (await expectExit(0, args, { cwd, model, command })).stdout;
    const screenWith = async (pattern) => {
      let screen;
      await until(async () => {
        screen = await tmux("capture-pane", "-p");
        return pattern.test(screen);
      });
      return screen;
    };
    const shown = [
      "sh",
      "-c",
      '"$@"; echo "exit $?"; read _',
      "sh",
      ...flowbenchCommand(),
      "matrix",
    ];
    await tmux("new-session", "-d", "-x", "100", "-y", "30", ...shown);
    try {
      const lanes =
        /1 of 3 scored, 2 running; \$0\.36 spent.*\n( +bare-r\d +task +turn 1 +\$0\.10 +\d+ \w+\n){2}/;
      assert.equal(
        (await screenWith(lanes)).match(/of 3 scored/g).length,
        1,
        "earlier frames are erased",
      );
      assert.match((await expectExit(0, ["status"], { cwd })).stdout, lanes);
      assert.ok((await statusIn(cwd)).seconds_left >= 0);
      release.resolve();
      const last = await screenWith(/exit 0/);
      assert.deepEqual([last.match(/ passed: /g).length, last.match(/\d of 3 scored/g)], [3, [
        "3 of 3 scored",
      ]]);
    } finally {
      await tmux("kill-server");
    }
  });
});
