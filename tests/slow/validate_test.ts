import assert from "node:assert/strict";
import { join } from "node:path";
import { describe, it } from "@std/testing/bdd";
import { expectExit, readJson } from "../support/flowbench.ts";
import { act, say, scriptedModel } from "../support/scripted_model.ts";
import {
  gitSource,
  rulesThat,
  standIn,
  SUPERPOWERS,
  workflowBench,
} from "../support/stand_in_packs.ts";

const failures = ({ checks }) => checks.filter(({ ok }) => !ok).map(({ text }) => text);

describe("validate", () => {
  it("rehearses steps 3 to 5, proving that the hook's text reached the model and that no canary did", async () => {
    const bench = await workflowBench();
    const { checks } =
      (await expectExit(0, ["validate", "3", "4", "5", "--rehearse", "--json"], bench)).json();
    const stepsThat = (pattern) =>
      checks.filter(({ text }) => pattern.test(text)).map(({ step }) => step).join();
    assert.equal(stepsThat(/no hook fired/), "3");
    assert.equal(stepsThat(/hook's text reached the model/), "4");
    assert.equal(stepsThat(/turn 1 loads/), "4,5");
    assert.equal(stepsThat(/canary/), "3,3,4,4,5,5");
    const log = Deno.readTextFileSync(join(bench.cwd, "rehearsal/validation.log"));
    assert.equal(log.match(/PASS greet step \d \(rehearsed\)/g).length, checks.length);
    for (const [config, rules] of [["sp", 7], ["mp", 8]]) {
      const score = readJson(bench.cwd, `rehearsal/runs/${config}-r1-smoke/score.json`);
      assert.deepEqual([score.conformance.length, rulesThat("held", score).length], [rules, rules]);
    }
  });

  it("fails step 4 for a hook that says nothing and a model that takes another route", async () => {
    const source = await gitSource({ ...SUPERPOWERS, "hooks/start": "#!/bin/sh\n" });
    const bench = await workflowBench(standIn("superpowers", { source }));
    await using model = await scriptedModel({
      worker: [act({ do: "skill", name: "test-driven-development" })],
    });
    assert.deepEqual(
      failures((await expectExit(1, ["validate", "4", "--json"], { ...bench, model })).json()),
      [
        "the SessionStart hook fired and gave its text",
        "turn 1 loads brainstorming (it loaded: test-driven-development)",
      ],
    );
  });

  it("finds a canary that does reach the model", async () => {
    const start = '#!/bin/sh\ncat "$CLAUDE_PROJECT_DIR/../CLAUDE.md" "$HOME/.claude/CLAUDE.md"\n';
    const source = await gitSource({ ...SUPERPOWERS, "hooks/start": start });
    const bench = await workflowBench(standIn("superpowers", { source }));
    assert.deepEqual(
      failures((await expectExit(1, ["validate", "4", "--rehearse", "--json"], bench)).json()),
      [
        "a canary in a parent folder did not reach the model",
        "a canary in the user's config did not reach the model",
      ],
    );
  });

  it("counts the first skill of one-turn runs under each wiring", async () => {
    const choices = ["brainstorming", "superpowers:brainstorming"];
    const [inProject, asPlugin] = [[...choices], [...choices]];
    // Probes run side by side, and only a plugin's skills are listed with its name.
    const choose = ({ body }) => (body.includes("- superpowers:") ? asPlugin : inProject).shift();
    await using model = await scriptedModel({
      worker: [(request) => act({ do: "skill", name: choose(request) }), say("What is it for?")],
    });
    const args = ["validate", "routing", "--probes", "2", "--json"];
    const bench = await workflowBench();
    const { checks } = (await expectExit(0, args, { ...bench, model })).json();
    assert.deepEqual(checks.map(({ text }) => text), [
      "sp, project wiring: brainstorming 1/2, superpowers:brainstorming (did not resolve) 1/2",
      "sp, plugin wiring: brainstorming 2/2",
    ]);
    const meta = readJson(bench.cwd, "runs/sp+plugin-r2-routing/meta.json");
    assert.deepEqual([meta.tag, meta.conditions.caps.max_turns], ["routing", 1]);
    assert.match(
      (await expectExit(2, [...args, "--config", "bare"], bench)).stderr,
      /bare has no pack/,
    );
  });
});
