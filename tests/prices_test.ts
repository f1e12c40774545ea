import assert from "node:assert/strict";
import { dirname } from "node:path";
import { describe, it } from "@std/testing/bdd";
import { claudeDialect } from "../lib/agents/claude/dialect.ts";
import { walk } from "../lib/system/files.ts";
import { expectExit, readJson } from "./support/flowbench.ts";
import { editedStreams } from "./support/gateways.ts";
import { act, assertDollars, say, scriptedModel, shell } from "./support/scripted_model.ts";
import { SOLVE, tinyBench, writeFiles } from "./support/tiny_bench.ts";

const COUNTS = { input: 100_000, output: 10_000 };

async function run(cwd, cast, ...flags) {
  await using model = await scriptedModel(cast);
  const score = (await expectExit(0, ["run", "bare", "--json", ...flags], { cwd, model })).json();
  const folder = dirname(walk(cwd).find((path) => path.endsWith("/stages.json")));
  const { stages } = readJson(cwd, folder, "stages.json");
  return {
    score,
    folder,
    stages: Object.fromEntries(stages.map(({ stage, usd }) => [stage, usd])),
  };
}

describe("Claude Code's dollars", () => {
  it("come from the user's row for a model that the CLI does not know, and keep a budget by it", async () => {
    const row = { input: 0.2, output: 1, cache_read: 0, cache_write: 0, cache_write_1h: 0 };
    const prices = { date: "2030-01-01", models: { "house-model": row } };
    const cwd = tinyBench({ "bench.jsonc": { name: "tiny", settings: { prices } } });
    const worker = [shell("ls"), SOLVE, say("Done.")].map((step) => ({
      ...step,
      tokens: COUNTS,
      answeredBy: "glm-9",
    }));
    // At the CLI's guess, the first call alone would be over the budget.
    const { score, folder, stages } = await run(
      cwd,
      { worker },
      "--model",
      "house-model",
      "--run-budget",
      "0.5",
    );
    assert.deepEqual([score.passed, score.caps, score.usd, score.usd_list], [true, [], 0.09, 0.09]);
    assert.deepEqual(stages, { "(none)": 0.03, "implementation (no skill)": 0.06 });

    writeFiles(cwd, { "bench.jsonc": { name: "tiny" } });
    await expectExit(0, ["reaccount", folder], { cwd });
    assert.equal(readJson(cwd, folder, "score.json").usd, null);
  });

  it("count each call's tier, under an alias and with a budget", async () => {
    const worker = [
      { ...act({ do: "read", path: "src/greet.mjs" }), tokens: { input: 90_000, output: 1000 } },
      { ...SOLVE, tokens: { input: 300_000, output: 1000 } },
      { ...say("Done."), tokens: { input: 1000, output: 1000 } },
    ];
    const { score, stages } = await run(
      tinyBench(),
      { worker },
      "--model",
      "haiku",
      "--run-budget",
      "5",
    );
    assert.deepEqual(stages, { "(none)": 0.0095, "implementation (no skill)": 0.1531 });
    assert.deepEqual([score.usd, score.usd_list], [0.1626, 0.1626]);
  });

  it("count fast mode, US-only inference and web searches", async () => {
    const dialect = editedStreams(claudeDialect, (events, { forPo }) => {
      if (forPo) return events;
      Object.assign(events[0].message.usage, { speed: "fast", inference_geo: "us" });
      events.at(-2).usage.server_tool_use = { web_search_requests: 3, web_fetch_requests: 0 };
      return events;
    });
    const worker = [SOLVE, say("Done.")].map((step) => ({ ...step, tokens: COUNTS }));
    const { score } = await run(tinyBench(), { dialect, worker }, "--model", "claude-opus-5-6");
    for (const usd of [score.usd, score.usd_list]) assertDollars(usd, 2 * (0.6 * 2 * 1.1 + 0.03));
  });
});
