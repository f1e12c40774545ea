import assert from "node:assert/strict";
import { join } from "node:path";
import { describe, it } from "@std/testing/bdd";
import { loadBench } from "../lib/bench/bench.ts";
import { ownPath } from "../lib/bench/embedded.ts";
import { flowHash } from "../lib/run/plan/flow_hash.ts";
import { chooseShell } from "../lib/run/plan/shell_policy.ts";
import { copyFiles, remove } from "../lib/system/files.ts";
import { expectExit, readJson, scratch } from "./support/flowbench.ts";
import { needing } from "./support/needs.ts";
import { writeFiles } from "./support/tiny_bench.ts";

const SAMPLE = join(ownPath(), "tests/samples/format-1");

/**
 * The sample's registered campaign, half done, after an upgrade in which its pack has gained a
 * command.
 */
function halfDone(): string {
  const cwd = scratch();
  copyFiles(SAMPLE, cwd);
  copyFiles(join(cwd, "runs/bare-r1"), join(cwd, "rehearsal/runs/bare-r1"));
  remove(join(cwd, "runs"));
  const configs = readJson(cwd, "packs/configs.jsonc");
  configs.configs.steps.flow[1].rehearse.after = [{ shell: "git tag built" }];
  const pack = { ...readJson(cwd, "packs/steps.jsonc"), allow: ["git tag"] };
  return writeFiles(cwd, { "packs/configs.jsonc": configs, "packs/steps.jsonc": pack });
}

describe("a campaign that recorded no mode for its shell", () => {
  it("resumes with the allow-list that it began with, and keeps to its registration", async () => {
    const cwd = halfDone();
    assert.match(
      (await expectExit(0, ["matrix", "--rehearse", "--network=open"], { cwd })).stderr,
      /Resuming: 1 of 2/,
    );
    const run = join(cwd, "rehearsal/runs/steps-r1");
    assert.deepEqual(
      readJson(run, "meta.json").conditions,
      readJson(SAMPLE, "runs/steps-r1/meta.json").conditions,
    );
    assert.equal(readJson(run, "score.json").workflow.denials, 1);
    const results = (await expectExit(0, ["analyze", "--rehearse", "--json"], { cwd })).json();
    assert.deepEqual(results.deviations, []);
    assert.deepEqual(results.configs.map(({ config, denials }) => [config, denials]), [
      ["bare", 0],
      ["steps", 1],
    ]);
    assert.match(
      results.warnings.find(({ kind }) => kind === "denials").text,
      /greet \(bare 0, steps 1\)/,
    );
    assert.match(Deno.readTextFileSync(join(cwd, "rehearsal/results.md")), /\| *denials *\|/);
  });

  it("is not mixed with runs in an open shell", needing("sandbox"), async () => {
    const { stderr } = await expectExit(2, [
      "matrix",
      "--rehearse",
      "--shell=open",
      "--network=open",
    ], {
      cwd: halfDone(),
    });
    assert.match(stderr, /other conditions: shell was absent, is "open"/);
  });

  it("is known by its runs or by its registration, and binds no other", async () => {
    const cwd = halfDone();
    const place = { bench: "sample", out: join(cwd, "rehearsal"), rehearsal: true, tag: null };
    assert.equal(await chooseShell("listed", { ...place, tag: "no-run-yet" }), "unrecorded");
    remove(join(cwd, "preregister.jsonc"));
    assert.equal(await chooseShell("listed", place), "unrecorded");
    assert.equal(await chooseShell("listed", { ...place, tag: "no-run-yet" }), "listed");
  });

  it("finds the flows of the built-in Superpowers configs as it registered them", async () => {
    const bench = await loadBench(ownPath());
    const flows = ["sp", "spd"].map((name) =>
      flowHash(bench.config(name), [bench.pack("superpowers")])
    );
    assert.deepEqual(flows, ["89dc5d39d2731cf8", "7024e41eb47c5c6c"]);
  });
});
