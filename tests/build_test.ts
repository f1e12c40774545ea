import assert from "node:assert/strict";
import { join } from "@std/path";
import { describe, it } from "@std/testing/bdd";
import { parse } from "yaml";
import { ownPath } from "../lib/bench/embedded.ts";
import { exists, writeText } from "../lib/system/files.ts";
import { runTool } from "../lib/system/shell.ts";
import { scratch } from "./support/flowbench.ts";

/** Compiles an empty program on a machine where Deno cannot get its runtime. */
async function compileWithNoRuntime(...flags) {
  const folder = scratch();
  const entry = join(folder, "empty.js");
  const output = join(folder, "binary");
  writeText(entry, "");
  const compile = [Deno.execPath(), "task", "compile", "--entry", entry, "--output", output];
  const { code, stderr } = await runTool([...compile, ...flags], {
    cwd: ownPath(),
    env: { DENORT_BIN: join(folder, "no-runtime") },
  });
  return { code, stderr, compiled: exists(output) };
}

describe("a release", () => {
  it("fails where Deno 2 cannot compile, and does not fall back", async () => {
    const { code, stderr, compiled } = await compileWithNoRuntime("--release");
    assert.deepEqual([code, compiled], [1, false]);
    assert.match(stderr, /no-runtime/);
    assert.doesNotMatch(stderr, /offline route/);
  });

  it("refuses the offline route", async () => {
    const { code, stderr, compiled } = await compileWithNoRuntime("--release", "--offline");
    assert.deepEqual([code, compiled], [1, false]);
    assert.match(stderr, /Drop --offline/);
  });

  it("is what the workflow compiles", () => {
    const workflow = parse(Deno.readTextFileSync(join(ownPath(), ".github/workflows/release.yml")));
    const compiles = workflow.jobs.build.steps.filter(({ run }) => run?.includes("task compile"));
    assert.deepEqual(compiles.map(({ run }) => run.includes("--release")), [true]);
  });
});
