import assert from "node:assert/strict";
import { join } from "node:path";
import { describe, it } from "@std/testing/bdd";
import { namesIn } from "../../lib/system/files.ts";
import { expectExit, scratch } from "../support/flowbench.ts";
import { instructedBench, READ_AND_SOLVE } from "../support/instructed_repo.ts";
import { assertMarks, sentBy } from "../support/requests.ts";
import { tinyBench } from "../support/tiny_bench.ts";

const prompt = (name, mark, body = "") =>
  `---\nname: ${name}\ndescription: MARK-${mark}\n---\n\n${body}\n`;
const hook = (mark) => [{ hooks: [{ type: "command", command: `echo MARK-${mark}` }] }];

const WITHOUT = [
  "skill:plan",
  "skill:deploy",
  "command:ship",
  "subagent:critic",
  "hook:SessionStart",
  "stage:polish",
  "section:testing",
];

function kitBench(configs) {
  const flow = [{ prompt: "{task}" }, { name: "polish", prompt: "MARK-STAGE" }];
  return tinyBench({
    "tasks/app/CLAUDE.md": "# Rules\n## Testing\nMARK-TESTING\n## Style\nMARK-STYLE\n",
    "tasks/app/.claude/skills/deploy/SKILL.md": prompt("deploy", "DEPLOY"),
    "packs/kit.jsonc": { source: { folder: "packs/kit" } },
    "packs/kit/.claude-plugin/plugin.json": { name: "kit" },
    "packs/kit/skills/plan/SKILL.md": prompt("plan", "PLAN"),
    "packs/kit/skills/build/SKILL.md": prompt("build", "BUILD", "First run /plan."),
    "packs/kit/commands/ship.md": prompt("ship", "SHIP"),
    "packs/kit/agents/critic.md": prompt("critic", "CRITIC"),
    "packs/kit/hooks/hooks.json": {
      hooks: { SessionStart: hook("START"), UserPromptSubmit: hook("SUBMIT") },
    },
    "packs/configs.jsonc": { configs: { whole: { packs: ["kit"], flow }, ...configs } },
  });
}

describe("without", () => {
  it("keeps each kind of part out of the real CLI's requests, under both wirings", async () => {
    const cwd = kitBench({
      project: { extends: "whole", without: WITHOUT },
      plugin: { extends: "project", wiring: { kit: "plugin" } },
    });
    const kept = ["BUILD", "SUBMIT", "STYLE"];
    const leftOut = ["PLAN", "DEPLOY", "SHIP", "CRITIC", "START", "STAGE", "TESTING"];
    assertMarks((await sentBy("whole", { cwd })).sent, [...kept, ...leftOut]);
    for (const config of ["project", "plugin"]) {
      const { sent, stderr } = await sentBy(config, { cwd });
      assertMarks(sent, kept);
      assert.match(stderr, /skill:plan is left out, but skill:build still refers to it/);
    }
  });

  it("refuses a misspelt part, and the stage that tells the task, before any run", async () => {
    const cwd = kitBench({
      slip: { extends: "whole", without: ["skill:plna"] },
      mute: {
        packs: ["kit"],
        flow: [{ command: "plan", prompt: "{task}" }],
        without: ["skill:plan"],
      },
    });
    const slip = await expectExit(2, ["run", "slip", "--rehearse"], { cwd });
    assert.match(slip.stderr, /configs.jsonc:\d+: .*"skill:plna". Did you mean "skill:plan"/);
    const mute = await expectExit(2, ["prep", "mute", scratch()], { cwd });
    assert.match(mute.stderr, /the stage \/plan, which tells the worker the task/);
    assert.deepEqual(namesIn(join(cwd, "rehearsal/runs")), []);
  });
});

describe("instructions", () => {
  it("that are added do not hide a repo's AGENTS.md from Claude Code", async () => {
    const cwd = tinyBench({
      "tasks/app/AGENTS.md": "MARK-OLD\n",
      "packs/more.md": "MARK-MORE\n",
      "packs/configs.jsonc": { configs: { more: { instructions: "packs/more.md" } } },
    });
    assertMarks((await sentBy("more", { cwd })).sent, ["OLD", "MORE"]);
  });

  it("replace or remove all that Claude Code would load, outside the worker's diff", async () => {
    const run = { cwd: instructedBench(), worker: READ_AND_SOLVE };
    assertMarks((await sentBy("bare", run)).sent, ["CLAUDE", "IMPORTED", "BELOW", "RULE"]);
    assertMarks((await sentBy("none", run)).sent, []);
    assertMarks((await sentBy("replaced", run)).sent, ["NEW"]);
    const folder = namesIn(join(run.cwd, "runs")).find((name) => name.includes("replaced"));
    const diff = Deno.readTextFileSync(join(run.cwd, "runs", folder, "post.diff"));
    assert.deepEqual(diff.match(/^diff .*/gm), ["diff --git a/src/greet.mjs b/src/greet.mjs"]);
  });
});
