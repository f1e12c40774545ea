import assert from "node:assert/strict";
import { join } from "node:path";
import { describe, it } from "@std/testing/bdd";
import { exists, namesIn } from "../../lib/system/files.ts";
import { expectExit, readJson, scratch } from "../support/flowbench.ts";
import { needing } from "../support/needs.ts";
import { brokenSandbox } from "../support/no_sandbox.ts";
import { repoWith } from "../support/repos.ts";
import { shellBench } from "../support/shell_workers.ts";
import { SUPERPOWERS } from "../support/stand_in_packs.ts";
import { TINY_TASK, writeFiles } from "../support/tiny_bench.ts";

const env = brokenSandbox();
const REFUSAL = /sandbox is required.*uid map.*`(sudo|docker) .*\n.*--no-sandbox/;

describe("where the sandbox fails", needing("linux"), () => {
  it("every command that would run someone else's code refuses first, whatever the bench says", async () => {
    const outside = scratch("outside");
    const escape = `touch ${outside}/ran`;
    const cwd = shellBench({ bare: escape, other: escape }, {
      "bench.jsonc": { settings: { requireSandbox: false } },
      "tasks/greet.jsonc": { ...TINY_TASK, setup: { command: escape, files: [], folders: ["a"] } },
      "packs/kit.jsonc": {
        source: { folder: "packs/kit" },
        install: { build: escape, run: escape },
      },
      "packs/kit/README.md": outside,
    });
    const { path } = await repoWith({ Start: { "a.txt": "" }, Test: { "test/a.sh": "true" } });
    const stated = ["--test", escape, "--setup", escape, "--setup-makes", "a"];
    for (
      const args of [
        ["run", "bare"],
        ["run", "bare", "--rehearse"],
        ["matrix"],
        ["decide", "bare", "other", "--budget", "9"],
        ["validate", "1", "2"],
        ["demo"],
        ["prep", "bare", scratch()],
        ["task", "check"],
        ["task", "add", "t", "--repo", path, "--commit", "HEAD", ...stated],
        ["mine", path, ...stated],
        ["packs", "fetch", "kit"],
      ]
    ) assert.match((await expectExit(3, args, { cwd, env })).stderr, REFUSAL, args.join(" "));
    assert.deepEqual([namesIn(outside), exists(join(cwd, "runs"))], [[], false]);
  });

  it("--no-sandbox runs on an open network, and is not inherited by the campaign", async () => {
    const cwd = shellBench({ bare: "solve" }, {
      "bench.jsonc": { settings: { network: "sealed" } },
    });
    const { stderr } = await expectExit(0, ["run", "bare", "--no-sandbox"], { cwd, env });
    assert.match(stderr, /warning: no sandbox/);
    const { isolation, conditions } = readJson(cwd, "runs/bare-r1/meta.json");
    assert.deepEqual([isolation, conditions.network], ["policy", undefined]);
    for (const args of [["matrix"], ["finalize", "runs/bare-r1"]]) {
      assert.match((await expectExit(3, args, { cwd, env })).output, REFUSAL);
    }
  });

  it("--no-sandbox does not outrank the user's own seal, or a task's services", async () => {
    const args = ["run", "bare", "--no-sandbox"];
    const cwd = shellBench({ bare: "solve" });
    const sealed = await expectExit(3, [...args, "--network", "sealed"], { cwd, env });
    assert.match(sealed.stderr, /a sealed network needs the sandbox/);
    const services = { db: { command: "true", ready: "true" } };
    writeFiles(cwd, { "tasks/greet.jsonc": { ...TINY_TASK, services } });
    assert.match((await expectExit(3, args, { cwd, env })).stderr, /greet has services/);
  });

  it("the built-in bench, or a copy, is validated, but runs no live worker and no other's hook", async () => {
    const cwd = scratch();
    writeFiles(join(cwd, "variants/theirs"), SUPERPOWERS);
    for (
      const args of [["run", "bare"], ["run", "theirs", "--rehearse"], [
        "demo",
        "--require-sandbox",
      ]]
    ) {
      assert.match((await expectExit(3, args, { cwd, env })).stderr, REFUSAL, args.join(" "));
    }
    const copy = { cwd: scratch(), env };
    await expectExit(0, ["init", "--example"], copy);
    await expectExit(0, ["validate", "2"], copy);
    writeFiles(copy.cwd, { "tasks/ledgerly/vitest.config.ts": "// someone else's" });
    await expectExit(3, ["validate", "2"], copy);
  });
});
