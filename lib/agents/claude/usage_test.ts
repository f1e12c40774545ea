import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";
import { shownCall, totalEvent } from "./usage.ts";

describe("Claude Code's usage", () => {
  it("takes a price for a guess unless the CLI can know it", () => {
    const cases = [
      ["claude-opus-5", { costBasis: "list", costUSD: 1 }, false],
      ["claude-opus-9", { costBasis: "unknown", costUSD: 1 }, true],
      ["house-model", { costBasis: "managed", costUSD: 0 }, false],
      ["claude-opus-5", { costUSD: 1 }, false],
      ["house-model", { costUSD: 1 }, true],
      ["claude-opus-5", { costUSD: 0 }, true],
    ];
    for (const [model, usage, guessed] of cases) {
      const { models } = totalEvent({ modelUsage: { [model]: usage } }, "");
      assert.equal(models[model].guessed, guessed, `${model} ${JSON.stringify(usage)}`);
    }
  });

  it("takes an answer that came without a stream for whole", () => {
    const message = { id: "m", model: "claude-opus-5", stop_reason: "end_turn", usage: {} };
    assert.deepEqual(
      ["other", "m"].map((streaming) => shownCall(message, null, streaming)[0].final),
      [true, false],
    );
  });
});
