import { describe, it } from "@std/testing/bdd";
import assert from "node:assert/strict";
import { configTitle } from "./config_title.ts";

describe("a config's title", () => {
  const bench = { pack: (name) => ({ title: name === "gsd" ? "Get Shit Done" : undefined }) };
  const titleOf = (name, entry) =>
    configTitle({ name, packs: [], ...entry }, { bench, agent: { title: "Claude Code" } });

  it("is its own, its packs' or its CLI's", () => {
    assert.equal(titleOf("x", { title: "Ours", model: "m" }), "Ours");
    assert.equal(titleOf("x", { packs: ["superpowers", "gsd"] }), "Superpowers + Get Shit Done");
    assert.equal(titleOf("bare", {}), "Claude Code alone");
    assert.equal(titleOf("old", { agentVersion: "2.1.294" }), "Claude Code 2.1.294");
  });

  it("hides nothing else that sets the config apart", () => {
    assert.equal(titleOf("small", { packs: ["gsd"], model: "haiku" }), undefined);
    assert.equal(titleOf("x", { packs: ["gsd"], agent: "claude" }), "Get Shit Done on Claude Code");
    assert.equal(titleOf("bare", { instructions: "Be brief." }), undefined);
  });
});
