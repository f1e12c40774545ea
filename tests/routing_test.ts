import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";
import { listRuns } from "../lib/store/out_folder.ts";
import { expectExit } from "./support/flowbench.ts";
import { costing } from "./support/matrix.ts";
import { act, assertDollars, hang, say, scriptedModel, served } from "./support/scripted_model.ts";
import { skills } from "./support/stand_in_packs.ts";
import { SOLVE, tinyBench, writeFiles } from "./support/tiny_bench.ts";

const PROMPTS = {
  plan: { should: ["Design {a} cache.", "Sketch an API."], shouldNot: ["What is 2 + 2?"] },
  triage: { shouldNot: ["Sketch an API.", "Fix the typo."] },
};

const bench = (prompts) =>
  tinyBench({ ...skills("variants/kit/skills", ["plan", "triage"]), "prompts.jsonc": prompts });
const ARGS = ["validate", "routing", "--config", "kit", "--prompts", "prompts.jsonc", "--json"];

describe("validate routing --prompts", () => {
  it("gives recall and false alarms, and stops each probe at the choice", async () => {
    const replies = {
      "Design {a} cache.": act({ do: "skill", name: "kit:plan" }),
      "Sketch an API.": act({ do: "skill", name: "kit:triage" }),
      "What is 2 + 2?": say("Four."),
      "Fix the typo.": SOLVE,
    };
    const choose = ({ first }) => Object.entries(replies).find(([text]) => first.includes(text))[1];
    // A probe that went on after the choice would never end.
    await using model = await scriptedModel({ worker: [choose, hang] });
    const { json } = await expectExit(0, ARGS, { cwd: bench(PROMPTS), model });
    const [plan, triage] = json().skills;
    assert.deepEqual([plan.recall.rate, plan.false_alarms.rate], [0.5, 0]);
    assert.deepEqual(plan.missed, ["Sketch an API."]);
    assert.deepEqual([triage.recall, triage.false_alarms.rate], [null, 0.5]);
    assert.ok(model.exchanges.every(({ request }) => !request.forPo));
  });

  it("keeps its budget, and goes on without making a probe twice", async () => {
    const cwd = bench(PROMPTS);
    const choice = costing(1, act({ do: "skill", name: "kit:plan" }));
    await using model = await scriptedModel({ worker: [choice, hang] });
    const { checks } = (await expectExit(1, [...ARGS, "--budget=2.5"], { cwd, model })).json();
    assert.equal(checks[0].text, "the budget ran out after 2 of 4 probes");
    const { skills } = (await expectExit(0, [...ARGS, "--budget=2.5"], { cwd, model })).json();
    assert.equal(skills[0].recall.rate, 1);
    assertDollars(served(model.exchanges), 4);
  });

  it("stops at a probe whose cost is unknown", async () => {
    const cwd = bench(PROMPTS);
    writeFiles(cwd, { "quiet.sh": "#!/bin/sh\ncat >/dev/null; echo No.\n" });
    const quiet = ["--agent=command", "--command=./quiet.sh", "--model=gpt-5.5", "--budget=10"];
    assert.match((await expectExit(3, [...ARGS, ...quiet], { cwd })).stderr, /is unknown/);
    assert.equal(listRuns(cwd).length, 1);
  });

  it("refuses a skill that the config lacks", async () => {
    const { stderr } = await expectExit(2, ARGS, { cwd: bench({ plna: { should: ["Go."] } }) });
    assert.match(stderr, /prompts.jsonc:2: unknown skill "plna". Did you mean "plan"/);
  });
});
