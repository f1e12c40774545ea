import assert from "node:assert/strict";
import { join } from "node:path";
import { describe, it } from "@std/testing/bdd";
import { loadBench } from "../../lib/bench/bench.ts";
import { METRICS } from "../../lib/metrics/registry.ts";
import { writeText } from "../../lib/system/files.ts";
import { writeRun } from "../support/fake_runs.ts";
import { expectExit } from "../support/flowbench.ts";
import { diffWith, reviewBench, TIDY } from "../support/review.ts";

describe("flowbench review --rehearse", () => {
  it("takes the real CLI through the planted pairs to a preference, with no account", async () => {
    const cwd = reviewBench();
    const out = join(cwd, "rehearsal");
    const conditions = { prompt: (await loadBench(cwd, METRICS)).task().hashes.prompt };
    for (const [config, lines] of Object.entries({ bare: [...TIDY, "// more"], flow: TIDY })) {
      const run = writeRun(out, {
        task: "greet",
        config,
        rep: 1,
        conditions,
        meta: { rehearsal: true },
      });
      writeText(join(run, "post.diff"), diffWith(lines));
    }
    const { stdout } = await expectExit(0, ["review", "--rehearse"], { cwd });
    assert.match(
      stdout,
      /opinion of a scripted model.* 8 of 8 planted[^]*flow +1\/1[^]*A rehearsal/,
    );
    assert.match(
      Deno.readTextFileSync(join(out, "results.html")),
      /A is flow\. This was a rehearsal/,
    );
  });
});
