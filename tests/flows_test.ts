import assert from "node:assert/strict";
import { join } from "node:path";
import { describe, it } from "@std/testing/bdd";
import { StoredRun } from "../lib/store/stored_run.ts";
import { expectExit, readJson } from "./support/flowbench.ts";
import {
  act,
  assertDollars,
  po,
  say,
  scriptedModel,
  served,
  shell,
  write,
} from "./support/scripted_model.ts";
import { HOOK_TEXT, rulesThat, workflowBench } from "./support/stand_in_packs.ts";
import { SOLVE, writeFiles } from "./support/tiny_bench.ts";

const load = (name) => act({ do: "skill", name });
const TEST = shell("node test/greet.test.mjs");

describe("a flow", () => {
  it("takes stacked packs through every stage, and records whose skills fired and what was coded early", async () => {
    const bench = await workflowBench();
    await using model = await scriptedModel({
      worker: [
        ...[load("superpowers:brainstorming"), load("no-such-skill"), say("And with no name?")],
        ...[shell(`node -e "fs.writeFileSync('src/early.mjs', '')"`), say("Understood.")],
        say("The spec is in my head."),
        ...[write(".scratch/names/issues/01-greet.md", "# Greet\n"), say("One ticket.")],
        ...[load("tdd"), SOLVE, say("Shall I go on?"), TEST, say("Built.")],
      ],
      po: [
        po("question", "Greet a stranger."),
        po("done"),
        po("done"),
        po("done"),
        po("question", "Yes."),
      ],
    });
    const score = (await expectExit(0, ["run", "both", "--json"], { ...bench, model })).json();
    const run = join(bench.cwd, "runs/both-r1");
    assert.deepEqual(new StoredRun(run).readTurns().map(({ prompt }) => prompt.trim()), [
      "/grill-with-docs Make greet() use the name.",
      "Greet a stranger.\n\nDon't start implementing yet.",
      "/to-spec",
      "/to-tickets",
      "/implement the tickets in .scratch/names/issues/, all of them, blockers first",
      "Yes.",
      `/code-review since ${readJson(run, "meta.json").base_commit}`,
    ]);
    const { skills_by_stage, unresolved_skills, early_coding, skipped_stages } = score.workflow;
    assert.deepEqual(skills_by_stage["/grill-with-docs"], {
      "mattpocock-skills": ["grill-with-docs"],
      superpowers: ["brainstorming"],
    });
    assert.deepEqual([score.passed, unresolved_skills, skipped_stages], [true, ["no-such-skill"], [
      "/pr",
    ]]);
    assert.deepEqual(early_coding, [{
      turn: 2,
      stage: "/grill-with-docs",
      files: ["src/early.mjs"],
    }]);
    assert.deepEqual(rulesThat("held", score), [
      "tickets are saved",
      "tests run after the last edit",
    ]);
    assert.doesNotMatch(Deno.readTextFileSync(join(run, "numstat.txt")), /docs\/agents|CLAUDE/);

    const worker = model.exchanges.filter(({ request }) => !request.forPo);
    assertDollars(score.usd, served(worker));
    assert.ok(worker[0].request.body.includes(HOOK_TEXT));
    assert.match(worker.at(-1).request.last, /Body of code-review/);
    assert.match(model.exchanges.at(-1).request.first, /Nothing is built before \/implement/);
  });

  it("changes the allow-list, and runs an optional stage that the pack has", async () => {
    const flow = [{ prompt: "{task}" }, { command: "brainstorming", optional: true }];
    const mine = { packs: ["superpowers"], flow, allow: ["git tag"], disallow: ["node"] };
    const bench = await workflowBench({}, { mine });
    await using model = await scriptedModel({ worker: [shell("git tag v1"), TEST] });
    await expectExit(0, ["run", "mine", "--shell", "listed"], { ...bench, model });
    const [first, second] = new StoredRun(join(bench.cwd, "runs/mine-r1")).readTurns();
    assert.deepEqual(first.denials.map(({ target }) => target), ["node test/greet.test.mjs"]);
    assert.deepEqual(second.skills, [{
      skill: "brainstorming",
      pack: "superpowers",
      resolved: true,
    }]);
  });
});

describe("conformance", () => {
  it("breaks exactly the review rule for a worker that skips its review, and is no part of the conditions", async () => {
    const bench = await workflowBench();
    const runWith = async (...review) => {
      await using model = await scriptedModel({
        worker: [
          write(".scratch/checklist.md", "- [ ] Greet\n"),
          say("Listed."),
          SOLVE,
          ...review,
          TEST,
        ],
      });
      return (await expectExit(0, ["run", "checklist", "--json"], { ...bench, model })).json();
    };
    const careless = await runWith();
    assert.deepEqual(careless.conformance.filter(({ result }) => result !== "held"), [
      {
        rule: "a fresh subagent reviews the work",
        result: "broken",
        detail: "no reviewer after the first code",
      },
    ]);
    assert.deepEqual([careless.passed, rulesThat("held", careless).length], [true, 3]);

    const file = readJson(bench.cwd, "packs/configs.jsonc");
    file.configs.checklist.conformance.rules["no shell"] = [{ never: "shell" }];
    writeFiles(bench.cwd, { "packs/configs.jsonc": file });
    const careful = await runWith(
      act({ do: "subagent", prompt: "Compare the diff with the checklist." }),
    );
    assert.deepEqual([rulesThat("held", careful).length, rulesThat("broken", careful)], [4, [
      "no shell",
    ]]);
    const hashOf = (rep) => readJson(bench.cwd, `runs/checklist-r${rep}/meta.json`).conditions_hash;
    assert.equal(hashOf(1), hashOf(2));

    const [rescored] =
      (await expectExit(0, ["finalize", "runs/checklist-r1", "--json"], bench)).json().runs;
    assert.deepEqual(rulesThat("broken", rescored), [
      "a fresh subagent reviews the work",
      "no shell",
    ]);
    await expectExit(0, ["analyze"], bench);
    assert.match(
      Deno.readTextFileSync(join(bench.cwd, "results.md")),
      /a fresh subagent reviews the work +\| +50%/,
    );
  });
});
