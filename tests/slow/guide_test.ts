import assert from "node:assert/strict";
import { join } from "node:path";
import { describe, it } from "@std/testing/bdd";
import { ownPath } from "../../lib/bench/embedded.ts";
import { namesIn } from "../../lib/system/files.ts";
import { pathEntries } from "../../lib/system/places.ts";
import { expectExit, flowbenchCommand, readJson, scratch } from "../support/flowbench.ts";
import { writeFiles } from "../support/tiny_bench.ts";

const page = Deno.readTextFileSync(join(ownPath(), "docs/own-repo.md"));
const blocks = (language: string): string[] =>
  [...page.matchAll(new RegExp(`^\`\`\`${language}\n([^]*?)^\`\`\``, "gm"))].map(([, text]) =>
    text
  );

describe("docs/own-repo.md", () => {
  it("runs as written, and prints what it shows", async () => {
    const launcher = `#!/bin/sh\nexec ${
      flowbenchCommand().map((word) => `'${word}'`).join(" ")
    } "$@"\n`;
    const bin = writeFiles(scratch("bin"), { flowbench: launcher });
    const home = writeFiles(scratch("home"), {
      ".gitconfig": "[user]\nname = dev\nemail = dev@example.com\n",
    });
    const cwd = scratch("mes dépôts");
    const env = { PATH: [bin, ...pathEntries()].join(":"), HOME: home };
    const { output } = await expectExit(0, [blocks("sh").join("\n")], {
      cwd,
      env,
      command: ["/bin/sh", "-ec"],
    });

    for (const line of blocks("text").join("").trim().split("\n")) {
      assert.ok(output.includes(line), `${line}\n${output}`);
    }
    assert.match(output, /## Interface\n\n- .*coupon/, "the drafted prompt gives the new name");
    assert.doesNotMatch(output, /hidden tests use/, "and so does the edited one");
    const runs = namesIn(join(cwd, "bench/rehearsal/runs")).filter((name) =>
      name.startsWith("shop-")
    );
    assert.equal(runs.length, 4);
    for (const run of runs) {
      const { passed, rehearsal, workflow } = readJson(
        cwd,
        "bench/rehearsal/runs",
        run,
        "score.json",
      );
      assert.deepEqual([passed, rehearsal, workflow.denials], [true, true, 0], run);
    }
    const [{ config, baseline }] = readJson(cwd, "bench/rehearsal/results.json").comparisons;
    assert.deepEqual([config, baseline], ["ask-first", "bare"]);
    assert.equal(readJson(cwd, "bench/trajectory.json").extra.rehearsal, true);
  });
});
