import assert from "node:assert/strict";
import { join } from "node:path";
import { describe, it } from "@std/testing/bdd";
import { opencodeDialect } from "../../lib/agents/opencode/dialect.ts";
import { hashValue } from "../../lib/system/hash.ts";
import { expectExit, readJson } from "../support/flowbench.ts";
import {
  act,
  assertDollars,
  po,
  say,
  scriptedModel,
  served,
  shell,
  write,
} from "../support/scripted_model.ts";
import {
  npmTarball,
  rulesThat,
  shipped,
  skills,
  standIn,
  workflowBench,
} from "../support/stand_in_packs.ts";
import { SOLVE } from "../support/tiny_bench.ts";

/**
 * Registers in code what the real plugin does: a primary agent, its command, hidden roles and
 * namespaced skills.
 */
function plugin(primaryAgent: string): string {
  return `import { fileURLToPath } from "node:url";
const ROLES = ["implementer-standard", "implementer-strong", "task-reviewer-standard", "task-rereviewer-standard", "final-reviewer"];
export const StandIn = async () => ({
  async config(config) {
    config.agent = { ...config.agent, "${primaryAgent}": { mode: "primary", prompt: "You orchestrate." } };
    for (const role of ROLES) config.agent["flow-" + role] = { mode: "subagent", hidden: true, prompt: "Role: " + role };
    config.command = { ...config.command, flow: { template: "Flow this: $ARGUMENTS" } };
    config.skills = { paths: [fileURLToPath(new URL("../vendor", import.meta.url))] };
  },
});
`;
}

/**
 * It shares the cache, which has OpenCode's tools, so the stand-in takes a version that the real
 * package has not.
 */
async function flowBench(primaryAgent = "flow") {
  const { source, registers } = shipped("packs/agentic-flow.jsonc");
  const files = { "dist/index.js": plugin(primaryAgent), ...skills("vendor", registers.slice(1)) };
  const version = `0.0.0-${hashValue(files)}`;
  const { cwd } = await workflowBench(standIn("agentic-flow", { source: { ...source, version } }));
  const tarball = await npmTarball({ name: source.npm, version, type: "module" }, files);
  await expectExit(0, ["packs", "fetch", "agentic-flow", "--from", tarball], { cwd });
  return { cwd, hosts: ["opencode"] };
}

const load = (name) => act({ do: "skill", name: `flow-superpowers-${name}` });
const dispatch = (role, prompt, more = {}) =>
  act({ do: "subagent", role: `flow-${role}`, prompt, ...more });
const BRIEF = "Read .superpowers/sdd/plan/task-1-brief.md";
const PACKAGE = "BASE_SHA: 1234567. Read .superpowers/sdd/plan/review.diff";

describe("agentic-flow, on a stand-in plugin", () => {
  it("rehearses with all seven rules held", async () => {
    const score =
      (await expectExit(0, ["run", "agentic-flow", "--rehearse", "--json"], await flowBench()))
        .json();
    assert.deepEqual(score.conformance.filter(({ result }) => result !== "held"), []);
    assert.deepEqual([score.passed, score.conformance.length], [true, 7]);
    assert.deepEqual([score.workflow.packs_fired, score.workflow.denials], [{
      "agentic-flow": true,
    }, 0]);
  });

  it("bills each role as a stage, and breaks only the review rule for a task that is not reviewed", async () => {
    const bench = await flowBench();
    const building = [
      act({ do: "read", path: "src/greet.mjs" }),
      SOLVE,
      shell("node test/greet.test.mjs && git add -A && git commit -q -m Greet"),
    ];
    await using model = await scriptedModel({
      dialect: opencodeDialect,
      worker: [
        say("May I start?"),
        write(".superpowers/sdd/plan/progress.md", "Task 1\n"),
        ...[dispatch("implementer-standard", BRIEF), dispatch("task-reviewer-standard", PACKAGE)],
        dispatch("implementer-standard", "FIX_ROUND: 1", { resume: true }),
        dispatch("task-rereviewer-standard", PACKAGE),
        ...[dispatch("implementer-strong", BRIEF), dispatch("final-reviewer", PACKAGE)],
        ...[load("verification-before-completion"), load("finishing-a-development-branch")],
        say("1. Merge back to main\n2. Push and create a Pull Request\n3. Keep the branch as-is"),
      ],
      po: [po("question", "Yes.")],
      intercept: ({ body }) =>
        body.includes("Role: implementer-standard") ? building.shift() : undefined,
    });
    const score = (await expectExit(0, ["run", "agentic-flow", "--json"], { ...bench, model }))
      .json();
    assert.deepEqual([score.passed, rulesThat("broken", score), rulesThat("held", score).length], [
      true,
      ["3. a review after each task"],
      6,
    ]);

    const worker = model.exchanges.filter(({ request }) => !request.forPo);
    assert.match(worker[0].request.first, /Flow this: .*Make greet/);
    assert.ok(
      worker.every(({ request }) => request.subagent || request.body.includes("You orchestrate.")),
    );
    const { stages } = readJson(join(bench.cwd, "runs/agentic-flow-r1/stages.json"));
    const roles = {
      implementer: "implementer",
      "task reviewer": "task-reviewer",
      "re-reviewer": "task-rereviewer",
      "final reviewer": "final-reviewer",
    };
    for (const [name, role] of Object.entries(roles)) {
      const calls = worker.filter(({ request }) => request.body.includes(`Role: ${role}`));
      assertDollars(
        stages.find(({ stage }) => stage === `${name} [subagent]`).usd,
        served(calls),
        name,
      );
    }
    assertDollars(score.usd, served(worker));
  });

  it("is invalid if OpenCode falls back to its default agent", async () => {
    const outcome = await expectExit(
      1,
      ["run", "agentic-flow", "--rehearse", "--json"],
      await flowBench("renamed"),
    );
    assert.deepEqual([outcome.json().status, outcome.json().conformance], ["invalid", []]);
    assert.match(outcome.json().cause, /fell back to the agent "build" in place of "flow"/);
  });
});
