import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";
import { expectExit, readJson } from "./support/flowbench.ts";
import {
  act,
  assertDollars,
  po,
  say,
  scriptedModel,
  served,
  shell,
} from "./support/scripted_model.ts";
import { SOLVE, tinyBench } from "./support/tiny_bench.ts";

const sum = (numbers: number[]): number => numbers.reduce((a, b) => a + b, 0);

describe("export", () => {
  it("writes an ATIF trajectory whose steps carry their stage and add up to what was served", async () => {
    const cwd = tinyBench();
    await using model = await scriptedModel({
      worker: [
        say("What about an empty name?"),
        SOLVE,
        act({ do: "subagent", role: "general-purpose", prompt: "Review it." }),
        say("It greets by name."),
      ],
      subagent: [shell("cat src/greet.mjs"), say("It is fine.")],
      po: [po("question", "Greet a stranger.")],
    });
    await expectExit(0, ["run", "bare"], { cwd, model });
    const trajectory =
      (await expectExit(0, ["export", "runs/bare-r1", "--format", "ATIF"], { cwd })).json();
    const { steps, subagent_trajectories: [subagent], final_metrics: totals } = trajectory;

    assert.equal(trajectory.schema_version, "ATIF-v1.7");
    for (const part of [trajectory, subagent]) {
      assert.deepEqual(
        part.steps.map(({ step_id }) => step_id),
        part.steps.map((_, index) => index + 1),
      );
    }
    assert.deepEqual(steps.slice(0, 5).map(({ source, extra }) => `${source} ${extra.stage}`), [
      ...["user (none)", "agent (none)", "user (none)"],
      ...["agent implementation (no skill)", "agent implementation (no skill)"],
    ]);
    assert.equal(steps[1].message, "What about an empty name?");
    assert.match(steps[2].message, /Greet a stranger/);
    assert.equal(
      steps[3].observation.results[0].source_call_id,
      steps[3].tool_calls[0].tool_call_id,
    );
    assert.deepEqual(steps[4].observation.results[0].subagent_trajectory_ref, [{
      trajectory_id: subagent.trajectory_id,
    }]);
    assert.match(subagent.steps[0].observation.results[0].content, /stranger/);
    assert.equal(subagent.steps[0].extra.stage, "implementation (no skill) [subagent]");

    const calls = model.exchanges.filter(({ request }) => !request.forPo);
    const counts = calls.map(({ reply }) => reply.tokens);
    const prompts = counts.map(({ input, cache_read, cache_write, cache_write_1h }) =>
      input + cache_read + cache_write + cache_write_1h
    );
    const metrics = [...steps, ...subagent.steps].flatMap((step) => step.metrics ?? []);
    assert.ok(totals.total_cached_tokens > 0);
    assert.deepEqual(
      [totals.total_prompt_tokens, totals.total_cached_tokens, totals.total_completion_tokens],
      [
        sum(prompts),
        sum(counts.map(({ cache_read }) => cache_read)),
        sum(counts.map(({ output }) => output)),
      ],
    );
    assert.equal(sum(metrics.map(({ prompt_tokens }) => prompt_tokens)), sum(prompts));
    assertDollars(steps[1].metrics.cost_usd, served(calls.slice(0, 1)));
    assertDollars(sum(metrics.map(({ cost_usd }) => cost_usd)), served(calls));
    assert.equal(totals.total_cost_usd, readJson(cwd, "runs/bare-r1/score.json").usd);

    const refused = await expectExit(2, ["export", "runs/bare-r1", "--format", "atfi"], { cwd });
    assert.match(refused.stderr, /Did you mean "atif"/);
  });
});
