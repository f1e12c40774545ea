import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";
import { LIST_PRICES } from "../../bench/prices.ts";
import { otherModelFlags } from "./drive.ts";

const call = (model, more = {}) => ({ type: "call", model, thread: null, final: true, ...more });
const flags = (model, events) => otherModelFlags(events, { model, prices: LIST_PRICES });

describe("otherModelFlags", () => {
  it("names a model that answered in the main conversation, though the CLI gave no notice", () => {
    const events = [
      { type: "init", model: "claude-sonnet-5-5" },
      call("claude-haiku-4-5"),
      call("claude-haiku-4-5"),
    ];
    assert.deepEqual(flags("sonnet", events), [
      "claude-haiku-4-5 answered in place of claude-sonnet-5-5",
    ]);
  });

  it("takes no other spelling, subagent or summary for one", () => {
    const events = [
      call("claude-sonnet-5-5-20260101"),
      call("team-default"),
      call("claude-haiku-4-5", { thread: "toolu_1" }),
      call("claude-haiku-4-5", { compacts: true }),
    ];
    assert.deepEqual(flags("us.anthropic.claude-sonnet-5-5-v1:0", events), []);
    assert.deepEqual(flags("team-default", [call("claude-sonnet-5-5")]), []);
  });
});
