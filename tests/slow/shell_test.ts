import assert from "node:assert/strict";
import { join } from "node:path";
import { describe, it } from "@std/testing/bdd";
import { WORKER_TOOLS } from "../../lib/agents/claude/permissions.ts";
import { exists } from "../../lib/system/files.ts";
import { expectExit, readJson, scratch } from "../support/flowbench.ts";
import { MODEL_COMMANDS } from "../support/model_commands.ts";
import { needing } from "../support/needs.ts";
import { brokenSandbox } from "../support/no_sandbox.ts";
import { scriptedModel, shell } from "../support/scripted_model.ts";
import {
  gitSource,
  skills,
  standIn,
  SUPERPOWERS,
  workflowBench,
} from "../support/stand_in_packs.ts";
import { SCRIPTS, SUBAGENT_DRIVEN } from "../support/superpowers_flow.ts";
import { SOLVE, tinyBench } from "../support/tiny_bench.ts";
import { failedCalls } from "../support/tool_calls.ts";

describe("an open shell", needing("sandbox"), () => {
  it("runs commands as models write them, with only our tools, and refuses what the config disallows", async () => {
    const cwd = tinyBench({
      "packs/configs.jsonc": { configs: { bare: { disallow: ["git gc"] } } },
    });
    const worker = [...MODEL_COMMANDS.map(shell), shell("cd src && git gc -q"), SOLVE];
    await using model = await scriptedModel({ worker });
    const score = (await expectExit(0, ["run", "bare", "--json"], { cwd, model })).json();
    const run = join(cwd, "runs/bare-r1");
    assert.match(failedCalls(run).join("\n"), /^Permission .* git gc -q has been denied\.$/);
    assert.deepEqual([score.passed, score.workflow.denials], [true, 1]);
    assert.equal(readJson(run, "meta.json").conditions.shell, "open");
    const { tools } = JSON.parse(
      Deno.readTextFileSync(join(run, "turn-01.stream.jsonl")).split("\n")[0],
    );
    assert.deepEqual(tools.filter((tool) => !WORKER_TOOLS.includes(tool)), []);
  });

  for (const mode of ["open", "listed"]) {
    it(`lets Superpowers' subagent-driven flow through: ${mode}`, async () => {
      const pack = { ...SUPERPOWERS, ...skills("skills", ["using-git-worktrees"]), ...SCRIPTS };
      const bench = await workflowBench(standIn("superpowers", { source: await gitSource(pack) }));
      await using model = await scriptedModel(SUBAGENT_DRIVEN);
      const score =
        (await expectExit(0, ["run", "sp", "--shell", mode, "--json"], { ...bench, model })).json();
      assert.deepEqual(failedCalls(join(bench.cwd, "runs/sp-r1")), []);
      assert.deepEqual([score.passed, score.workflow.denials], [true, 0]);
    });
  }
});

describe("the shell's mode", () => {
  it(
    "is listed with no sandbox, where an open one is refused before anything is spent",
    needing("linux"),
    async () => {
      const cwd = tinyBench();
      const env = { ...brokenSandbox(), FLOWBENCH_REQUIRE_SANDBOX: "0" };
      const refused = await expectExit(3, ["run", "bare", "--rehearse"], {
        cwd,
        env: { ...env, FLOWBENCH_SHELL: "open" },
      });
      assert.match(refused.stderr, /an open shell needs the sandbox[^]*--shell listed/);
      assert.ok(!exists(join(cwd, "rehearsal")));
      const { args } = (await expectExit(0, ["prep", "bare", scratch(), "--json"], { cwd, env }))
        .json();
      assert.ok(args.includes("acceptEdits") && !args.includes("bypassPermissions"));
    },
  );

  it("must be open or listed", async () => {
    const { stderr } = await expectExit(2, ["run", "bare", "--shell", "bash"], {
      cwd: tinyBench(),
    });
    assert.match(stderr, /--shell is "bash"\. Give open or listed/);
  });
});
