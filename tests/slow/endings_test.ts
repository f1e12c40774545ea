import assert from "node:assert/strict";
import { join } from "node:path";
import { describe, it } from "@std/testing/bdd";
import { agentNamed } from "../../lib/agents/registry.ts";
import { expectExit, readJson, start, until } from "../support/flowbench.ts";
import { attemptsIn, matrixBench, scoresIn } from "../support/matrix.ts";
import {
  act,
  assertDollars,
  failure,
  limitFrom,
  ON_A_PLAN,
  say,
  scriptedModel,
  served,
  usageLimit,
} from "../support/scripted_model.ts";
import { SOLVE, tinyBench } from "../support/tiny_bench.ts";

const AT_ONCE = { FLOWBENCH_BACKOFF_SECONDS: "0.05" };
const REVIEW = act({ do: "subagent", prompt: "Review it." });
const runOn = (host) => ["run", "bare", "--agent", host, "--json"];
const loginFor = (host) => host === "claude" ? ON_A_PLAN : {};
const fromWorker = (model) => model.exchanges.filter(({ request }) => !request.forPo);
const sleep = (seconds) => new Promise((resolve) => setTimeout(resolve, seconds * 1000));

/** Solves the task, and from then on gives only this reply. */
function solvingThen(reply, host = "claude") {
  return scriptedModel({
    dialect: agentNamed(host).dialect,
    worker: [SOLVE, ...Array(10).fill(reply)],
  });
}

describe("a worker's own ending is scored as it stands", () => {
  const cases = [
    ["claude", "reply_too_long", { text: "And so on", stop: "max_tokens" }],
    [
      "codex",
      "context_full",
      failure(200, "too long", { fields: { code: "context_length_exceeded" } }),
    ],
    ["codex", "refusal", failure(400, "flagged", { fields: { code: "cyber_policy" } })],
    [
      "opencode",
      "context_full",
      failure(400, "prompt is too long: 250000 tokens > 200000 maximum"),
    ],
    ["opencode", "refusal", { text: "No", stop: "refusal" }],
  ];
  for (const [host, ending, reply] of cases) {
    it(`on ${host}: ${ending}`, async () => {
      await using model = await solvingThen(reply, host);
      const score = (await expectExit(0, runOn(host), { cwd: tinyBench(), model })).json();
      assert.deepEqual([score.passed, score.end_reason, score.caps], [true, ending, [ending]]);
      assertDollars(score.usd, served(model.exchanges));
    });
  }
});

describe("a usage limit", () => {
  const afterFirstCall = () => {
    let calls = 0;
    return () => ++calls === 2;
  };
  const cases = [
    ["claude", "the first call", () => true],
    ["claude", "a subagent", ({ subagent }) => subagent],
    ["claude", "the PO", ({ forPo }) => forPo],
    ["codex", "the worker", afterFirstCall()],
    ["copilot", "the worker", afterFirstCall()],
    ["gemini", "the worker", afterFirstCall()],
  ];
  for (const [host, who, startsAt] of cases) {
    it(`that ${who} meets on ${host} is waited out in the same session`, async () => {
      const { dialect } = agentNamed(host);
      await using model = await scriptedModel({
        dialect,
        worker: [SOLVE, REVIEW],
        intercept: limitFrom(startsAt),
      });
      const env = { ...loginFor(host), ...AT_ONCE, FLOWBENCH_MAX_TURNS: "1" };
      const outcome = await expectExit(0, runOn(host), { cwd: tinyBench(), model, env });
      const score = outcome.json();
      assert.match(outcome.stderr, /The run goes on at .* UTC/);
      assert.deepEqual([score.passed, score.end_reason, score.turns, score.po.fallbacks], [
        true,
        "done",
        1,
        0,
      ]);
      const main = fromWorker(model).filter(({ request }) => !request.subagent);
      assert.equal(new Set(main.map(({ request }) => request.session)).size, 1);
      assert.match(fromWorker(model).at(-1).request.body, /Make greet\(\) use the name/);
      assert.match(fromWorker(model).at(-1).request.body, /Hello, /);
      assertDollars(score.usd + score.usd_po, served(model.exchanges));
      assert.equal(score.usd_is_lower_bound, false);
    });
  }

  const tomorrow = Math.ceil(Date.now() / 1000) + 24 * 3600;
  for (const host of ["codex", "opencode"]) {
    it(`that lasts too long blocks a run on ${host} at once`, async () => {
      await using model = await solvingThen(usageLimit(tomorrow), host);
      const score = (await expectExit(3, runOn(host), { cwd: tinyBench(), model })).json();
      assert.equal(score.end_reason, "usage_limit");
      assert.match(score.cause, /\(in 24\.0 h\), and limitWaitHours allows a wait of 6 h/);
      assertDollars(score.usd, served(model.exchanges));
    });
  }

  const stoppers = {
    usage_limit: usageLimit(tomorrow),
    refused: failure(
      400,
      "You have reached your specified API usage limits. You will regain access on 2027-01-01.",
    ),
  };
  for (const [reason, reply] of Object.entries(stoppers)) {
    it(`that cannot be waited out stops a matrix at once: ${reason}`, async () => {
      await using model = await solvingThen(reply);
      const cwd = matrixBench("bare 1-3\n");
      await expectExit(3, ["matrix", "--jobs", "1"], {
        cwd,
        model,
        env: { ...ON_A_PLAN, ...AT_ONCE },
      });
      assert.deepEqual(Object.values(scoresIn(cwd)).map(({ end_reason }) => end_reason), [reason]);
      assert.deepEqual(attemptsIn(cwd), {});
    });
  }
});

describe("an arm that did not run as configured", () => {
  it("is invalid if a skill's preamble fails, so that no model is called", async () => {
    const cwd = tinyBench({
      "packs/steps.jsonc": { source: { folder: "packs/steps" } },
      "packs/steps/skills/build/SKILL.md":
        "---\nname: build\ndescription: Builds\n---\n!`ls no-such-folder`\n",
      "packs/configs.jsonc": {
        configs: { bare: { packs: ["steps"], flow: [{ command: "build", prompt: "{task}" }] } },
      },
    });
    await using model = await scriptedModel({ worker: [SOLVE] });
    const score = (await expectExit(1, runOn("claude"), { cwd, model })).json();
    assert.deepEqual([score.status, score.end_reason, score.passed, model.exchanges], [
      "invalid",
      "setup",
      null,
      [],
    ]);
    assert.match(score.cause, /\/build never reached the model.*no-such-folder/s);
  });

  it("is flagged, and warned of in the report, if the CLI moved to another model", async () => {
    await using model = await scriptedModel({
      worker: [SOLVE],
      intercept: ({ model }) =>
        model === "claude-fable-5-1" ? { stop: "refusal", category: "cyber" } : undefined,
    });
    const cwd = tinyBench();
    const score =
      (await expectExit(0, [...runOn("claude"), "--model", "claude-fable-5-1"], { cwd, model }))
        .json();
    const flag = "claude-opus-4-8 answered in place of claude-fable-5-1";
    assert.deepEqual([score.passed, score.flags], [true, [flag]]);
    assert.match(
      (await expectExit(0, ["analyze"], { cwd })).stdout.replace(/\s+/g, " "),
      RegExp(flag),
    );
  });

  it("is flagged if Codex's provider rerouted the call", async () => {
    await using model = await solvingThen({ text: "Done.", answeredBy: "gpt-5.5" }, "codex");
    const score = (await expectExit(0, runOn("codex"), { cwd: tinyBench(), model })).json();
    assert.deepEqual(score.flags, ["gpt-5.5 answered in place of gpt-6.1-sol"]);
  });
});

describe("time for which flowbench was stopped", () => {
  it("is on no turn's clock", async () => {
    const stoppedSeconds = 6;
    const { promise: woken, resolve: wake } = Promise.withResolvers<void>();
    let asked = false;
    const slowly = async () => {
      asked = true;
      await woken;
      return say("Done.");
    };
    await using model = await scriptedModel({ worker: [SOLVE, slowly] });
    const cwd = tinyBench();
    const { pid, outcome } = await start(runOn("claude"), { cwd, model });
    await until(() => asked);
    Deno.kill(pid, "SIGSTOP");
    await sleep(stoppedSeconds);
    Deno.kill(pid, "SIGCONT");
    wake();
    const { folder, passed } = (await outcome).json();
    const began = Date.parse(readJson(folder, "turn-01.request.json").started_at);
    const elapsed = (Deno.statSync(join(folder, "turn-01.exit.json")).mtime.getTime() - began) /
      1000;
    assert.ok(passed);
    // The limits are checked against this same clock. A stop counts as one second at most.
    assert.ok(readJson(folder, "turn-01.exit.json").wall_s < elapsed - stoppedSeconds + 1.5);
  });
});
