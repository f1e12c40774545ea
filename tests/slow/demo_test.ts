import assert from "node:assert/strict";
import { join } from "node:path";
import { describe, it } from "@std/testing/bdd";
import { ownPath } from "../../lib/bench/embedded.ts";
import { expectExit, readJson, scratch } from "../support/flowbench.ts";
import { matrixBench } from "../support/matrix.ts";
import { grepTasks } from "../support/more_tasks.ts";
import { needing } from "../support/needs.ts";

describe(
  "`deno task demo`, on a machine with only what the README asks for",
  needing("debian"),
  () => {
    it("mines a repo, decides, and points to a report that says it is a rehearsal", async () => {
      const cwd = scratch();
      const command = [join(ownPath(), "tools/fresh_machine.sh"), "deno", "task", "demo"];
      const env = { FLOWBENCH_CLAUDE: "", FLOWBENCH_REQUIRE_SANDBOX: "" };
      const { stdout } = await expectExit(0, ["--out", cwd], { cwd: ownPath(), command, env });
      assert.match(stdout, /Use ask-first[^]*REHEARSAL[^]*results\.html/);
      assert.match(Deno.readTextFileSync(join(cwd, "rehearsal/results.html")), /rehearsal/i);
      const { decisions: [decision], configs: [bare] } = readJson(cwd, "rehearsal/results.json");
      assert.deepEqual([decision.verdict, decision.wins, decision.losses], ["better", 9, 0]);
      assert.deepEqual([bare.tasks.length, bare.failures.never_asked], [5, bare.n - bare.passes]);
    });
  },
);

describe("`demo`, in a bench of one's own", () => {
  it("rehearses a small matrix on its task", async () => {
    const cwd = matrixBench("", grepTasks(1));
    const { scored, report } = (await expectExit(0, ["demo", "--json"], { cwd })).json();
    assert.deepEqual([scored, report], [4, join(cwd, "rehearsal/results.html")]);
  });
});
