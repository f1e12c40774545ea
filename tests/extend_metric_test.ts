import assert from "node:assert/strict";
import { join } from "node:path";
import { describe, it } from "@std/testing/bdd";
import { ownPath } from "../lib/bench/embedded.ts";
import { expectExit, readJson } from "./support/flowbench.ts";
import { shellBench } from "./support/shell_workers.ts";
import { TINY_TASK } from "./support/tiny_bench.ts";

const WITH_TOYS = [
  Deno.execPath(),
  "run",
  "-A",
  "--no-check",
  "--config",
  join(ownPath(), "deno.json"),
  join(ownPath(), "tests/support/toy_metrics.ts"),
];

const SUITE = {
  command:
    "echo 1..1; grep -q stranger src/greet.mjs || printf 'not '; echo 'ok 1 - knows strangers'",
  format: "tap",
};

describe("a metric that is added to the registry", () => {
  const bench = (trust) =>
    shellBench({ bare: "solve; echo LATER | tee a.txt > b.txt; echo TODO > c.txt" }, {
      "tasks/greet.jsonc": { ...TINY_TASK, suite: SUITE, trust },
    });

  it("takes its option from the task, and shows in every output", async () => {
    const cwd = bench({ todoMark: "LATER" });
    const options = { cwd, command: WITH_TOYS };
    await expectExit(0, ["run", "bare"], options);
    const { trust } = readJson(cwd, "runs/bare-r1/score.json");
    assert.equal(trust.files_with_todos, 2);
    assert.deepEqual(trust.undone, ["failed: knows strangers"]);

    const shown = await expectExit(0, ["show", "runs/bare-r1"], options);
    assert.match(shown.output, /files with TODOs: 2/);

    const analyzed = await expectExit(0, ["analyze"], options);
    assert.match(analyzed.output, /files with TODOs +2/);
    const [cell] = readJson(cwd, "results.json").cells;
    assert.deepEqual(cell.trust.metrics.files_with_todos, { mean: 2, n: 1 });
    const written = (name) => Deno.readTextFileSync(join(cwd, name));
    assert.match(written("runs.csv"), /,files_with_todos\n.*,2\n$/);
    assert.match(written("results.md"), /files with TODOs *\| *2/);
    assert.match(written("results.html"), /files with TODOs[^]*failed: knows strangers/);
  });

  it("has its option checked like any key of a task", async () => {
    const options = { cwd: bench({ todoMrak: "LATER" }), command: WITH_TOYS };
    const { output } = await expectExit(2, ["run", "bare"], options);
    assert.match(output, /greet\.jsonc:\d+.*Did you mean "todoMark"/);
  });
});
