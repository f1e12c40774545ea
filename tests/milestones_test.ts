import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";
import { expectExit } from "./support/flowbench.ts";
import { shellBench } from "./support/shell_workers.ts";

describe("a milestone that a run's budget kept from being asked for", () => {
  it("fails the run, but is no context rot", async () => {
    const milestones = [1, 2, 3].map((number) => ({
      prompt: "tasks/greet.md",
      reference: "reference/greet.patch",
      oracle: { command: `test $(wc -l < steps.txt) -ge ${number}` },
      requirements: [{ id: `R${number}` }],
    }));
    const cwd = shellBench({ bare: "echo step >> steps.txt" }, {
      "tasks/greet.jsonc": { repo: { folder: "tasks/app" }, milestones },
    });
    const args = ["run", "bare", "--run-budget", "2", "--model", "claude-sonnet-5-5", "--json"];
    const { passed, caps, trust } = (await expectExit(0, args, { cwd })).json();
    assert.deepEqual([passed, caps, trust.trajectory, trust.context_rot_slope], [
      false,
      ["run_budget"],
      [1, 1],
      0,
    ]);
  });
});
