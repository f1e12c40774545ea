import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";
import { expectExit } from "../support/flowbench.ts";
import { scriptedModel } from "../support/scripted_model.ts";
import { privateBench, skills, SUPERPOWERS } from "../support/stand_in_packs.ts";
import { SOLVE, writeFiles } from "../support/tiny_bench.ts";

function benchWith(files, config = {}) {
  const bench = privateBench({
    "packs/mine.jsonc": { source: { folder: "packs/mine" } },
    "packs/configs.jsonc": { configs: { mine: { packs: ["mine"], ...config } } },
  });
  writeFiles(`${bench.cwd}/packs/mine`, files);
  return bench;
}

/** One run of a worker that solves the task and uses no skill. */
async function runWith(code, files, config = {}) {
  const bench = benchWith(files, config);
  await using model = await scriptedModel({ worker: [SOLVE] });
  const score = (await expectExit(code, ["run", "mine", "--json"], { ...bench, model })).json();
  return { ...score, asked: model.exchanges.map(({ request }) => request) };
}

describe("a run's set-up", () => {
  for (const wiring of ["project", "plugin"]) {
    it(`is invalid, with the cause and no score, if a hook fails under ${wiring} wiring`, async () => {
      const files = {
        ...SUPERPOWERS,
        "hooks/start": "#!/bin/sh\necho no such interpreter >&2; exit 1\n",
      };
      const score = await runWith(1, files, { wiring: { mine: wiring } });
      assert.deepEqual([score.status, score.end_reason, score.passed], ["invalid", "setup", null]);
      assert.match(score.cause, /SessionStart hook failed: .*no such interpreter/);
      assert.ok(score.asked.every(({ forPo }) => !forPo));
    });
  }

  it("is invalid if the CLI drops a pack's hook in silence", async () => {
    const hooks = { SessionStart: [{ hooks: [{ type: "comand", command: "true" }] }] };
    const score = await runWith(1, {
      ...skills("skills", ["plan"]),
      "hooks/hooks.json": { hooks },
    });
    assert.equal(score.cause, "a pack's SessionStart hook did not fire");
  });

  it("is refused before the first turn if a pack's hooks have the wrong shape", async () => {
    const bench = benchWith({ "hooks/hooks.json": { hooks: { Stop: [{ command: "true" }] } } });
    const { stderr } = await expectExit(2, ["run", "mine", "--rehearse"], bench);
    assert.match(stderr, /packs\/mine: hooks.Stop.0.hooks: .*expected array/);
  });

  it("is invalid in the first turn if a later stage's command is missing", async () => {
    const flow = [{ command: "plan", prompt: "{task}" }, { command: "biuld" }];
    const score = await runWith(1, skills("skills", ["plan", "build"]), { flow });
    assert.deepEqual([score.cause, score.turns], ["the flow's command /biuld did not load", 1]);
  });

  it("is scored, and labelled, if the pack loaded and was not used", async () => {
    const score = await runWith(0, skills("skills", ["plan"]));
    assert.deepEqual([score.passed, score.workflow.packs_fired], [true, { mine: false }]);
  });

  it("counts a pack as fired whose start hook ran", async () => {
    const score = await runWith(0, SUPERPOWERS);
    assert.deepEqual([score.passed, score.workflow.packs_fired], [true, { mine: true }]);
    assert.match(score.asked[0].body, /brainstorm before anything else/);
    assert.doesNotMatch(score.asked[0].body, /the pack's contributors/);
  });
});
