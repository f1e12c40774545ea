import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";
import { agentNamed } from "../../lib/agents/registry.ts";
import { expectExit } from "../support/flowbench.ts";
import { editedStreams } from "../support/gateways.ts";
import { say, scriptedModel, served } from "../support/scripted_model.ts";
import { SOLVE, tinyBench } from "../support/tiny_bench.ts";

for (const agent of ["claude", "opencode", "codex"]) {
  const { dialect } = agentNamed(agent);
  const args = ["run", "bare", "--agent", agent, "--json"];

  describe(`${agent} behind a gateway`, () => {
    it("costs null when no tokens are reported", async () => {
      const worker = [SOLVE, say("Done.")].map((step) => ({ ...step, tokens: {} }));
      // The Responses API may leave the field out, where the Messages API must have it.
      const withoutUsage = (event) =>
        event.response ? { ...event, response: { ...event.response, usage: null } } : event;
      const gateway = editedStreams(dialect, (events) => events.map(withoutUsage));
      await using model = await scriptedModel({ dialect: gateway, worker });
      const score = (await expectExit(0, args, { cwd: tinyBench(), model })).json();
      assert.deepEqual([score.passed, score.usd, score.usd_list], [true, null, null]);
    });

    it("gives a lower bound when a stream breaks off after its first event", async () => {
      let streams = 0;
      const breaking = editedStreams(
        dialect,
        (events) => streams++ === 0 ? events.slice(0, 1) : events,
      );
      await using model = await scriptedModel({ dialect: breaking, worker: [SOLVE, SOLVE] });
      const score = (await expectExit(0, args, { cwd: tinyBench(), model })).json();
      assert.deepEqual([score.passed, score.usd_is_lower_bound], [true, true]);
      const calls = model.exchanges.filter(({ request }) => !request.forPo);
      assert.ok(
        served(calls.slice(1)) - 1e-9 <= score.usd && score.usd <= served(calls),
        `${score.usd}`,
      );
    });
  });
}
