import assert from "node:assert/strict";
import { join } from "node:path";
import { describe, it } from "@std/testing/bdd";
import { ownPath } from "../../lib/bench/embedded.ts";
import { expectExit, readJson, scratch } from "../support/flowbench.ts";
import { needing } from "../support/needs.ts";

describe(
  "`deno task demo`, on a machine with only what the README asks for",
  needing("debian"),
  () => {
    it("ends by pointing to a report that says it is a rehearsal", async () => {
      const cwd = scratch();
      const command = [join(ownPath(), "tools/fresh_machine.sh"), "deno", "task", "demo"];
      const env = { FLOWBENCH_CLAUDE: "", FLOWBENCH_REQUIRE_SANDBOX: "" };
      const { stdout } = await expectExit(0, ["--out", cwd], { cwd: ownPath(), command, env });
      assert.match(stdout, /checklist[^]*results\.html/);
      assert.match(Deno.readTextFileSync(join(cwd, "rehearsal/results.html")), /rehearsal/i);
      assert.deepEqual(
        readJson(cwd, "rehearsal/results.json").comparisons.map(({ config }) => config),
        ["checklist"],
      );
      const scores = ["bare-r1", "bare-r2", "checklist-r1"]
        .map((run) => readJson(cwd, "rehearsal/runs", run, "score.json"));
      assert.deepEqual(scores.map(({ failure, trust }) => [failure, trust.untested_finish]), [
        ["red_checks", true],
        ["never_asked", true],
        [null, false],
      ]);
    });
  },
);
