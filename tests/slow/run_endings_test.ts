import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";
import { expectExit } from "../support/flowbench.ts";
import {
  assertAllPassed,
  attemptsIn,
  costing,
  litterIn,
  matrixBench,
  scoresIn,
  statusIn,
} from "../support/matrix.ts";
import {
  assertDollars,
  failure,
  limitFrom,
  ON_A_PLAN,
  po,
  say,
  scriptedModel,
  served,
} from "../support/scripted_model.ts";
import { SOLVE, tinyBench } from "../support/tiny_bench.ts";

const RUN = ["run", "bare", "--json"];
const AT_ONCE = { FLOWBENCH_BACKOFF_SECONDS: "0.05" };
const fromWorker = (model) => model.exchanges.filter(({ request }) => !request.forPo);

describe("a matrix", () => {
  it("scores a worker's own ending as it stands, and pays for it once", async () => {
    const endings = [failure(400, "prompt is too long: 250000 tokens > 200000 maximum"), {
      stop: "refusal",
      text: "No",
    }];
    const sessions: string[] = [];
    await using model = await scriptedModel({
      worker: [],
      intercept({ session }) {
        if (sessions.includes(session)) return endings[sessions.indexOf(session)];
        sessions.push(session);
        return SOLVE;
      },
    });
    const cwd = matrixBench("bare 1-2\n");
    await expectExit(0, ["matrix", "--jobs", "1"], { cwd, model, env: AT_ONCE });
    assertAllPassed(cwd, ["bare-r1", "bare-r2"]);
    const scores = Object.values(scoresIn(cwd));
    assert.deepEqual(scores.map(({ end_reason }) => end_reason).sort(), [
      "context_full",
      "refusal",
    ]);
    assert.deepEqual([sessions.length, attemptsIn(cwd)], [2, {}]);
    assertDollars(scores[0].usd + scores[1].usd, served(model.exchanges));
  });

  it("that meets a usage limit in mid-run finishes with one paid start a run, and the exact bill", async () => {
    await using model = await scriptedModel({
      worker: [costing(0.1, SOLVE), costing(0.05, say("Done."))],
      intercept: limitFrom(({ body }) => body.includes("tool_result"), 6),
    });
    const cwd = matrixBench("bare 1-3\n");
    const { stderr } = await expectExit(0, ["matrix", "--jobs", "2"], {
      cwd,
      model,
      env: { ...ON_A_PLAN, ...AT_ONCE },
    });
    assert.match(stderr, /All lanes pause until \d{4}-\d\d-\d\d \d\d:\d\d UTC/);
    assertAllPassed(cwd, ["bare-r1", "bare-r2", "bare-r3"]);
    assert.deepEqual(attemptsIn(cwd), {});
    assert.equal(new Set(fromWorker(model).map(({ request }) => request.session)).size, 3);
    const scores = Object.values(scoresIn(cwd));
    for (const { usd, usd_is_lower_bound, turns } of scores) {
      assertDollars(usd, 0.15);
      assert.deepEqual([usd_is_lower_bound, turns], [false, 1]);
    }
    assert.ok(scores.some(({ flags }) => /waited for a usage limit/.test(flags.join())));
    const status = await statusIn(cwd);
    assertDollars(status.usd, served(model.exchanges));
    assert.deepEqual([status.usd_discarded, status.seconds_paused], [0, 0]);
    assert.deepEqual(litterIn(cwd, { env: { TMPDIR: cwd } }), []);
  });
});

describe("the PO's reply", () => {
  it("reaches the worker in the last stage, even if the PO called the work done", async () => {
    const flow = [{ name: "plan", prompt: "{task}", design: true }, {
      name: "build",
      prompt: "Build it.",
    }];
    await using model = await scriptedModel({
      worker: [
        say("Planned. Shall I start?"),
        say("OK to proceed?"),
        SOLVE,
        say("Anything else?"),
        say("Sure?"),
      ],
      po: [
        po("done", "Yes, start."),
        po("done", "Yes, go ahead."),
        po("done", "No."),
        po("done", "Quite."),
      ],
    });
    const cwd = tinyBench({ "packs/configs.jsonc": { configs: { bare: { flow } } } });
    const score = (await expectExit(0, RUN, { cwd, model })).json();
    assert.deepEqual([score.passed, score.end_reason, score.turns], [true, "done", 4]);
    assert.match(fromWorker(model)[2].request.last, /Yes, go ahead\./);
    assert.doesNotMatch(fromWorker(model).at(-1).request.body, /Yes, start\./);
  });
});
