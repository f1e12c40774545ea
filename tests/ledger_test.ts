import assert from "node:assert/strict";
import { join } from "node:path";
import { describe, it } from "@std/testing/bdd";
import { distribution } from "../lib/agents/claude/claude.ts";
import { StoredRun } from "../lib/store/stored_run.ts";
import { expectExit, pinned, readJson } from "./support/flowbench.ts";
import {
  act,
  assertDollars,
  po,
  say,
  scriptedModel,
  served,
  shell,
} from "./support/scripted_model.ts";
import { SOLVE, tinyBench, writeFiles } from "./support/tiny_bench.ts";

const skill = (name) =>
  `---\nname: ${name}\ndescription: The ${name} step\n---\nDo the ${name} step.\n`;

function benchWithSkills() {
  return tinyBench({
    "packs/configs.jsonc": { configs: { flow: { packs: ["steps"] } } },
    "packs/steps.jsonc": { source: { folder: "packs/steps" }, designSkills: ["plan"] },
    "packs/steps/plan/SKILL.md": skill("plan"),
    "packs/steps/review/SKILL.md": skill("review"),
  });
}

/** A reply with token counts of its own, noted as due to `stage`. */
function due(stage, n, reply) {
  return {
    ...reply,
    stage,
    tokens: {
      input: 7 * n,
      output: 130 * n + n * n,
      cache_read: 9000 + n,
      cache_write: 40 * n,
      cache_write_1h: 300 * n,
    },
  };
}

describe("the ledger of a real CLI", () => {
  for (const version of ["2.1.294", "2.1.358"]) {
    it(`gives each stage what it was served, over a skill switch, a resume and background subagents on ${version}`, async () => {
      const background = (prompt) =>
        act({ do: "subagent", prompt, model: "fable", background: true });
      await using model = await scriptedModel({
        worker: [
          due("(none)", 1, act({ do: "skill", name: "plan" })),
          due("plan", 2, say("Is the plan right?")),
          due("plan", 3, background("Explore the repo.")),
          due("implementation (no skill)", 4, SOLVE),
          due("implementation (no skill)", 5, act({ do: "skill", name: "review" })),
          due("review", 6, background("Review the diff.")),
          // One more for each subagent that reports back.
          ...[7, 8, 9].map((n) => due("review", n, say("Finished."))),
        ],
        subagent: [shell("ls"), say("Nothing found.")].map((reply, step) => async ({ first }) => {
          await new Promise((resolve) => setTimeout(resolve, 400));
          return first.includes("Explore")
            ? due("plan [subagent]", 10 + step, reply)
            : due("review [subagent]", 20 + step, reply);
        }),
        po: [po("question", "Yes.")],
      });
      const cwd = benchWithSkills();
      const env = { FLOWBENCH_CLAUDE: await pinned(distribution(version)) };
      const score = (await expectExit(0, ["run", "flow", "--json"], { cwd, model, env })).json();

      const calls = model.exchanges.filter(({ request }) => !request.forPo);
      const { stages } = readJson(cwd, "runs/flow-r1/stages.json");
      assert.deepEqual(
        stages.map(({ stage }) => stage).sort(),
        [...new Set(calls.map(({ reply }) => reply.stage))].sort(),
      );
      assert.equal(stages.length, 6);
      for (const { stage, usd, usd_list, tokens } of stages) {
        const own = calls.filter(({ reply }) => reply.stage === stage);
        assertDollars(usd, served(own, version), stage);
        assertDollars(usd_list, served(own), stage);
        assert.equal(
          tokens,
          own.flatMap(({ reply }) => Object.values(reply.tokens)).reduce((a, b) => a + b),
        );
      }
      assertDollars(score.usd, served(calls, version));
      assert.deepEqual(
        new StoredRun(join(cwd, "runs/flow-r1")).readTurns().map((turn) => turn.pricing_check.ok),
        [
          true,
          true,
        ],
      );
    });
  }

  it("is rebuilt byte for byte, follows the user's prices, and survives a damaged stream", async () => {
    const cwd = tinyBench();
    const run = join(cwd, "rehearsal/runs/bare-r1");
    const derived = () =>
      ["turns.jsonl", "stages.json", "score.json"].map((file) =>
        Deno.readTextFileSync(join(run, file))
      );
    await expectExit(0, ["run", "bare", "--rehearse"], { cwd });
    const [before, { usd }] = [derived(), readJson(run, "score.json")];
    await expectExit(0, ["reaccount", run], { cwd });
    assert.deepEqual(derived(), before);

    const huge = JSON.stringify({
      type: "user",
      message: { content: [{ type: "tool_result", content: "x".repeat(10 << 20) }] },
    });
    const odd = [
      '{"type":"from_the_future"}',
      "null",
      '{"type":"assistant"}',
      huge,
      '{"type":"result","total_cost_usd":9',
    ];
    Deno.writeTextFileSync(join(run, "turn-02.stream.jsonl"), odd.join("\n"), { append: true });
    const rates = { input: 20, output: 100, cache_read: 1, cache_write: 25, cache_write_1h: 40 };
    writeFiles(cwd, {
      "config/flowbench/settings.jsonc": {
        prices: { date: "2030-01-01", models: { "claude-sonnet-5-5": rates } },
      },
    });
    await expectExit(0, ["reaccount", run], { cwd, env: { XDG_CONFIG_HOME: join(cwd, "config") } });
    const score = readJson(run, "score.json");
    assert.equal(score.usd, usd);
    assertDollars(score.usd_list, usd * 10);
    assert.deepEqual([
      readJson(run, "stages.json").prices,
      new StoredRun(run).readTurns()[1].unreadable_lines,
    ], [
      "2030-01-01",
      3,
    ]);
  });
});
